"""One question put to one toolset, with what the lesson expects of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from toolkit.agent.setup import DEFAULT_MAX_ROUNDS, Setup
from toolkit.agent.turn import Turn
from toolkit.i18n import entry, t
from toolkit.learn.checks import Check, has_number
from toolkit.learn.runs import Run
from toolkit.learn.tools import Inputs, lesson_tools
from toolkit.models.base import Model
from toolkit.models.choice import WORD_MATCH, ModelChoice
from toolkit.tools.tool import JsonObject, to_json
from toolkit.tools.toolset import Toolset
from toolkit.tools.words import estimate_tokens

_MAX_CALL_CHARS = 120
_MANY_TOOLS = 10


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["expected", "different", "incomplete"]
    text: str


@dataclass(frozen=True)
class Experiment:
    """Its words are at `lessons.<key>` in the translation files."""

    key: str
    tool_keys: tuple[str, ...]
    check: Check
    # Who chooses the call.
    player: Literal["model", "word-match", "student"] = "model"
    # Fields of the current `ModelChoice` to change.
    changes: Mapping[str, Any] = field(default_factory=dict)
    max_rounds: int = DEFAULT_MAX_ROUNDS
    right_answer: int | None = None
    is_stepped: bool = False

    @property
    def lesson(self) -> str:
        return self.key.partition(".")[0]

    @property
    def title(self) -> str:
        return t(f"lessons.{self.key}.title")

    @property
    def inputs(self) -> Inputs:
        """The fields of its form, as they start out."""
        return dict(entry(f"lessons.{self.key}").get("inputs", {}))

    @property
    def is_recorded(self) -> bool:
        """The rest are the student's to write."""
        return self.player != "student" and "own_weather" not in self.tool_keys

    def encoded(self, run: Run) -> JsonObject:
        return run.encoded(with_requests="protocol" in self.changes)

    def prompt(self, inputs: Inputs) -> str:
        return inputs["prompt"] if "prompt" in inputs else t(f"lessons.{self.key}.prompt")

    def tools(self, inputs: Inputs, timezone: str | None = None) -> Toolset:
        return lesson_tools(self.tool_keys, inputs, timezone)

    def choice(self, current: ModelChoice) -> ModelChoice:
        return ModelChoice(WORD_MATCH) if self.player == "word-match" else replace(current, **self.changes)

    def setup(self, model: Model, inputs: Inputs, timezone: str | None = None) -> Setup:
        # It says nothing of when to use a tool, so that the descriptions alone decide.
        return Setup(model, self.tools(inputs, timezone), t("lessons.system_prompt"), self.max_rounds)

    def verdict(self, run: Run) -> Verdict:
        if not run.is_complete:
            return Verdict("incomplete", t("learn.verdict.incomplete"))
        is_expected = run.turn.status != "failed" and self.check(run)
        outcome: Literal["expected", "different"] = "expected" if is_expected else "different"
        sentences = [
            t(f"learn.verdict.{outcome}", expected=t(f"lessons.{self.key}.expected")),
            *_facts(run.turn),
        ]
        if self.right_answer is not None:
            given = "right" if has_number(run.turn.answer, self.right_answer) else "wrong"
            sentences.append(t(f"learn.verdict.{given}", answer=self.right_answer))
        return Verdict(outcome, t("learn.verdict.between").join(sentences))


def _facts(turn: Turn) -> list[str]:
    calls = [
        f"{step.call.name}({', '.join(map(to_json, step.call.arguments.values()))[:_MAX_CALL_CHARS]})"
        for step in turn.steps
    ]
    facts = [t("learn.verdict.calls", calls=", ".join(calls)) if calls else t("learn.verdict.no_calls")]
    if (offered := turn.offered) and offered.tools_available > _MANY_TOOLS:
        tokens = estimate_tokens(to_json(offered.definitions))
        counts = {"count": len(offered.definitions), "total": offered.tools_available, "tokens": tokens}
        facts.append(t("learn.verdict.offered", **counts))
    return facts
