"""`toolglass mcp`: serve the tools, with their edited descriptions, over MCP on stdio."""

from argparse import ArgumentParser, Namespace

from toolkit.commands.options import add_tool_options, with_saved_edits
from toolkit.commands.terminal import tell
from toolkit.i18n import InputError, t
from toolkit.tools.sources import combine, load_sources
from toolkit.tools.toolset import Toolset


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--allow", action="append", default=[], metavar="TOOL", help=t("export.mcp.allow"))
    add_tool_options(parser)


def run(args: Namespace) -> int:
    from toolkit.tools.mcp_server import build_server, serve_stdio

    sources = load_sources(args.tools or ["builtin"])

    def current_tools() -> Toolset:
        return with_saved_edits(combine(sources), args)

    tools = current_tools()
    for name in args.allow:
        if name not in tools:
            raise InputError(t("export.mcp.unknown_allow", tool=name, names=", ".join(tools.names)))
    if held := [tool.name for tool in tools.without(args.allow) if tool.function and not tool.read_only]:
        tell(t("export.mcp.held_back", names=", ".join(held)))
    serve_stdio(build_server(current_tools, set(args.allow)))
    return 0
