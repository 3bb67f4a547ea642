"""`toolglass export`: the tools in a provider's format, or their edits as a patch."""

import sys
from argparse import ArgumentParser, Namespace

from toolkit.commands.options import add_tool_options, with_saved_edits
from toolkit.commands.terminal import show, tell
from toolkit.i18n import t
from toolkit.tools.formats.patch import DIFF
from toolkit.tools.sources import FORMATS, combine, export, load_sources, patch


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=[*FORMATS, "patch"], default="openai", help=t("export.format"))
    add_tool_options(parser)


def run(args: Namespace) -> int:
    sources = load_sources(args.tools or ["builtin"])
    tools = with_saved_edits(combine(sources), args)
    if args.format == "patch":
        exported = patch(combine(sources, overrides=False), tools)
        # As bytes, because a diff must keep the file's own line endings. New text is already escaped.
        sys.stdout.buffer.write(exported.text.encode())
        sys.stdout.flush()
        if not exported.text:
            tell(t("export.nothing_changed"))
        elif exported.mime != DIFF:
            tell(t("export.no_diff"))
    else:
        exported = export(tools, args.format)
        show(exported.text, end="")
    for line in exported.dropped:
        tell(line)
    return 0
