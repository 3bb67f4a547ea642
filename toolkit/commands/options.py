"""The options that several subcommands share, and what they stand for."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from toolkit.common.text import decode_text
from toolkit.i18n import InputError, t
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


def add_system_option(parser: ArgumentParser) -> None:
    parser.add_argument("--system", type=Path, metavar="FILE", help=t("cli.options.system"))


def add_model_options(parser: ArgumentParser, action: type[Action] | None = None) -> None:
    """`action` is for a command that takes several models."""
    add = partial(parser.add_argument, action=action) if action else parser.add_argument
    add("--model", metavar="NAME", help=t("cli.options.model"))
    add("--base-url", metavar="URL", help=t("cli.options.base_url"))
    add("--api-key-env", metavar="NAME", help=t("cli.options.api_key_env"))
    add("--protocol", choices=PROTOCOLS, help=t("cli.options.protocol"))
    parser.add_argument("--no-calibration", action="store_true", help=t("cli.options.no_calibration"))


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=t("cli.options.json"))


def model_choice(args: Namespace) -> ModelChoice:
    return ModelChoice.resolve(
        args.model, args.base_url, args.api_key_env, args.protocol, calibrate=not args.no_calibration
    )


def chosen_model(args: Namespace) -> Model:
    return model_choice(args).open()


def system_prompt(args: Namespace) -> str:
    """The text of `--system`, or else the default."""
    from toolkit.agent.setup import default_system_prompt

    if args.system is None:
        return default_system_prompt()
    try:
        data = args.system.expanduser().read_bytes()
    except OSError as error:
        raise InputError(t("builtin.upload.unreadable", name=args.system, reason=error.strerror)) from error
    return decode_text(data, args.system.name).strip()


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
    from toolkit.store import edits

    return edits.with_saved_edits(tools)


def chosen_tools(args: Namespace) -> Toolset:
    return with_saved_edits(source_tools(args), args)
