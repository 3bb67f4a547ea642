"""One case, once, through the real agent loop. The tools have no functions, so nothing can run."""

from collections.abc import Iterator
from dataclasses import replace

from toolkit.agent.events import Asked, Event, Offered, ToolFinished, ToolStarted, Waiting
from toolkit.agent.loop import advance
from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.common.stop import Stop
from toolkit.common.words import estimate_tokens
from toolkit.i18n import t
from toolkit.lab.canned import canned_result
from toolkit.lab.cases import Case
from toolkit.lab.messages import turns_of
from toolkit.lab.results import Metrics, Result
from toolkit.lab.runner import Detail, Estimate, Sampler
from toolkit.lab.scoring import score
from toolkit.models.base import Request
from toolkit.models.events import ModelEvent, Reply, Timed, Usage
from toolkit.models.wrapper import WrapperModel
from toolkit.tools.tool import Tool, ToolResult, to_json
from toolkit.tools.toolset import Toolset


class _SampledModel(WrapperModel):
    """Replies through a sampler, and counts what that takes."""

    def __init__(self, sampler: Sampler, detail: Detail, repeat: int) -> None:
        super().__init__(sampler.model)
        self._sampler, self._detail, self._repeat = sampler, detail, repeat
        self.spent = [Metrics(attempts=1)]

    def tool_tokens(self, tool: Tool) -> int:
        return self._sampler.tool_tokens(tool)

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        sample = self._sampler.sample(request, self._detail, self._repeat)
        reply = sample.reply
        usage = reply.usage or Usage(
            Estimate.of(request, self).tokens,
            estimate_tokens(
                reply.text + "".join(call.name + to_json(call.arguments) for call in reply.calls)
            ),
        )
        self.spent.append(
            replace(
                self._sampler.metrics(sample),
                input_tokens=usage.prompt_tokens,
                output_tokens=usage.completion_tokens,
                uncounted=int(reply.usage is None),
            )
        )
        if sample.scores:
            yield sample.scores
        yield reply


def without_functions(tools: Toolset) -> Toolset:
    return Toolset(replace(tool, function=None) for tool in tools)


def setup_for(case: Case, setup: Setup) -> Setup:
    """With the case's own system prompt and tools, and rounds to spare beyond those that it expects."""
    return replace(
        setup,
        system_prompt=case.system or setup.system_prompt,
        tools=Toolset(Tool(**definition) for definition in case.tools) if case.tools else setup.tools,
        max_rounds=setup.max_rounds + case.most_calls,
    )


def attempt(case: Case, setup: Setup, sampler: Sampler, repeat: int = 0) -> Result:
    """It ends as soon as the outcome is known. `setup` is the case's own, without functions."""
    detail = Detail.FIRST_NAME if case.is_choice else Detail.TEXT if case.answer else Detail.CALLS
    model = _SampledModel(sampler, detail, repeat)
    turn, unanswered = Turn([Asked(case.prompt)]), list[str]()
    result = _play(case, turn, replace(setup, model=model), sampler.runner.stop, unanswered)
    result = replace(result, metrics=Metrics.total([*model.spent, result.metrics]))
    if result.outcome == "error" or (result.is_correct and not case.is_task):
        return result
    no_result = next((name for name in unanswered if name in case.names), "")
    offered = dict.fromkeys(each["name"] for round_ in turn.rounds for each in round_.offered.definitions)
    return replace(
        result,
        mistake=result.mistake and replace(result.mistake, no_result=no_result),
        events=tuple(
            _untimed(event) for event in turn.events if not isinstance(event, Asked | Offered | Waiting)
        ),
        shortlist=tuple(offered) if len(offered) < len(setup.tools) else (),
    )


def _play(case: Case, turn: Turn, setup: Setup, stop: Stop, unanswered: list[str]) -> Result:
    earlier = turns_of(case.history)
    while True:
        for event in advance(turn, earlier, setup, stop):
            if isinstance(event, Reply) and (result := score(case, turn, setup.tools)):
                return result
        stop.check()
        if turn.status == "failed":
            return Result(case, "error", error=turn.error or "")
        if turn.finished and (result := score(case, turn, setup.tools)):
            return result
        # The turn has paused for the results of its calls.
        for step in turn.open_steps:
            call, tool = step.call, setup.tools[step.call.name]
            returned = canned_result(case.results, call, [each.call for each in turn.steps if each.started])
            if returned is None:
                unanswered.append(call.name)
                returned = ToolResult.failure("error", t("lab.run.no_result", name=call.name))
            turn.add(ToolStarted(call.id, tool.read_only))
            turn.add(ToolFinished(call.id, replace(returned, max_chars=tool.max_result_chars)))


def _untimed(event: Event) -> Event:
    """A cached reply is older than its turn, so the times would mislead."""
    return replace(event, at=None) if isinstance(event, Timed) else event
