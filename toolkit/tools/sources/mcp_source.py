"""MCP servers as a source: each connects behind the page, and again after it dies."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from toolkit.tools.formats.document import plain_json
from toolkit.tools.formats.message import Message, SourceError
from toolkit.tools.formats.read import read_tool
from toolkit.tools.sources.mcp_config import Server
from toolkit.tools.sources.merge import with_distinct_names
from toolkit.tools.sources.source import Contents, Source
from toolkit.tools.stop import spawn
from toolkit.tools.tool import JsonObject, ToolError, fingerprint
from toolkit.tools.toolset import Toolset

if TYPE_CHECKING:
    from toolkit.tools.sources.mcp_session import Session

# How old a list may be before a look at it asks the server again.
_REFRESH_SECONDS = 10.0


class _Link:
    """One server's last good tools, and its current session."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.contents = Contents()
        self.error: SourceError | None = None
        self.tried = threading.Event()
        self.sign_in_url = ""
        self._session: Session | None = None
        self._closed = False
        self._calls: list[str] = []
        self._lock = threading.Lock()
        self._refreshing = threading.Lock()
        self._refresh_at = 0.0

    def refresh_if_due(self) -> None:
        if time.monotonic() >= self._refresh_at and not self._closed and self._refreshing.acquire(False):
            spawn(self._refresh_behind)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._session:
            self._session.close()

    def _refresh_behind(self) -> None:
        try:
            # A busy server may be slow to list, and must not be taken for dead.
            if not self._calls:
                self._refresh()
        finally:
            self._refresh_at = time.monotonic() + _REFRESH_SECONDS
            self._refreshing.release()
            self.tried.set()

    def _refresh(self) -> "Session | None":
        """A session that has just listed its tools. One that has gone stale is replaced, once."""
        for _ in range(2 if self._session and self._session.is_open else 1):
            if (session := self._open_session()) is None:
                break
            try:
                self._keep(session.list_tools())
            except SourceError as error:
                self.error = error
                if len(self._calls) > 1:  # Closing would cut another call short.
                    break
                session.close()
            else:
                self.error = None
                return session
        return None

    def _open_session(self) -> "Session | None":
        from toolkit.tools.sources.mcp_session import Session

        with self._lock:
            if self._closed:
                return None
            if not (self._session and self._session.is_open):
                self._session = Session(self.server)
            return self._session

    def _keep(self, entries: list[JsonObject]) -> None:
        label, identity = self.server.label, self.server.identity
        revision = fingerprint(entries)
        if revision == self.contents.revision:
            return
        tools, notices = {}, []
        for entry in entries:
            try:
                tool = read_tool(plain_json(entry, label), "mcp", label)
            except SourceError as error:
                notices.append(Message("skipped_tool", name=label, tool=ascii(entry["name"]), error=error))
                continue
            trusted = fingerprint([identity, tool.revision])
            function = self._caller(entry["name"], trusted)
            tools[tool.name] = replace(tool, function=function, revision=trusted, timeout=self.server.timeout)
        self.contents = Contents(Toolset(tools.values()), notices, revision=revision)

    def _caller(self, name: str, revision: str) -> Callable[..., Any]:
        def call(**arguments: Any) -> Any:
            self._calls.append(name)
            try:
                return self._call(name, revision, arguments)
            except ToolError:
                self._refresh_at = 0.0
                raise
            finally:
                self._calls.remove(name)

        return call

    def _call(self, name: str, revision: str, arguments: JsonObject) -> Any:
        deadline = time.monotonic() + self.server.timeout
        # Listing first finds a dead server while nothing has been sent, so no call is ever sent twice.
        session = self._refresh()
        seconds = deadline - time.monotonic()
        if session is None or seconds <= 0:
            raise ToolError(Message("not_sent", error=self.error or Message("closed")))
        current = self.contents.tools.get(name.strip())
        if current is None or current.revision != revision:
            raise ToolError(Message("tool_changed", server=self.server.label, tool=name))
        return session.call(name, arguments, seconds)


class McpSource(Source):
    def __init__(self, label: str, servers: Sequence[Server]) -> None:
        super().__init__(label, "mcp")
        self._links = [_Link(server) for server in servers]
        self._merged: list[Contents] = []
        self._lock = threading.Lock()
        self.contents()

    def contents(self) -> Contents:
        for link in self._links:
            link.refresh_if_due()
        with self._lock:
            parts = [link.contents for link in self._links]
            if parts != self._merged:
                tools = with_distinct_names(tool for part in parts for tool in part.tools)
                notices = [notice for part in parts for notice in part.notices]
                self._contents, self._merged = Contents(Toolset(tools), notices), parts
            return self._contents

    @property
    def problem(self) -> str | None:
        return "\n".join(str(error) for link in self._links if (error := link.error)) or None

    @property
    def sign_ins(self) -> dict[str, str]:
        """For each server that waits for the user to sign in, the address to open in a browser."""
        return {link.server.label: link.sign_in_url for link in self._links if link.sign_in_url}

    @property
    def connecting(self) -> bool:
        return not all(link.tried.is_set() for link in self._links)

    def wait(self) -> None:
        for link in self._links:
            link.tried.wait()

    def close(self) -> None:
        for link in self._links:
            link.close()
