"""One question put to one toolset, with what the lesson expects of it."""

from dataclasses import dataclass, replace
from typing import Literal

from toolkit.agent.setup import DEFAULT_MAX_ROUNDS, Setup
from toolkit.i18n import entry, t
from toolkit.learn.checks import Condition
from toolkit.learn.tools import Inputs, lesson_tools
from toolkit.learn.trials import Trial
from toolkit.models.base import Model
from toolkit.models.choice import WORD_MATCH, ModelChoice
from toolkit.tools.tool import JsonObject
from toolkit.tools.toolset import Toolset


@dataclass(frozen=True)
class Experiment:
    """Its words are at `lessons.<key>` in the translation files."""

    key: str
    tool_keys: tuple[str, ...]
    check: Condition
    # The numbers that a right answer holds.
    right_answer: tuple[float, ...] = ()
    # Its point is that something goes wrong, so a right answer is not what it expects.
    shows_failure: bool = False
    # Who chooses the call.
    player: Literal["model", "word-match", "student"] = "model"
    # In place of the current model's.
    protocol: str | None = None
    max_rounds: int = DEFAULT_MAX_ROUNDS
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

    def encoded(self, trial: Trial) -> JsonObject:
        return trial.encoded(with_requests=self.lesson == "protocols")

    def prompt(self, inputs: Inputs) -> str:
        return inputs["prompt"] if "prompt" in inputs else t(f"lessons.{self.key}.prompt")

    def tools(self, inputs: Inputs, timezone: str | None = None) -> Toolset:
        return lesson_tools(self.tool_keys, inputs, timezone)

    def choice(self, current: ModelChoice) -> ModelChoice:
        if self.player == "word-match":
            return ModelChoice(WORD_MATCH)
        # Calibration would partly make up for the bad descriptions that this lesson is about.
        calibrate = current.calibrate and self.lesson != "descriptions"
        return replace(current, protocol=self.protocol or current.protocol, calibrate=calibrate)

    def setup(self, model: Model, inputs: Inputs, timezone: str | None = None) -> Setup:
        # It says nothing of when to use a tool, so that the descriptions alone decide.
        return Setup(model, self.tools(inputs, timezone), t("lessons.system_prompt"), self.max_rounds)
