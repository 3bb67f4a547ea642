"""`toolglass mcp`: serve the tools, with their edited descriptions, over MCP on stdio."""

from argparse import ArgumentParser, Namespace

from toolkit.commands.options import add_tool_options, with_saved_edits
from toolkit.commands.terminal import tell
from toolkit.i18n import t
from toolkit.tools.allow import check_patterns, is_allowed
from toolkit.tools.sources import combine, load_sources, stdout_to_stderr
from toolkit.tools.sources.mcp_source import McpSource
from toolkit.tools.toolset import Toolset


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--allow", action="append", default=[], metavar="PATTERN", help=t("export.mcp.allow"))
    add_tool_options(parser)


def run(args: Namespace) -> int:
    from toolkit.tools.mcp_server import serve_stdio

    with stdout_to_stderr():
        sources = load_sources(args.tools or ["builtin"])

    def current_tools() -> Toolset:
        return with_saved_edits(combine(sources), args)

    tools = current_tools()
    # A pattern with a slash may be for an extension's methods, of which there is no list.
    check_patterns([pattern for pattern in args.allow if "/" not in pattern], tools.names)
    unsafe = [tool.name for tool in tools if tool.function and not tool.read_only]
    if held := [name for name in unsafe if not is_allowed(name, args.allow)]:
        tell(t("export.mcp.held_back", names=", ".join(held)))
    links = [link for source in sources if isinstance(source, McpSource) for link in source.links]
    serve_stdio(current_tools, links, args.allow)
    return 0
