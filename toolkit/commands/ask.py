"""`toolglass ask`: one turn, with its steps on standard error and its answer on standard output."""

import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from mimetypes import guess_extension
from pathlib import Path
from typing import TextIO

from toolkit.agent.agent import Agent, checked_prompt
from toolkit.agent.events import Decision, Event, Offered, ToolFinished
from toolkit.agent.origins import turn_origins
from toolkit.agent.setup import DEFAULT_MAX_ROUNDS, MAX_ROUNDS
from toolkit.agent.turn import Step, Turn
from toolkit.commands import options
from toolkit.commands.terminal import ProgressLines, show, show_json, tell
from toolkit.common.environment import home
from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.events import Notice, Progress, Reply, Retried
from toolkit.store.call_log import CallLog
from toolkit.tools.allow import check_patterns, is_allowed
from toolkit.tools.origins import Origin
from toolkit.tools.sources import stdout_to_stderr
from toolkit.tools.tool import JsonObject, Tool, ToolCall, to_json

_RESULT_PREVIEW_CHARS = 300


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="PROMPT")
    parser.add_argument("--yes", action="store_true", help=t("cli.ask.yes"))
    parser.add_argument("--allow", action="append", default=[], metavar="PATTERN", help=t("cli.ask.allow"))
    parser.add_argument(
        "--max-rounds",
        type=options.whole_number(1, MAX_ROUNDS),
        default=DEFAULT_MAX_ROUNDS,
        help=t("cli.ask.max_rounds"),
    )
    options.add_tool_options(parser)
    options.add_file_option(parser)
    options.add_system_option(parser)
    options.add_model_options(parser)
    options.add_json_option(parser)


def run(args: Namespace) -> int:
    prompt = checked_prompt(args.prompt)
    try:
        with stdout_to_stderr():
            agent = _agent(args)
            progress, stop = ProgressLines(), Stop()
            # The turn ends in good order, so that what has happened is still reported.
            with _on_interrupt(lambda *_: stop.request()):
                for event in agent.run(prompt, stop):
                    _narrate(agent.turns[-1], event, progress)
                    _keep(agent.turns[-1], event)
    except (ModelError, OSError) as error:
        if args.json:
            show_json({"status": "failed", "answer": "", "error": str(error), "calls": []})
        raise
    turn, model = agent.turns[-1], agent.setup.model
    if args.json:
        origins = turn_origins(turn, agent.turns).arguments
        calls = [_call_json(step, origins[step.call.id]) for step in turn.steps]
        outcome = {"status": turn.status, "answer": turn.answer, "error": turn.error, "calls": calls}
        show_json({**outcome, "model": model.name, "protocol": model.protocol})
    elif turn.answer:
        show(turn.answer)
    if turn.error:
        tell(turn.error)
    return 0 if turn.status == "done" else 1


def _agent(args: Namespace) -> Agent:
    terminal = sys.stdin if sys.stdin is not None and sys.stdin.isatty() else None
    instructions, tools = options.system_prompt(args), options.chosen_tools(args)
    check_patterns(args.allow, tools.names)
    return Agent(
        tools,
        model=options.chosen_model(args),
        system_prompt=instructions,
        max_rounds=args.max_rounds,
        approve=lambda call: _decide(
            call, tools[call.name], args.yes or is_allowed(call.name, args.allow), terminal
        ),
    )


@contextmanager
def _on_interrupt(handler: Callable[..., object]) -> Iterator[None]:
    """For Ctrl+C and SIGTERM."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, before in previous.items():
            signal.signal(number, before)


def _decide(call: ToolCall, tool: Tool, yes: bool, terminal: TextIO | None) -> Decision:
    if tool.function is None:
        typed = _read(t("cli.ask.type_result", name=call.name), terminal) if terminal else ""
        if not typed:
            tell(t("cli.ask.no_function", name=call.name))
        return Decision(call.id, approved=bool(typed), result=typed)
    if yes:
        return Decision(call.id, approved=True)
    if terminal is None:
        tell(t("cli.ask.needs_yes", name=call.name))
        return Decision(call.id, approved=False)
    return Decision(call.id, _read(t("cli.ask.approve", name=call.name), terminal).lower() in ("y", "yes"))


def _read(question: str, terminal: TextIO) -> str:
    tell(question)
    with _on_interrupt(signal.default_int_handler):
        return terminal.readline().strip()


def _narrate(turn: Turn, event: Event, progress: ProgressLines) -> None:
    match event:
        case Progress():
            progress.tell(event.message, event.fraction)
        case Notice(message=message) | Retried(reason=message):
            tell(message)
        case Offered() if len(event.definitions) < event.tools_available:
            names = ", ".join(definition["name"] for definition in event.definitions)
            tell(t("cli.ask.shortlist", total=event.tools_available, names=names))
        case Reply():
            for call in event.calls:
                tell(f"→ {call.name} {call.unparsed or to_json(call.arguments)}")
                for conversion in call.conversions:
                    tell(str(conversion))
        case ToolFinished(result=result):
            mark = "✓" if result.success else "✗"
            tell(f"{mark} {turn.step(event.call_id).call.name} {result.text[:_RESULT_PREVIEW_CHARS]}")


def _keep(turn: Turn, event: Event) -> None:
    """Log a call and save its files. It has run by now, so a failure here must not hide its result."""
    if not isinstance(event, ToolFinished):
        return
    with _reporting_failure():
        CallLog().note(turn, event)
    with _reporting_failure():
        if download := event.result.download:
            _save(f"{event.call_id}-{Path(download.name).name}", download.text.encode())
        for number, image in enumerate(event.result.images, 1):
            _save(f"{event.call_id}-{number}{guess_extension(image.mime) or ''}", b64decode(image.base64))


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        tell(t("cli.ask.not_saved", error=error))


def _save(name: str, data: bytes) -> None:
    path = home() / "downloads" / Path(name).name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    tell(t("cli.ask.saved", path=path))


def _call_json(step: Step, origins: Mapping[str, Origin]) -> JsonObject:
    result = step.result
    assert result, "a finished turn has a result for each call"
    return {
        "name": step.call.name,
        "arguments": step.call.arguments,
        "origins": {name: origin.kind for name, origin in origins.items()},
        "success": result.success,
        "data": result.data,
        "error": result.error,
    }
