"""The messages, regrouped by what the user asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from toolkit.common.words import spaced
from toolkit.models.messages import AssistantMessage, Message, SystemMessage, ToolMessage, UserMessage
from toolkit.tools.origins import Sources
from toolkit.tools.tool import JsonObject, ToolCall, to_json

# The key of `Reply.state` that holds the turn's plan and goal.
PLAN_KEY = "guided_plan"
_ID_WORDS = {"id", "uuid", "sku", "reference", "ref", "number", "no"}


@dataclass(frozen=True)
class StepView:
    """A call and what came of it."""

    name: str
    arguments: JsonObject
    success: bool
    text: str
    data: Any = None
    is_denied: bool = False

    @property
    def excuse(self) -> str | None:
        """The reason that a result gives, if it opens with a false flag such as `"sent": false`."""
        values = list(self.data.values()) if isinstance(self.data, dict) else []
        sentences = [value for value in values if isinstance(value, str) and value.endswith((".", "。"))]
        return sentences[0] if sentences and values[0] is False else None

    def report(self, most_characters: int | None = None) -> str:
        line = f"{'Result' if self.success else 'Error'}: {clip(self.text, most_characters)}\n"
        return line.replace(": \n", ":\n")


@dataclass
class TurnView:
    """A question, and all that followed it."""

    question: str
    rounds: list[list[StepView]] = field(default_factory=list)
    answer: str = ""
    plan: list[str] = field(default_factory=list)
    goal: str | None = None

    @property
    def steps(self) -> list[StepView]:
        return [step for round_ in self.rounds for step in round_]

    @property
    def standing_steps(self) -> list[StepView]:
        """Without the failures that a later round has got past. The model would report those instead."""
        last = max(
            (n for n, steps in enumerate(self.rounds) if any(step.success for step in steps)), default=0
        )
        return [step for n, steps in enumerate(self.rounds) for step in steps if step.success or n >= last]

    @property
    def ends_in_question(self) -> bool:
        return self.answer.rstrip().endswith(("?", "？"))

    @property
    def succeeded(self) -> set[str]:
        return {step.name for step in self.steps if step.success}

    @property
    def denied(self) -> set[str]:
        """The tools whose calls the user turned down."""
        return {step.name for step in self.steps if step.is_denied}

    @property
    def pending(self) -> list[str]:
        """The tools that the plan has after the last step."""
        names = self.plan[::2]
        reached = max((names.index(step.name) for step in self.steps[-1:] if step.name in names), default=-1)
        called = self.succeeded | self.denied
        return [name for name in names[reached + 1 :] if name not in called]

    def has_made(self, call: ToolCall) -> bool:
        return any((step.name, step.arguments) == (call.name, call.arguments) for step in self.steps)


@dataclass(frozen=True)
class Conversation:
    system: str
    earlier: list[TurnView]
    current: TurnView

    @classmethod
    def of(cls, messages: Sequence[Message]) -> "Conversation":
        system = "\n".join(message.text for message in messages if isinstance(message, SystemMessage))
        turns: list[TurnView] = []
        for message in messages:
            if isinstance(message, UserMessage):
                turns.append(TurnView(message.text))
            elif isinstance(message, ToolMessage):
                turns[-1].rounds[-1].append(_step(message))
            elif isinstance(message, AssistantMessage):
                turn = turns[-1]
                turn.answer = message.text
                if message.calls:
                    # Another model may have made the calls.
                    first = turn.plan or [message.calls[0].name]
                    turn.plan, turn.goal = message.state.get(PLAN_KEY, (first, None))
                    turn.rounds.append([])
        *earlier, current = turns or [TurnView("")]
        return cls(system, earlier, current)

    @cached_property
    def sources(self) -> Sources:
        """All that a value may have come from."""
        history = [self.system]
        for turn in self.earlier:
            history += [turn.question, *(step.text for step in turn.steps if step.success), turn.answer]
        results = {str(n): step.text for n, step in enumerate(self.current.steps) if step.success}
        return Sources(self.current.question, history, results)

    def instructed(self, messages: list[JsonObject]) -> list[JsonObject]:
        return [{"role": "system", "content": self.system}, *messages] if self.system else messages


def is_id(parameter: str) -> bool:
    """By the last word of its name."""
    return spaced(parameter).lower().rpartition(" ")[2] in _ID_WORDS


def clip(text: str, characters: int | None) -> str:
    """A long text's start and end, which is where people put the point."""
    if characters is None or len(text) <= characters:
        return text
    return f"{text[: characters // 2]} … {text[-characters // 2 :]}"


def readable(value: Any) -> str:
    """Data as plain text, which a small model reads better than JSON, and in fewer tokens."""
    if isinstance(value, dict):
        return ", ".join(_member(key, item) for key, item in value.items())
    if isinstance(value, list) and len(value) > 1 and any(isinstance(item, dict | list) for item in value):
        return (
            "".join(f"\n{n}. {readable(item)}" for n, item in enumerate(value, 1))
            + f"\n({len(value)} in all)\n"
        )
    if isinstance(value, list) and value:
        return ", ".join(map(readable, value))
    return value if isinstance(value, str) else to_json(value)


def _member(key: str, value: Any) -> str:
    return f"{key} ({readable(value)})" if isinstance(value, dict) else f"{key}: {readable(value)}"


def _step(message: ToolMessage) -> StepView:
    call, result = message.call, message.result
    text = readable(result.data).rstrip() if result.success else result.text
    if result.is_cut:
        text = f"{text[: result.max_chars]}\n({result.cut_note})"
    return StepView(call.name, call.arguments, result.success, text, result.data, result.cause == "denied")
