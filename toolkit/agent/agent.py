"""`Agent`: the loop, for Python programs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any

from toolkit.agent.events import Asked, Decision, Event, Finished
from toolkit.agent.loop import advance, end, record
from toolkit.agent.setup import DEFAULT_MAX_ROUNDS, Setup, default_system_prompt
from toolkit.agent.turn import Turn
from toolkit.common.stop import Stop
from toolkit.i18n import InputError, t
from toolkit.models.base import Model
from toolkit.models.choice import ModelChoice
from toolkit.tools.execute import execute
from toolkit.tools.tool import Tool, ToolCall, ToolResult
from toolkit.tools.toolset import Toolset

MAX_PROMPT_CHARS = 200_000


def checked_prompt(prompt: str) -> str:
    if not prompt.strip():
        raise InputError(t("agent.empty_prompt"))
    if len(prompt) > MAX_PROMPT_CHARS:
        raise InputError(t("agent.long_prompt", length=len(prompt), limit=MAX_PROMPT_CHARS))
    return prompt


class Agent:
    """One conversation with one model and one set of tools.

    Args:
        tools: Tools, or plain functions. The default is the built-in tools.
        files: Tables and text files for `query_data` and `read_file`, which join the tools if need be.
        model: A model's name, as for `--model`. The default follows the environment and `.env`.
        approve: Decides on each call that has side effects. Without it, such a call pauses the turn.
    """

    def __init__(
        self,
        tools: Iterable[Tool | Callable[..., Any]] | None = None,
        *,
        files: Iterable[str | PurePath] | str | PurePath = (),
        model: str | Model | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        protocol: str | None = None,
        system_prompt: str | None = None,
        max_rounds: int = DEFAULT_MAX_ROUNDS,
        approve: Callable[[ToolCall], bool | Decision] | None = None,
    ) -> None:
        toolset = _toolset(tools)
        if files:
            from toolkit.tools.builtin import with_files

            toolset = with_files(toolset, [files] if isinstance(files, str | PurePath) else files)
        if not isinstance(model, Model):
            model = ModelChoice.resolve(model, base_url, protocol=protocol).open(api_key)
        instructions = default_system_prompt() if system_prompt is None else system_prompt
        self.setup = Setup(model, toolset, instructions, max_rounds)
        self.approve = approve
        self.turns: list[Turn] = []

    def ask(self, prompt: str, stop: Stop | None = None) -> Turn:
        """Run a turn until it ends or pauses."""
        for _ in self.run(prompt, stop):
            pass
        return self.turns[-1]

    def run(self, prompt: str, stop: Stop | None = None) -> Iterator[Event]:
        """Run a turn and yield its events as they happen. A turn that is still open is stopped first."""
        asked = Asked(checked_prompt(prompt))
        if self.turns and not self.turns[-1].finished:
            list(end(self.turns[-1], Finished("stopped", t("agent.stopped"), "user")))
        self.turns.append(Turn([asked]))
        yield asked
        yield from self._carry_on([], stop or Stop())

    def resume(self, *decisions: Decision, stop: Stop | None = None) -> Turn:
        """Answer waiting calls of the paused turn, and run it until it ends or pauses again."""
        waiting = {step.call.id for step in self.turns[-1].open_steps} if self.turns else set()
        if not waiting or any(decision.call_id not in waiting for decision in decisions):
            raise InputError(t("agent.not_waiting"))
        for _ in self._carry_on(list(decisions), stop or Stop()):
            pass
        return self.turns[-1]

    def request_tool(self, prompt: str) -> ToolCall | None:
        """The first call that the model asks for, or None. Nothing runs, and the history is unchanged."""
        finished = [turn for turn in self.turns if turn.finished]
        route = self.setup.model.route(self.setup.first_request(checked_prompt(prompt), finished), Stop())
        return route.calls[0] if route.calls else None

    def execute_tool_call(self, call: ToolCall | None) -> ToolResult:
        """Check a call and run it. Calling this is the approval, unless `approve` was given."""
        if call is None:
            return ToolResult.failure("unknown_tool", t("agent.nothing_requested"))
        tool = self.setup.tools.get(call.name)
        if self.approve and tool and not tool.read_only:
            decision = _decide(self.approve, call)
            if not decision.approved:
                return ToolResult.failure("denied", t("agent.denied"))
            if decision.arguments is not None:
                call = ToolCall(call.name, decision.arguments, call.id)
        return execute(call, self.setup.tools)

    def _carry_on(self, decisions: list[Decision], stop: Stop) -> Iterator[Event]:
        *earlier, turn = self.turns
        while True:
            yield from record(turn, iter(decisions))
            yield from advance(turn, earlier, self.setup, stop)
            if turn.finished or self.approve is None:
                return
            decisions = [_decide(self.approve, step.call) for step in turn.open_steps]


def _decide(approve: Callable[[ToolCall], bool | Decision], call: ToolCall) -> Decision:
    answer = approve(call)
    return answer if isinstance(answer, Decision) else Decision(call.id, bool(answer))


def _toolset(tools: Iterable[Tool | Callable[..., Any]] | None) -> Toolset:
    if tools is None:
        from toolkit.tools.builtin import builtin_tools

        return builtin_tools()
    from toolkit.tools.decorator import tool

    return Toolset(each if isinstance(each, Tool) else tool(each) for each in tools)
