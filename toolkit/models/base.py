"""What the loop and the lab need from any model, under any protocol."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from toolkit.common.stop import Stop
from toolkit.common.words import estimate_tokens
from toolkit.models.events import ModelEvent, Notice, Progress, Reply, Routed, Usage
from toolkit.models.messages import Message
from toolkit.tools.tool import Tool, ToolCall, to_json
from toolkit.tools.toolset import Toolset


class ModelError(Exception):
    """The model gave no usable reply. The message is translated and names the cause and the fix.

    `cause` is one of: key, address, model, no_tool_support, quota, rate_limit, window, cut_off, empty, other.
    """

    def __init__(self, message: str, cause: str = "other") -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True)
class Request:
    """The conversation so far, and the tools to offer.

    Any system message comes first. Every call is followed by its result, and its id is the app's own.
    """

    messages: Sequence[Message]
    tools: Toolset


@dataclass(frozen=True)
class Route:
    """Where a model sends a request. No calls means no tool."""

    calls: tuple[ToolCall, ...]
    scores: Routed | None = None
    usage: Usage | None = None


class Model(ABC):
    """One model under one protocol. Several threads may use it at once."""

    name: str
    protocol: str
    # Equal for models that answer alike, as a cache key: address, weights, protocol, sampling. Never a key.
    identity: str
    # Tokens for the request and its reply together.
    window: int = 128_000
    # Past either limit, a shortlist picks the tools to offer.
    max_tools: int = 128
    max_tool_tokens: int = 64_000
    # How many tools a shortlist holds. Models choose best among few, so it is well under the limit.
    shortlist_length: int = 20
    # None is the provider's default.
    temperature: float | None = None
    # The same request always gets the same reply.
    deterministic: bool = False
    # Requests may cost money.
    paid: bool = False
    # How many requests at once are worthwhile.
    concurrency: int = 1

    @abstractmethod
    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        """Stream one reply, ending in a `Reply`. Raises `ModelError`, or `Stopped` promptly after a stop."""

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        """The calls that `reply` would make. No answer text is needed, so a model may do less work.

        With `first_name_only`, all that counts is the name of the first call, or that there is none.
        """
        scores = None
        for event in self.reply(request, stop):
            if isinstance(event, Routed):
                scores = scores or event
            elif isinstance(event, Reply):
                return Route(event.calls, scores, event.usage)
        raise AssertionError("a reply ends in a Reply")

    def prepare(self, stop: Stop) -> Iterator[Progress | Notice]:
        """Download and load whatever the model needs, and report on that."""
        return iter(())

    def warm(self, request: Request) -> None:  # noqa: B027
        """Get ready, without blocking, for a question that will follow these messages and tools."""

    def tool_tokens(self, tool: Tool) -> int:
        """About how many tokens it costs to offer a tool."""
        return estimate_tokens(to_json(tool.definition))
