"""Serving a toolset to any MCP client. Of another MCP server, only the descriptions change."""

import sys
from collections.abc import Callable, Collection, Sequence
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage

from toolkit.common.masking import masked
from toolkit.i18n import t
from toolkit.tools.allow import is_allowed
from toolkit.tools.execute import execute
from toolkit.tools.formats.write import write_tool
from toolkit.tools.instructions import headed
from toolkit.tools.mcp_relay import Relay
from toolkit.tools.sources.mcp_source import Link, RemoteTool
from toolkit.tools.tool import Tool, ToolCall, ToolResult
from toolkit.tools.toolset import Toolset

# A definition file may make these promises, which a function that is bound to it does not keep.
_SERVERS_PROMISES = ("outputSchema", "execution")


def serve_stdio(
    current_tools: Callable[[], Toolset], links: Sequence[Link], allowed: Collection[str]
) -> None:
    """Serve until the client closes standard input."""
    server = _build_server(current_tools, links, allowed)
    changes = NotificationOptions(*[bool(links)] * 3)

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as group:
            # The SDK diverts the descriptor only while it serves; a buffered `print` would outlast that.
            sys.stdout = sys.stderr
            received: Any = incoming
            if links:
                passed, received = anyio.create_memory_object_stream[Any]()
                group.start_soon(_decline_discovery, incoming, outgoing, passed)
            await server.run(received, outgoing, server.create_initialization_options(changes))

    anyio.run(serve)


async def _decline_discovery(incoming: Any, outgoing: Any, passed: Any) -> None:
    """The client then shakes hands, and only on such a connection can servers ask it things and notify it."""
    async with passed:
        async for item in incoming:
            request = item.message if isinstance(item, SessionMessage) else None
            if isinstance(request, types.JSONRPCRequest) and request.method == "server/discover":
                error = types.ErrorData(code=types.METHOD_NOT_FOUND, message="Method not found")
                await outgoing.send(
                    SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error))
                )
            else:
                await passed.send(item)


def _build_server(
    current_tools: Callable[[], Toolset], links: Sequence[Link], allowed: Collection[str]
) -> Server[Any]:
    relay = Relay(links, allowed)

    def fresh_tools() -> Toolset:
        for link in links:
            with link.in_use():
                link.refresh()
        return current_tools()

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[_listed(tool) for tool in await anyio.to_thread.run_sync(fresh_tools)]
        )

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        tools = await anyio.to_thread.run_sync(current_tools)
        tool = tools.get(params.name)
        if tool and (held := _held_back(tool, allowed)):
            return _sent(held)
        if tool and isinstance(tool.function, RemoteTool):
            return await relay.call_tool(tool.function, context, params)
        call = ToolCall(params.name, params.arguments or {})
        return _sent(await anyio.to_thread.run_sync(execute, call, tools, abandon_on_cancel=True))

    async def start_task(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        """A middleware, since the SDK lets no handler answer a call with a task."""
        if ctx.method == "tools/call" and ctx.params and "task" in ctx.params:
            tool = (await anyio.to_thread.run_sync(current_tools)).get(str(ctx.params.get("name")))
            if tool and isinstance(tool.function, RemoteTool):
                if held := _held_back(tool, allowed):
                    raise MCPError(types.INVALID_REQUEST, held.text)
                return await relay.start_task(tool.function, ctx.params)
        return await call_next(ctx)

    own = links[0].session().client.server_info if len(links) == 1 else None
    identity: Any = dict(own) if own else {"name": "toolglass"}
    server = Server(
        **identity,
        instructions=_instructions(current_tools(), links),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.append(_mask)
    relay.attach(server)
    server.middleware.append(start_task)
    return server


async def _mask(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """The keys in this program's config are not the client's to see."""
    try:
        return masked(await call_next(ctx))
    except MCPError as error:
        raise MCPError(error.code, masked(error.message), masked(error.data)) from None


def _instructions(tools: Toolset, links: Sequence[Link]) -> str | None:
    texts = {link: link.instructions for link in links}
    # The tools carry the user's edits.
    texts |= {
        tool.function.link: tool.instructions for tool in tools if isinstance(tool.function, RemoteTool)
    }
    labelled = [(link.server.label, text) for link, text in texts.items()]
    return "\n\n".join(texts.values() if len(links) == 1 else headed(labelled)) or None


def _listed(tool: Tool) -> types.Tool:
    entry, _ = write_tool(tool, "mcp")
    if not isinstance(tool.function, RemoteTool):
        entry = {key: value for key, value in entry.items() if key not in _SERVERS_PROMISES}
        entry |= {"description": tool.definition["description"], "inputSchema": tool.parameters}
    return types.Tool.model_validate(entry)


def _held_back(tool: Tool, allowed: Collection[str]) -> ToolResult | None:
    if tool.function is None:
        return ToolResult.failure("error", t("export.mcp.no_function", tool=tool.name))
    if not tool.read_only and not is_allowed(tool.name, allowed):
        return ToolResult.failure("denied", t("export.mcp.not_allowed", tool=tool.name))
    return None


def _sent(result: ToolResult) -> types.CallToolResult:
    texts = [result.text, result.download.text] if result.download else [result.text]
    content: list[Any] = [types.TextContent(type="text", text=text) for text in texts]
    return types.CallToolResult(content=content, is_error=not result.success)
