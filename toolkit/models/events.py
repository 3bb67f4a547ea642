"""What a model reports while it answers one request."""

import time
from dataclasses import dataclass, field
from typing import Any

from toolkit.tools.tool import JsonObject, ToolCall


@dataclass(frozen=True)
class Timed:
    # When it happened, in seconds since 1970. Events stored by version 1 have no time.
    at: float | None = field(default_factory=time.time, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True)
class Progress:
    """A passing state, such as a download or a wait for a rate limit. The next event replaces it."""

    message: str
    fraction: float | None = None


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, kept with the turn."""

    message: str


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True)
class CallBegun:
    """The model has named a tool and is writing its arguments."""

    name: str


@dataclass(frozen=True)
class Retried:
    """The request starts again: the deltas and begun calls so far are void."""

    reason: str


@dataclass(frozen=True)
class Routed:
    """How likely each choice was. The probabilities, `no_tool` and `ask` add up to 1."""

    probabilities: dict[str, float]
    # After a result, this is the choice to answer now.
    no_tool: float
    # The scores before calibration, where there was any.
    raw: "Routed | None" = None
    # The choice to ask the user for a missing value.
    ask: float = 0.0


@dataclass(frozen=True)
class Exchange:
    """One HTTP request's body and what came back, as on the wire. It never holds a key."""

    url: str
    request: JsonObject
    response: Any
    seconds: float


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply(Timed):
    """The whole reply, always last. Its text and calls replace the deltas and begun calls."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    usage: Usage | None = None
    # Whatever the provider wants back with this message. Only the model that made it reads it.
    state: JsonObject = field(default_factory=dict)


ModelEvent = Progress | Notice | TextDelta | ReasoningDelta | CallBegun | Retried | Routed | Exchange | Reply
