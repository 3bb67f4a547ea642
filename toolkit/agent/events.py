"""A turn is an append-only list of these events. Everything else is a view of that list."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from toolkit.models import events as model
from toolkit.models.events import ModelEvent, Timed
from toolkit.tools.tool import JsonObject, ToolResult


@dataclass(frozen=True)
class Asked(Timed):
    prompt: str
    # The names of the files that were attached to it.
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Offered:
    """The model, instructions and tools for the requests that follow."""

    model: str
    protocol: str
    system_prompt: str
    definitions: tuple[JsonObject, ...]
    # More than the definitions, when a shortlist picked them.
    tools_available: int
    toolset_version: str


@dataclass(frozen=True)
class RoundBegun(Timed):
    """A request goes to the model, with what had to give way for it to fit the window."""

    turns_summarised: int = 0
    turns_left_out: int = 0
    results_shortened: bool = False


@dataclass(frozen=True)
class Waiting(Timed):
    """A call needs the user: to approve it, or to type the result of a tool with no function."""

    call_id: str
    need: Literal["approval", "result"]


@dataclass(frozen=True)
class Decision(Timed):
    """The user's answer to a waiting call."""

    call_id: str
    approved: bool
    # Replaces the model's arguments.
    arguments: JsonObject | None = None
    # The result of a tool with no function.
    result: Any = None


@dataclass(frozen=True)
class ToolStarted(Timed):
    call_id: str
    read_only: bool


@dataclass(frozen=True)
class ToolFinished(Timed):
    call_id: str
    result: ToolResult


@dataclass(frozen=True)
class Finished(Timed):
    status: Literal["done", "failed", "stopped"]
    error: str | None = None
    # A `ModelError` cause, or: user, rounds, repeating, interrupted.
    cause: str | None = None


Event = ModelEvent | Asked | Offered | RoundBegun | Waiting | Decision | ToolStarted | ToolFinished | Finished

# The names in databases and transcripts. They stay as they are when a class is renamed.
_KINDS: dict[str, type[Event]] = {
    "Asked": Asked,
    "Offered": Offered,
    "RoundBegun": RoundBegun,
    "Waiting": Waiting,
    "Decision": Decision,
    "ToolStarted": ToolStarted,
    "ToolFinished": ToolFinished,
    "Finished": Finished,
    "Progress": model.Progress,
    "Notice": model.Notice,
    "TextDelta": model.TextDelta,
    "ReasoningDelta": model.ReasoningDelta,
    "CallBegun": model.CallBegun,
    "Retried": model.Retried,
    "Routed": model.Routed,
    "Exchange": model.Exchange,
    "Reply": model.Reply,
}
_STORED_NAMES = {kind: name for name, kind in _KINDS.items()}


@cache
def _adapter(kind: str) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(_KINDS[kind])


def encode(event: Event) -> JsonObject:
    kind = _STORED_NAMES[type(event)]
    return {"kind": kind, **_adapter(kind).dump_python(event)}


def decode(encoded: JsonObject) -> Event:
    event: Event = _adapter(encoded["kind"]).validate_python({"at": None, **encoded})
    return event
