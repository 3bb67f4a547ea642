"""Serving a toolset to any MCP client."""

import sys
from collections.abc import Callable, Collection
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from toolkit.i18n import t
from toolkit.tools.execute import execute, refusal
from toolkit.tools.formats.write import write_tool
from toolkit.tools.tool import Tool, ToolCall, ToolResult
from toolkit.tools.toolset import Toolset

# These promise a kind of result that is not passed on: results are sent as text.
_UNKEPT_PROMISES = ("outputSchema", "execution")


def build_server(current_tools: Callable[[], Toolset], allowed: Collection[str]) -> Server[Any]:
    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        tools = await anyio.to_thread.run_sync(current_tools)
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools])

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        call = ToolCall(params.name, params.arguments or {})
        result = await anyio.to_thread.run_sync(
            lambda: _answer(call, current_tools(), allowed), abandon_on_cancel=True
        )
        content: list[Any] = [types.TextContent(type="text", text=result.text)]
        if result.download:
            content.append(types.TextContent(type="text", text=result.download.text))
        return types.CallToolResult(content=content, is_error=not result.success)

    return Server("toolglass", on_list_tools=list_tools, on_call_tool=call_tool)


def serve_stdio(server: Server[Any]) -> None:
    """Serve until the client closes standard input."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            # The SDK diverts the descriptor only while it serves; a buffered `print` would outlast that.
            sys.stdout = sys.stderr
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _listed(tool: Tool) -> types.Tool:
    entry, _ = write_tool(tool, "mcp")
    kept = {key: value for key, value in entry.items() if key not in _UNKEPT_PROMISES}
    shown = {"description": tool.definition["description"], "inputSchema": tool.parameters}
    return types.Tool.model_validate(kept | shown)


def _answer(call: ToolCall, tools: Toolset, allowed: Collection[str]) -> ToolResult:
    if refused := refusal(call, tools):
        return refused
    tool = tools[call.name]
    if tool.function is None:
        return ToolResult.failure("error", t("export.mcp.no_function", tool=tool.name))
    if not tool.read_only and tool.name not in allowed:
        return ToolResult.failure("denied", t("export.mcp.not_allowed", tool=tool.name))
    return execute(call, tools)
