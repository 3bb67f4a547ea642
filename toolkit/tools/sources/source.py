"""A place that tools come from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from toolkit.tools.formats.message import Message
from toolkit.tools.formats.read import written_entry
from toolkit.tools.tool import Tool, fingerprint
from toolkit.tools.toolset import Toolset

Kind = Literal["builtin", "python", "definitions", "upload", "mcp"]


@dataclass(frozen=True)
class Contents:
    tools: Toolset = field(default_factory=Toolset)
    notices: Sequence[Message] = ()
    # A Python file's plain functions, to which a definition file can bind.
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    # The neighbouring modules that a Python file imported.
    helpers: Mapping[str, Path] = field(default_factory=dict)
    revision: str = ""


@dataclass(frozen=True)
class Choices:
    """What the user chose for definitions from the browser whose names were in use. The fields are stored."""

    # The ids of the tools that they take the place of. Beside any other, both are kept.
    replaces: Sequence[str] = ()
    # The names of those whose text was taken as an edit.
    skipped: Sequence[str] = ()
    # Saved by version 1, which did not ask: they reword loaded tools, as a file on the command line does.
    rewords: bool = False


class Source:
    """Safe to share between threads. This base class holds tools that never change."""

    def __init__(self, label: str, kind: Kind, contents: Contents | None = None) -> None:
        self.label = label
        self.kind = kind
        # What tells it from any other source, in this launch and the next.
        self.place = label
        self.choices = Choices()
        self._contents = contents or Contents()

    def at(self, *whereabouts: str) -> "Source":
        """Set its place. It is a digest, since an address may hold a key."""
        self.place = fingerprint(whereabouts)
        return self

    def id_of(self, tool: Tool) -> str:
        """It does not depend on the prefix that a clash of names may have given the tool."""
        # A config has several servers.
        server = "" if tool.source in (self.label, "") else f"/{fingerprint(tool.source)}"
        return f"{self.place}{server}#{written_entry(tool)[1].get('name', tool.name)}"

    def contents(self) -> Contents:
        return self._contents

    def tools(self) -> Toolset:
        """The last good tools, at once. It is the same object until they change."""
        return self.contents().tools

    @property
    def problem(self) -> str | None:
        """Why the source cannot be used as it stands, as of the last `tools()`."""
        return None

    @property
    def notices(self) -> list[str]:
        """What was passed over in a source that works."""
        return [str(notice) for notice in self._contents.notices]

    @property
    def connecting(self) -> bool:
        """Whether its tools are still on their way."""
        return False

    @property
    def sign_ins(self) -> dict[str, str]:
        """The address to open for each of its servers that waits for the user to sign in."""
        return {}

    def wait(self) -> None:
        """Block until the first attempt to connect has ended."""

    def close(self) -> None:
        """End its connections and child processes."""


class BuiltinSource(Source):
    def __init__(self) -> None:
        super().__init__("builtin", "builtin")

    def contents(self) -> Contents:
        if not self._contents.tools:
            from toolkit.tools.builtin import builtin_tools

            self._contents = Contents(builtin_tools())
        return self._contents
