"""MCP servers as a source: each connects behind the page, and again after it dies."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from toolkit.common.masking import masked
from toolkit.common.stop import spawn
from toolkit.tools.formats.document import plain_json
from toolkit.tools.formats.message import Message, SourceError
from toolkit.tools.formats.read import read_tool
from toolkit.tools.sources.mcp_config import Server
from toolkit.tools.sources.mcp_result import read_result
from toolkit.tools.sources.mcp_sign_in import SignIn
from toolkit.tools.sources.merge import with_distinct_names
from toolkit.tools.sources.source import Contents, Source
from toolkit.tools.tool import JsonObject, ToolError, fingerprint
from toolkit.tools.toolset import Toolset

if TYPE_CHECKING:
    from toolkit.tools.sources.mcp_session import Session

# How old a list may be before a look at it asks the server again.
_REFRESH_SECONDS = 10.0
_SIGN_IN_POLL_SECONDS = 0.1


class Link:
    """One server's last good tools, and its current session."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.contents = Contents()
        self.instructions = ""
        self.error: SourceError | None = None
        self.tried = threading.Event()
        self.sign_in = SignIn(server, is_awaited=lambda: bool(self._users))
        # Hears the server's notifications, in the session's thread.
        self.listener: Callable[[str, Mapping[str, Any]], None] | None = None
        self._options: Mapping[str, Any] = {}
        self._session: Session | None = None
        self._closed = False
        self._users: list[None] = []
        self._lock = threading.Lock()
        self._refreshing = threading.Lock()
        self._refresh_at = 0.0

    def refresh_if_due(self) -> None:
        if time.monotonic() >= self._refresh_at and not self._closed and self._refreshing.acquire(False):
            spawn(self._refresh_behind)

    def refresh(self) -> "Session | None":
        """A session that has just listed its tools. One that has gone stale is replaced, once."""
        for _ in range(2 if self._session and self._session.is_open else 1):
            if (session := self._open_session()) is None:
                break
            try:
                self._keep(session.list_tools(), session.client.instructions or "")
            except SourceError as error:
                self.error = error
                if len(self._users) > 1:  # Closing would cut another call short.
                    break
                session.close()
            else:
                self.error = None
                return session
        return None

    def session(self) -> "Session":
        """Listing first finds a dead server while nothing has been sent, so no request is ever sent twice."""
        if session := self.refresh():
            return session
        raise self.error or SourceError("closed")

    def reconnect(self, options: Mapping[str, Any]) -> None:
        """Start again with these options for the SDK's client."""
        self._options = options
        if self._session:
            self._session.close()
        self.refresh()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """A busy server may be slow to list, and must not be taken for dead."""
        self._users.append(None)
        try:
            yield
        finally:
            self._users.pop()

    def call(self, tool: "RemoteTool", arguments: JsonObject) -> Any:
        label, deadline = self.server.label, time.monotonic() + self.server.timeout
        with self.in_use():
            session = self.refresh()
            seconds = deadline - time.monotonic()
            if session is None or seconds <= 0:
                raise ToolError(Message("not_sent", error=self.error or Message("closed")))
            current = self.contents.tools.get(tool.name.strip())
            if current is None or current.revision != tool.revision:
                raise ToolError(Message("tool_changed", server=label, tool=tool.name))
            as_task = (current.extras["mcp"].get("execution") or {}).get("taskSupport") == "required"
            try:
                return read_result(session.call(tool.name, arguments, seconds, as_task=as_task), label)
            except ToolError:
                self._refresh_at = 0.0
                raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._session:
            self._session.close()

    def _refresh_behind(self) -> None:
        try:
            if not self._users:
                self.refresh()
        finally:
            self._refresh_at = time.monotonic() + _REFRESH_SECONDS
            self._refreshing.release()
            self.tried.set()

    def _open_session(self) -> "Session | None":
        from toolkit.tools.sources.mcp_session import Session

        with self._lock:
            if self._closed:
                return None
            if not (self._session and self._session.is_open):
                self._session = Session(self.server, self.sign_in, self._hear, self._options)
            return self._session

    def _hear(self, notification: Any) -> Any:
        if self.listener:
            self.listener(notification.method, notification.params)
        return notification

    def _keep(self, entries: list[JsonObject], instructions: str) -> None:
        label, identity = self.server.label, self.server.identity
        revision = fingerprint([entries, instructions])
        if revision == self.contents.revision:
            return
        self.instructions = masked(instructions)
        tools, notices = {}, [] if entries else [Message("no_tools", server=label)]
        for entry in entries:
            try:
                tool = read_tool(plain_json(entry, label), "mcp", label)
            except SourceError as error:
                notices.append(Message("skipped_tool", name=label, tool=ascii(entry["name"]), error=error))
                continue
            trusted = fingerprint([identity, tool.revision])
            tools[tool.name] = replace(
                tool,
                description=masked(tool.description),
                function=RemoteTool(self, entry["name"], trusted),
                revision=trusted,
                timeout=self.server.timeout,
                instructions=self.instructions,
            )
        self.contents = Contents(Toolset(tools.values()), notices, revision=revision)


@dataclass(frozen=True)
class RemoteTool:
    """The function of a tool that a server runs."""

    link: Link
    name: str
    revision: str

    def __call__(self, /, **arguments: Any) -> Any:
        return self.link.call(self, arguments)


class McpSource(Source):
    def __init__(self, label: str, servers: Sequence[Server]) -> None:
        super().__init__(label, "mcp")
        self.links = [Link(server) for server in servers]
        self._merged: list[Contents] = []
        self._lock = threading.Lock()
        self.contents()

    def contents(self) -> Contents:
        for link in self.links:
            link.refresh_if_due()
        with self._lock:
            parts = [link.contents for link in self.links]
            if parts != self._merged:
                tools = with_distinct_names(tool for part in parts for tool in part.tools)
                notices = [notice for part in parts for notice in part.notices]
                self._contents, self._merged = Contents(Toolset(tools), notices), parts
            return self._contents

    @property
    def problem(self) -> str | None:
        return "\n".join(str(error) for link in self.links if (error := link.error)) or None

    @property
    def sign_ins(self) -> dict[str, str]:
        """For each server that waits for the user to sign in, the address to open in a browser."""
        return {link.server.label: link.sign_in.url for link in self.links if link.sign_in.url}

    @property
    def connecting(self) -> bool:
        return not all(link.tried.is_set() for link in self.links)

    def wait(self) -> None:
        for link in self.links:
            while not link.tried.wait(_SIGN_IN_POLL_SECONDS):
                link.sign_in.announce()

    def close(self) -> None:
        for link in self.links:
            link.close()
