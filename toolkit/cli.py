"""The `toolglass` command. Only the chosen subcommand's module is imported."""

import argparse
import atexit
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from toolkit.commands.terminal import tell
from toolkit.i18n import InputError, current_language, entry, system_language, t

_INTERRUPTED, _TERMINATED = 130, 143


class _Once(argparse.Action):
    """argparse keeps the last of a repeated option, and drops the others without a word."""

    _is_given = False

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, option: str | None = None
    ) -> None:
        if self._is_given:
            parser.error(t("cli.given_twice", option=option))
        self._is_given = True
        setattr(args, self.dest, value)


def _terminate(*_: object) -> None:
    """SIGTERM's own way leaves MCP servers running, and `sys.exit` would wait for threads that read stdin."""
    atexit._run_exitfuncs()
    os._exit(_TERMINATED)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    current_language.set(system_language())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")

    parser = argparse.ArgumentParser(prog="toolglass", description=t("cli.about"))
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in entry("cli.commands").items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name == words[0]:
            command = import_module(f"toolkit.commands.{name}")
            subparser.register("action", None, _Once)
            command.configure(subparser)
    args = parser.parse_args(words)

    from toolkit.common.environment import load_environment
    from toolkit.models.base import ModelError

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _terminate)
    try:
        load_environment()
        status: int = command.run(args)
    except (InputError, ModelError, OSError) as error:
        tell(t("cli.error", message=error))
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status
