"""`toolglass lint`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from toolkit.commands.options import add_json_option, add_tool_options, chosen_tools
from toolkit.commands.terminal import show, show_json
from toolkit.i18n import t
from toolkit.lab.lint import RULES, lint


def configure(parser: ArgumentParser) -> None:
    add_tool_options(parser)
    ignore_help = t("lint.ignore", rules=", ".join(RULES))
    parser.add_argument(
        "--ignore", action="append", default=[], choices=RULES, metavar="RULE", help=ignore_help
    )
    add_json_option(parser)


def run(args: Namespace) -> int:
    tools = chosen_tools(args)
    findings = [finding for finding in lint(tools) if finding.rule not in args.ignore]
    if args.json:
        show_json({"tools": len(tools), "findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            show(t("lint.finding", **{**asdict(finding), "tool": finding.tool or t("lint.toolset")}))
        show(t("lint.summary" if findings else "lint.clean", tools=len(tools), count=len(findings)))
    return 1 if findings else 0
