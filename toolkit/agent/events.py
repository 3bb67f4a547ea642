"""A turn is an append-only list of these events. Everything else is a view of that list."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args

from toolkit.models.events import ModelEvent
from toolkit.tools.tool import JsonObject, ToolResult


@dataclass(frozen=True)
class Asked:
    prompt: str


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
class RoundBegun:
    """A request goes to the model, with what had to give way for it to fit the window."""

    turns_summarised: int = 0
    turns_left_out: int = 0
    results_shortened: bool = False


@dataclass(frozen=True)
class Waiting:
    """A call needs the user: to approve it, or to type the result of a tool with no function."""

    call_id: str
    need: Literal["approval", "result"]


@dataclass(frozen=True)
class Decision:
    """The user's answer to a waiting call."""

    call_id: str
    approved: bool
    # Replaces the model's arguments.
    arguments: JsonObject | None = None
    # The result of a tool with no function.
    result: Any = None


@dataclass(frozen=True)
class ToolStarted:
    call_id: str
    read_only: bool


@dataclass(frozen=True)
class ToolFinished:
    call_id: str
    result: ToolResult


@dataclass(frozen=True)
class Finished:
    status: Literal["done", "failed", "stopped"]
    error: str | None = None
    # A `ModelError` cause, or: user, rounds, repeating, interrupted.
    cause: str | None = None


Event = ModelEvent | Asked | Offered | RoundBegun | Waiting | Decision | ToolStarted | ToolFinished | Finished

_KINDS = {kind.__name__: kind for kind in get_args(Event)}


@cache
def _adapter(kind: str) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(_KINDS[kind])


def encode(event: Event) -> JsonObject:
    kind = type(event).__name__
    return {"kind": kind, **_adapter(kind).dump_python(event)}


def decode(encoded: JsonObject) -> Event:
    event: Event = _adapter(encoded["kind"]).validate_python(encoded)
    return event
