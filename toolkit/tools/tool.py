"""The plain nouns: a tool, a request to call one, and the result."""

import hashlib
import json
import secrets
import string
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from toolkit.i18n import t

JsonObject = dict[str, Any]

_ID_CHARACTERS = string.ascii_letters + string.digits

Cause = Literal[
    "unknown_tool",
    "bad_json",
    "bad_arguments",
    "error",
    "timeout",
    "denied",
    "repeated",
    "stopped",
    "unknown",
]


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def new_call_id() -> str:
    """Nine letters and digits: the one shape that every provider accepts."""
    return "".join(_ID_CHARACTERS[byte % len(_ID_CHARACTERS)] for byte in secrets.token_bytes(9))


class ToolError(Exception):
    """Raised by a tool to fail with this message for the model. It is never retried."""

    cause: Cause = "error"


class OutcomeUnknown(ToolError):
    """The tool lost sight of what it had started, which may still have taken effect."""

    cause = "unknown"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: JsonObject = field(default_factory=lambda: {"type": "object", "properties": {}})
    # Takes the JSON arguments as keywords, and may be async. Without one, the user types the result.
    function: Callable[..., Any] | None = None
    read_only: bool = False
    timeout: float = 30.0
    retries: int = 0
    max_result_chars: int = 4000
    # Facts that change by themselves, such as a table's columns. The model reads them after the description.
    note: str = ""
    # Where it came from, as shown to the user.
    source: str = ""
    # Its source's place and its name there, set by a merge. Edits and switches are saved under it.
    id: str = ""
    # The definition file that replaced its text, if one did.
    reworded_by: str = ""
    # Changes with the code, server or definition behind the tool, but not with the user's edits.
    revision: str = ""
    # Fields of a definition file that have no place above, under the name of their format.
    extras: Mapping[str, JsonObject] = field(default_factory=dict)
    # What its MCP server says about using its tools together. It joins the system prompt.
    instructions: str = ""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """A decorated function stays callable."""
        if self.function is None:
            raise TypeError(f"{self.name} has no function")
        return self.function(*args, **kwargs)

    @property
    def properties(self) -> dict[str, JsonObject]:
        """The schema of each top-level parameter."""
        found = self.parameters.get("properties") or {}
        return {name: schema if isinstance(schema, dict) else {} for name, schema in found.items()}

    @cached_property
    def definition(self) -> JsonObject:
        """What a model is shown: the `function` object of the OpenAI API."""
        description = f"{self.description}\n{self.note}" if self.note else self.description
        return {"name": self.name, "description": description, "parameters": self.parameters}

    @property
    def trust_key(self) -> str:
        """What "always allow" remembers, so that trust lapses when the tool behind the name changes."""
        return fingerprint([self.source, self.name, self.revision])


@dataclass(frozen=True)
class Conversion:
    """An argument that the model wrote as text, or as null for "not given", and that was read as meant."""

    path: str
    written: str | None

    def __str__(self) -> str:
        key = "tools.left_out" if self.written is None else "tools.converted"
        return t(key, path=self.path, written=to_json(self.written))


@dataclass(frozen=True)
class ToolCall:
    """A model's request. It is plain data: nothing has run."""

    name: str
    arguments: JsonObject
    id: str = field(default_factory=new_call_id)
    # The argument text, when it was not a JSON object. Such a call never runs.
    unparsed: str | None = None
    # How the arguments differ from what the model wrote.
    conversions: tuple[Conversion, ...] = ()

    @property
    def signature(self) -> str:
        """Equal for calls that ask for the same thing."""
        return json.dumps([self.name, self.arguments, self.unparsed], sort_keys=True)


@dataclass(frozen=True)
class Download:
    """A text file for the user. The model never sees it."""

    name: str
    mime: str
    text: str


@dataclass(frozen=True)
class WithDownload:
    """Returned by a tool that has a file for the user beside its data."""

    data: Any
    download: Download


@dataclass(frozen=True)
class Image:
    """A picture for the user. The model reads only that there is one."""

    mime: str
    base64: str


@dataclass(frozen=True)
class WithImages:
    """Returned by a tool that has pictures for the user beside its data."""

    data: Any
    images: tuple[Image, ...]


@dataclass(frozen=True)
class ToolResult:
    success: bool
    data: Any = None
    error: str | None = None
    cause: Cause | None = None
    seconds: float = 0.0
    attempts: int = 0
    # How much of the data or error goes back to the model.
    max_chars: int = Tool.max_result_chars
    download: Download | None = None
    # Taken from an earlier turn by a replay.
    reused: bool = False
    images: tuple[Image, ...] = ()

    @classmethod
    def failure(cls, cause: Cause, error: str) -> "ToolResult":
        return cls(success=False, error=error, cause=cause)

    @cached_property
    def text(self) -> str:
        body = self.data if self.success else self.error
        return body if isinstance(body, str) else to_json(body)

    @property
    def is_cut(self) -> bool:
        return len(self.text) > self.max_chars

    @property
    def shown_text(self) -> str:
        """As much of the text as the model is given."""
        return self.text[: self.max_chars]

    @property
    def cut_note(self) -> str:
        return f"truncated: only the first {self.max_chars} of {len(self.text)} characters are shown"

    def for_model(self) -> str:
        """The content of the tool message: valid JSON, with any cut marked."""
        key, body = ("data", self.data) if self.success else ("error", self.error)
        if self.is_cut:
            return to_json({"success": self.success, key: self.shown_text, "cut": self.cut_note})
        return to_json({"success": self.success, key: body})
