"""What `eval`, `explain` and `tune` share."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from toolkit.agent.setup import Setup
from toolkit.commands import options
from toolkit.commands.terminal import ProgressLines, show_json, tell
from toolkit.i18n import InputError, t
from toolkit.lab.runner import Runner
from toolkit.models.base import ModelError
from toolkit.models.events import Notice, Progress
from toolkit.store.database import OWNER, Database
from toolkit.store.samples import SampleStore
from toolkit.tools.tool import JsonObject

MAX_CONCURRENCY = 256


def add_lab_options(parser: ArgumentParser) -> None:
    options.add_tool_options(parser)
    options.add_file_option(parser)
    options.add_system_option(parser)
    at_once = options.whole_number(1, MAX_CONCURRENCY)
    parser.add_argument("--concurrency", type=at_once, metavar="N", help=t("lab.cli.concurrency"))
    parser.add_argument("--no-cache", action="store_true", help=t("lab.cli.no_cache"))
    options.add_json_option(parser)


def chosen_setup(args: Namespace) -> Setup:
    return Setup(options.chosen_model(args), options.chosen_tools(args), options.system_prompt(args))


def chosen_runner(args: Namespace, database: Database) -> Runner:
    lines = ProgressLines()

    def on_preparing(event: Progress | Notice | None) -> None:
        if event:
            lines.tell(event.message, event.fraction if isinstance(event, Progress) else None)

    since = time.time() if args.no_cache else 0.0
    cache = SampleStore(database, OWNER)
    return Runner(cache, concurrency=args.concurrency, since=since, on_preparing=on_preparing)


def inputs(args: Namespace) -> list[str]:
    return [args.cases, *args.tools, *args.files, *([str(args.system)] if args.system else [])]


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Before any request is paid for, make sure that each file can be written and destroys no input."""
    taken = list(map(Path, inputs))
    for path in map(Path, filter(None, outputs)):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(t("lab.cli.no_folder", path=path))
        if any(_is_same(path, other) for other in taken):
            raise InputError(t("lab.cli.is_input", path=path))
        taken.append(path)


@contextmanager
def json_on_failure(args: Namespace, known: JsonObject) -> Iterator[None]:
    """With --json, a run that fails still prints its keys."""
    try:
        yield
    except ModelError as error:
        if args.json:
            show_json({**known, "error": str(error)})
        raise


def warn(text: str) -> None:
    if text:
        tell(text)


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return path.absolute() == other.absolute()
