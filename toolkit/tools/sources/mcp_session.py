"""One connection to an MCP server through the official SDK, held open in a thread of its own."""

import asyncio
import atexit
import logging
import math
import os
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, TypeVar
from urllib.parse import urlsplit

import anyio
import httpx2
import mcp_types as types
from mcp import Client, StdioServerParameters
from mcp.client import NotificationFilter
from mcp.client.oauth import AuthorizationFailedError, OAuthError
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from pydantic import RootModel

from toolkit.common.hosts import is_loopback_host
from toolkit.common.masking import masked_error, remember
from toolkit.common.stop import spawn
from toolkit.tools.formats.message import Message, SourceError
from toolkit.tools.formats.read import MAX_TOOLS
from toolkit.tools.sources.mcp_config import Server
from toolkit.tools.sources.mcp_sign_in import SignIn
from toolkit.tools.tool import JsonObject, OutcomeUnknown, ToolError

_T = TypeVar("_T")

_CLOSE_SECONDS = 8
_MAX_CAUSE_CHARS = 400
# A server may have to download itself before it answers, however short its calls are.
_MIN_START_SECONDS = 60
# How a server on the older transport answers a POST to its address.
_SSE_STATUSES = (400, 404, 405)

# Failures are reported as problems and results. The SDK's own tracebacks could quote a key.
for _name in ("mcp.client", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Session:
    """Starts to connect on creation. Once closed or broken, it is replaced and never reopened.

    `hear` is given each notification, and returns it. `options` are for the SDK's `Client`.
    """

    def __init__(
        self, server: Server, sign_in: SignIn, hear: Callable[[Any], Any], options: Mapping[str, Any]
    ) -> None:
        self._server, self._sign_in = server, sign_in
        middleware = [NotificationFilter(hear), _let_tasks_pass, *options.get("middleware", ())]
        self._options: dict[str, Any] = {**options, "middleware": middleware}
        self._client: Client | None = None
        self._scope: anyio.CancelScope | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closing = False
        self._refused: httpx2.Response | None = None
        self._failure: object = Message("no_answer")
        self._settled = threading.Event()
        self._thread = spawn(lambda: asyncio.run(self._hold()))
        atexit.register(self.close)

    @property
    def is_open(self) -> bool:
        return not self._closing and self._thread.is_alive()

    @property
    def client(self) -> Client:
        """For what the server has said of itself. Raises `SourceError` unless connected."""
        if client := self._client:
            return client
        raise self._unreachable(self._failure)

    def submit(self, request: Callable[[Client], Coroutine[Any, Any, _T]]) -> Future[_T]:
        """Make a request in the session's own thread."""
        assert self._loop
        return asyncio.run_coroutine_threadsafe(request(self.client), self._loop)

    def list_tools(self) -> list[JsonObject]:
        """Every page of the list, once connected. Raises `SourceError`."""
        self._settled.wait()
        try:
            return self._run(self._list_tools, self._server.timeout)
        except SourceError:
            raise
        except Exception as error:
            raise self._unreachable(self._cause(error)) from None

    def call(self, name: str, arguments: JsonObject, seconds: float, *, as_task: bool) -> JsonObject:
        label, call = self._server.label, _call_as_task if as_task else Client.call_tool
        try:
            result = self._run(lambda client: call(client, name, arguments), seconds)
        except (TimeoutError, RequestTimeoutError):
            raise OutcomeUnknown(Message("call_timeout", server=label)) from None
        except Exception as error:
            if isinstance(error, MCPError | OAuthError) and not isinstance(error, ConnectionClosedError):
                raise ToolError(self._cause(error)) from None
            self.close()
            raise OutcomeUnknown(Message("call_lost", server=label)) from None
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    def close(self) -> None:
        self._closing = True
        if self._loop and self._scope:
            with suppress(RuntimeError):  # The loop has ended by itself.
                self._loop.call_soon_threadsafe(self._scope.cancel)
        self._thread.join(_CLOSE_SECONDS)
        atexit.unregister(self.close)

    def _unreachable(self, cause: object) -> SourceError:
        return SourceError("unreachable", server=self._server.label, error=cause)

    def _run(self, request: Callable[[Client], Coroutine[Any, Any, _T]], seconds: float) -> _T:
        future = self.submit(request)
        try:
            return future.result(seconds)
        except CancelledError:
            raise ConnectionError(Message("closed")) from None
        finally:
            future.cancel()

    async def _hold(self) -> None:
        self._loop = asyncio.get_running_loop()
        server = self._server
        seconds = max(server.timeout, _MIN_START_SECONDS) if server.command else server.timeout
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                with anyio.move_on_after(seconds) as self._scope:
                    if not self._closing:
                        await self._connect(log, uses_sse=server.uses_sse)
            finally:
                self._client = None
                self._settled.set()

    async def _connect(self, log: IO[str], *, uses_sse: bool) -> None:
        assert self._scope
        transport = self._transport(log, uses_sse=uses_sse)
        try:
            async with Client(transport, cache=None, validate_tool_results=False, **self._options) as client:
                self._scope.deadline = math.inf
                self._client, self._refused = client, None
                self._settled.set()
                await anyio.sleep_forever()
        except Exception as error:
            self._failure = self._cause(error, _last_line(log))
            may_use_sse = self._refused is not None and self._refused.status_code in _SSE_STATUSES
            if may_use_sse and not uses_sse and not self._settled.is_set():
                await self._connect(log, uses_sse=True)

    @asynccontextmanager
    async def _transport(self, log: Any, *, uses_sse: bool) -> AsyncIterator[Any]:
        server = self._server
        if server.command:
            command, *args = server.command
            parameters = StdioServerParameters(
                command=command, args=args, env=dict(server.env), cwd=server.cwd
            )
            async with stdio_client(parameters, errlog=log) as streams:
                yield streams
        elif uses_sse:
            async with sse_client(server.url, httpx_client_factory=self._http_client) as streams:
                yield streams
        else:
            async with (
                self._http_client() as http,
                streamable_http_client(server.url, http_client=http) as streams,
            ):
                yield streams

    def _http_client(self, *_: Any, **__: Any) -> httpx2.AsyncClient:
        headers = httpx2.Headers(dict(self._server.headers))
        address = urlsplit(self._server.url)
        has_credentials = "Authorization" in headers or address.username
        return httpx2.AsyncClient(
            headers=headers,
            auth=None if has_credentials else self._sign_in.auth(self._allow_time),
            timeout=httpx2.Timeout(10, read=None),
            trust_env=not is_loopback_host(address.hostname or ""),
            event_hooks={"response": [self._note]},
        )

    def _allow_time(self, seconds: float) -> None:
        assert self._scope
        self._scope.deadline += seconds

    async def _note(self, response: httpx2.Response) -> None:
        remember({"authorization": response.request.headers.get("Authorization", "")})
        # A server may refuse the GET that asks for its notifications, and still work.
        if response.request.method == "POST" or not self._settled.is_set():
            self._refused = response if response.is_error else None

    async def _list_tools(self, client: Client) -> list[JsonObject]:
        try:
            tools = await all_pages(client.list_tools, "tools", self._server.label)
        except MCPError as error:
            if client.server_capabilities.tools or isinstance(error, ConnectionClosedError):
                raise
            return []  # It serves only resources or prompts.
        return [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in tools]

    def _cause(self, error: BaseException, detail: str = "") -> object:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError | RequestTimeoutError):
            return Message("no_answer")
        if isinstance(error, FileNotFoundError) and self._server.command:
            return Message("no_program", program=error.filename or self._server.command[0])
        refused = self._refused
        status = f"HTTP {refused.status_code} {refused.reason_phrase}" if refused is not None else ""
        said = "" if isinstance(error, httpx2.HTTPStatusError) else str(error) or type(error).__name__
        text = "; ".join(filter(None, [status, said, detail]))
        if self._server.url:
            text = text.replace(self._server.url, self._server.label)
        text = masked_error(text)[:_MAX_CAUSE_CHARS]
        if isinstance(error, AuthorizationFailedError):
            return Message("sign_in_failed", error=text)
        return Message("needs_header", error=text) if status.startswith("HTTP 401") else text


async def all_pages(fetch: Callable[..., Coroutine[Any, Any, Any]], field: str, server: str) -> list[Any]:
    """The items of a list that comes in pages, which may never end."""
    items: list[Any] = []
    cursors: set[str | None] = set()
    cursor = None
    while cursor not in cursors:
        cursors.add(cursor)
        page = await fetch(cursor=cursor)
        items += getattr(page, field)
        if max(len(items) if field == "tools" else 0, len(cursors)) > MAX_TOOLS:
            raise SourceError("too_many", name=server, limit=MAX_TOOLS)
        cursor = page.next_cursor or None
    return items


async def send_unread(client: Client, method: str, params: Mapping[str, Any]) -> JsonObject:
    """A request and its result, both as they are on the wire."""
    request = types.Request[Any, str](method=method, params=dict(params))
    return (await client.session.send_request(request, RootModel[JsonObject])).root


async def _call_as_task(client: Client, name: str, arguments: JsonObject) -> types.CallToolResult:
    result = await send_unread(client, "tools/call", {"name": name, "arguments": arguments, "task": {}})
    if "task" in result:  # The server holds this request until the task has ended.
        result = await send_unread(client, "tasks/result", {"taskId": result["task"]["taskId"]})
    return types.CallToolResult.model_validate(result)


async def _let_tasks_pass(message: Any, call_next: Any) -> Any:
    """The SDK takes a call's result only if it has content, which the receipt for a task has not."""
    result = await call_next(message)
    return (
        {"content": [], **result} if message.method == "tools/call" and "task" in message.params else result
    )


def _last_line(log: IO[str]) -> str:
    """What a server last wrote to standard error, which usually says why it ended."""
    log.seek(max(0, os.fstat(log.fileno()).st_size - 4096))
    return log.read().strip().rpartition("\n")[2]
