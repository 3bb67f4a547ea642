"""`toolglass ask`: one turn, with its steps on standard error and its answer on standard output."""

import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from toolkit.agent.agent import Agent, checked_prompt
from toolkit.agent.events import Decision, Event, Offered, ToolFinished
from toolkit.agent.setup import DEFAULT_MAX_ROUNDS, MAX_ROUNDS
from toolkit.agent.turn import Step, Turn
from toolkit.commands import options
from toolkit.commands.terminal import ProgressLines, show, show_json, tell
from toolkit.i18n import t
from toolkit.models.events import Notice, Progress, Reply, Retried
from toolkit.store.call_log import CallLog
from toolkit.tools.environment import home
from toolkit.tools.sources import stdout_to_stderr
from toolkit.tools.stop import Stop
from toolkit.tools.tool import Download, JsonObject, Tool, ToolCall, to_json

_RESULT_PREVIEW_CHARS = 300


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="PROMPT")
    parser.add_argument("--yes", action="store_true", help=t("cli.ask.yes"))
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
    terminal = sys.stdin if sys.stdin is not None and sys.stdin.isatty() else None
    with stdout_to_stderr():
        instructions = options.system_prompt(args)
        tools, model = options.chosen_tools(args), options.chosen_model(args)
        agent = Agent(
            tools,
            model=model,
            system_prompt=instructions,
            max_rounds=args.max_rounds,
            approve=lambda call: _decide(call, tools[call.name], args.yes, terminal),
        )
        log, progress = CallLog(), ProgressLines()
        with _stop_on_interrupt() as stop:
            for event in agent.run(prompt, stop):
                log.note(agent.turns[-1], event)
                _narrate(agent.turns[-1], event, progress)
    turn = agent.turns[-1]
    if args.json:
        calls = [_call_json(step) for step in turn.steps]
        outcome = {"status": turn.status, "answer": turn.answer, "error": turn.error, "calls": calls}
        show_json({**outcome, "model": model.name, "protocol": model.protocol})
    elif turn.answer:
        show(turn.answer)
    if turn.error:
        tell(turn.error)
    return 0 if turn.status == "done" else 1


@contextmanager
def _stop_on_interrupt() -> Iterator[Stop]:
    """Ctrl+C ends the turn in good order, so that what has happened is still reported."""
    stop = Stop()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return
    previous = signal.signal(signal.SIGINT, lambda *_: stop.request())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, previous)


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
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return terminal.readline().strip()
    finally:
        signal.signal(signal.SIGINT, handler)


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
        case ToolFinished(result=result):
            mark = "✓" if result.success else "✗"
            tell(f"{mark} {turn.step(event.call_id).call.name} {result.text[:_RESULT_PREVIEW_CHARS]}")
            if result.download:
                tell(t("cli.ask.saved", path=_save(result.download, event.call_id)))


def _save(download: Download, call_id: str) -> Path:
    path = home() / "downloads" / f"{call_id}-{Path(download.name).name}"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(download.text.encode())
    return path


def _call_json(step: Step) -> JsonObject:
    result = step.result
    assert result, "a finished turn has a result for each call"
    call = {"name": step.call.name, "arguments": step.call.arguments}
    return {**call, "success": result.success, "data": result.data, "error": result.error}
