"""One connection to an MCP server through the official SDK, held open in a thread of its own."""

import asyncio
import atexit
import json
import logging
import math
import os
import tempfile
import threading
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, TypeVar

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError

from toolkit.tools.formats.document import MAX_FILE_BYTES
from toolkit.tools.formats.message import Message, SourceError
from toolkit.tools.formats.read import MAX_TOOLS
from toolkit.tools.masking import masked_error
from toolkit.tools.sources.mcp_config import Server
from toolkit.tools.stop import spawn
from toolkit.tools.tool import JsonObject, ToolError

_T = TypeVar("_T")

_CLOSE_SECONDS = 8
_MAX_CAUSE_CHARS = 400
# A server may have to download itself before it answers, however short its calls are.
_MIN_START_SECONDS = 60

# Failures are reported as problems and results. The SDK's own tracebacks could quote a key.
for _name in ("mcp.client", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Session:
    """Starts to connect on creation. Once closed or broken, it is replaced and never reopened."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._client: Client | None = None
        self._scope: anyio.CancelScope | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closing = False
        self._refusal = ""
        self._failure: object = Message("no_answer")
        self._settled = threading.Event()
        self._thread = spawn(lambda: asyncio.run(self._hold()))
        atexit.register(self.close)

    @property
    def is_open(self) -> bool:
        return not self._closing and self._thread.is_alive()

    def list_tools(self) -> list[JsonObject]:
        """Every page of the list, once connected. Raises `SourceError`."""
        self._settled.wait()
        try:
            return self._run(self._list_tools(self._connected()), self._server.timeout)
        except SourceError:
            raise
        except Exception as error:
            raise self._unreachable(self._cause(error)) from None

    def call(self, name: str, arguments: JsonObject, seconds: float) -> Any:
        label = self._server.label
        try:
            result = self._run(self._connected().call_tool(name, arguments), seconds)
        except (TimeoutError, RequestTimeoutError):
            raise ToolError(Message("call_timeout", server=label)) from None
        except Exception as error:
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                raise ToolError(self._cause(error)) from None
            self.close()
            raise ToolError(Message("call_lost", server=label)) from None
        return _data(result.model_dump(mode="json", by_alias=True, exclude_none=True), self._server)

    def close(self) -> None:
        self._closing = True
        if self._loop and self._scope:
            with suppress(RuntimeError):  # The loop has ended by itself.
                self._loop.call_soon_threadsafe(self._scope.cancel)
        self._thread.join(_CLOSE_SECONDS)
        atexit.unregister(self.close)

    def _connected(self) -> Client:
        if client := self._client:
            return client
        raise self._unreachable(self._failure)

    def _unreachable(self, cause: object) -> SourceError:
        return SourceError("unreachable", server=self._server.label, error=cause)

    def _run(self, request: Coroutine[Any, Any, _T], seconds: float) -> _T:
        assert self._loop
        future = asyncio.run_coroutine_threadsafe(request, self._loop)
        try:
            return future.result(seconds)
        except CancelledError:
            raise ConnectionError(Message("closed")) from None
        finally:
            future.cancel()

    async def _hold(self) -> None:
        self._loop = asyncio.get_running_loop()
        seconds = (
            max(self._server.timeout, _MIN_START_SECONDS) if self._server.command else self._server.timeout
        )
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                with anyio.move_on_after(seconds) as self._scope:
                    if self._closing:
                        return
                    async with Client(
                        self._transport(log), cache=None, validate_tool_results=False
                    ) as client:
                        self._scope.deadline = math.inf
                        self._client, self._refusal = client, ""
                        self._settled.set()
                        await anyio.sleep_forever()
            except Exception as error:
                self._failure = self._cause(error, _last_line(log))
            finally:
                self._client = None
                self._settled.set()

    @asynccontextmanager
    async def _transport(self, log: Any) -> AsyncIterator[Any]:
        server = self._server
        headers = dict(server.headers)
        if server.command:
            command, *args = server.command
            parameters = StdioServerParameters(
                command=command, args=args, env=dict(server.env), cwd=server.cwd
            )
            async with stdio_client(parameters, errlog=log) as streams:
                yield streams
        elif server.uses_sse:
            async with sse_client(server.url, headers=headers) as streams:
                yield streams
        else:
            timeout = httpx2.Timeout(10, read=None)
            hooks = {"response": [self._note_refusal]}
            async with (
                httpx2.AsyncClient(headers=headers, timeout=timeout, event_hooks=hooks) as http,
                streamable_http_client(server.url, http_client=http) as streams,
            ):
                yield streams

    async def _note_refusal(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._refusal = (
                f"HTTP {response.status_code} {response.reason_phrase}" if response.is_error else ""
            )

    async def _list_tools(self, client: Client) -> list[JsonObject]:
        entries: list[JsonObject] = []
        cursors: set[str | None] = set()
        cursor = None
        while cursor not in cursors:
            cursors.add(cursor)
            page = await client.list_tools(cursor=cursor)
            entries += [
                tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in page.tools
            ]
            if max(len(entries), len(cursors)) > MAX_TOOLS:
                raise SourceError("too_many", name=self._server.label, limit=MAX_TOOLS)
            cursor = page.next_cursor or None
        return entries

    def _cause(self, error: BaseException, detail: str = "") -> object:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError | RequestTimeoutError):
            return Message("no_answer")
        if isinstance(error, FileNotFoundError) and self._server.command:
            return Message("no_program", program=error.filename or self._server.command[0])
        text = "; ".join(filter(None, [self._refusal, str(error) or type(error).__name__, detail]))
        if self._server.url:
            text = text.replace(self._server.url, self._server.label)
        return masked_error(text)[:_MAX_CAUSE_CHARS]


def _last_line(log: IO[str]) -> str:
    """What a server last wrote to standard error, which usually says why it ended."""
    log.seek(max(0, os.fstat(log.fileno()).st_size - 4096))
    return log.read().strip().rpartition("\n")[2]


def _data(result: JsonObject, server: Server) -> Any:
    """A result as data: its text, read as JSON where it is JSON."""
    text = "\n".join(map(_block_text, result.get("content", [])))
    if not text and "structuredContent" in result:
        text = json.dumps(result["structuredContent"], ensure_ascii=False)
    if len(text) > MAX_FILE_BYTES:
        raise ToolError(Message("result_too_large", server=server.label))
    if result.get("isError"):
        raise ToolError(text or Message("call_failed", server=server.label))
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def _block_text(block: JsonObject) -> str:
    """Images and other binary content are named and left out: a model would be sent them as base64."""
    inner = block.get("resource", block)
    label = " ".join(str(part) for part in (block["type"], inner.get("mimeType"), inner.get("uri")) if part)
    return str(inner.get("text", f"[{label}]"))
