"""The agent loop: the model requests, the program checks and runs, and the results go back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolkit.agent.events import Event, Finished, ToolFinished, ToolStarted, Waiting
from toolkit.agent.setup import Setup
from toolkit.agent.turn import Step, Turn
from toolkit.common.stop import Stop, Stopped
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.tools.execute import refusal, run_together
from toolkit.tools.tool import ToolResult

_REPEATS_BEFORE_GIVING_UP = 2


def advance(turn: Turn, earlier: Sequence[Turn], setup: Setup, stop: Stop) -> Iterator[Event]:
    """Carry a turn on until it ends or needs the user. Each event is added to it, then yielded."""
    try:
        yield from record(turn, _rounds(turn, earlier, setup, stop))
    except Stopped:
        yield from end(turn, Finished("stopped", t("agent.stopped"), "user"))
    except ModelError as error:
        yield from end(turn, Finished("failed", str(error), error.cause))


def end(turn: Turn, finished: Finished) -> Iterator[Event]:
    """End a turn early. Open calls get a result, so that the chat can go on."""
    results = [ToolFinished(step.call.id, _abandoned(step)) for step in turn.open_steps]
    return record(turn, iter([*results, finished]))


def record(turn: Turn, events: Iterator[Event]) -> Iterator[Event]:
    for event in events:
        turn.add(event)
        yield event


def _rounds(turn: Turn, earlier: Sequence[Turn], setup: Setup, stop: Stop) -> Iterator[Event]:
    yield from setup.prepare(stop)
    while True:
        yield from _answer_calls(turn, setup, stop)
        if turn.open_steps:
            return  # Paused: the user's decision carries the turn on.
        if ending := _reason_to_end(turn, setup):
            yield ending
            return
        stop.check()
        tools = setup.tools_for(turn.prompt, earlier, turn.rounds)
        if (offer := setup.offer(tools)) != turn.offered:
            yield offer
        request, round_begun = setup.request(turn, earlier, tools)
        yield round_begun
        yield from setup.model.reply(request, stop)


def _reason_to_end(turn: Turn, setup: Setup) -> Finished | None:
    if not turn.rounds:
        return None
    if not turn.rounds[-1].steps:
        return Finished("done")
    repeats = [r for r in turn.rounds if r.steps and all(_was_refused_as_repeat(step) for step in r.steps)]
    if len(repeats) >= _REPEATS_BEFORE_GIVING_UP:
        return Finished("stopped", t("agent.repeating", name=repeats[-1].steps[0].call.name), "repeating")
    if len(turn.rounds) >= setup.max_rounds:
        return Finished("stopped", t("agent.round_limit", rounds=setup.max_rounds), "rounds")
    return None


def _answer_calls(turn: Turn, setup: Setup, stop: Stop) -> Iterator[Event]:
    ready = []
    for step in turn.open_steps:
        call, tool = step.call, setup.tools.get(step.call.name)
        if result := _result_without_running(step, turn, setup):
            yield ToolFinished(call.id, result)
        elif tool and tool.function and (tool.read_only or step.decision or tool.trust_key in setup.trusted):
            ready.append(call)
        elif tool and not step.waiting:
            yield Waiting(call.id, "approval" if tool.function else "result")
    stop.check()
    for call in ready:
        yield ToolStarted(call.id, setup.tools[call.name].read_only)
    for call, result in run_together(ready, setup.tools, stop):
        yield ToolFinished(call.id, result)


def _result_without_running(step: Step, turn: Turn, setup: Setup) -> ToolResult | None:
    if step.decision and not step.decision.approved:
        return ToolResult.failure("denied", t("agent.denied"))
    if refused := refusal(step.call, setup.tools):
        return refused
    if not step.decision and _repeats_an_earlier_call(step, turn):
        return ToolResult.failure("repeated", t("agent.repeated"))
    tool, recorded = setup.tools[step.call.name], setup.recorded.get(step.call.signature)
    if recorded and not (tool.read_only and tool.function):  # A lookup runs again: its data may have changed.
        return replace(recorded, reused=True)
    if step.decision and tool.function is None:
        if step.decision.result is None:
            return ToolResult.failure("error", t("agent.no_function"))
        return ToolResult(success=True, data=step.decision.result)
    return None


def _repeats_an_earlier_call(step: Step, turn: Turn) -> bool:
    for before in reversed([before for round_ in turn.rounds[:-1] for before in round_.steps]):
        if before.call.signature == step.call.signature:
            return True
        if before.started and not before.started.read_only:
            return False  # Something has changed since, so asking again makes sense.
    return False


def _was_refused_as_repeat(step: Step) -> bool:
    return step.result is not None and step.result.cause == "repeated"


def _abandoned(step: Step) -> ToolResult:
    if step.started and not step.started.read_only:
        return ToolResult.failure("unknown", t("agent.outcome_unknown"))
    return ToolResult.failure("stopped", t("agent.cancelled"))
