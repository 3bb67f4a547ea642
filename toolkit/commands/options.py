"""The options that several subcommands share, and what they stand for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable

from toolkit.i18n import t
from toolkit.models.base import Model
from toolkit.models.choice import PROTOCOLS, ModelChoice
from toolkit.tools.toolset import Toolset


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(value: str) -> int:
        if not value.isdecimal() or not least <= int(value) <= most:
            raise ArgumentTypeError(t("cli.whole_number", least=least, most=most, value=value))
        return int(value)

    return parse


def add_tool_options(parser: ArgumentParser, *, edits: bool = True) -> None:
    parser.add_argument("--tools", action="append", default=[], metavar="SOURCE", help=t("cli.options.tools"))
    parser.set_defaults(files=[])
    if edits:
        parser.add_argument("--edits", action="store_true", help=t("cli.options.edits"))


def add_file_option(parser: ArgumentParser) -> None:
    parser.add_argument("--file", action="append", dest="files", metavar="F", help=t("cli.options.file"))


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME", help=t("cli.options.model"))
    parser.add_argument("--base-url", metavar="URL", help=t("cli.options.base_url"))
    parser.add_argument("--api-key-env", metavar="NAME", help=t("cli.options.api_key_env"))
    parser.add_argument("--protocol", choices=PROTOCOLS, help=t("cli.options.protocol"))
    parser.add_argument("--no-calibration", action="store_true", help=t("cli.options.no_calibration"))


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=t("cli.options.json"))


def model_choice(args: Namespace) -> ModelChoice:
    return ModelChoice.resolve(
        args.model, args.base_url, args.api_key_env, args.protocol, calibrate=not args.no_calibration
    )


def chosen_model(args: Namespace) -> Model:
    return model_choice(args).open()


def source_tools(args: Namespace) -> Toolset:
    """The tools that `--tools` names, as their sources have them."""
    from toolkit.tools.sources import load_tools

    tools = load_tools(args.tools or ["builtin"])
    if not args.files:
        return tools
    from toolkit.tools.builtin import with_files

    return with_files(tools, args.files)


def with_saved_edits(tools: Toolset, args: Namespace) -> Toolset:
    if not args.edits:
        return tools
    from toolkit.store.edits import saved_edits

    return tools.edited(saved_edits(tools))


def chosen_tools(args: Namespace) -> Toolset:
    return with_saved_edits(source_tools(args), args)
