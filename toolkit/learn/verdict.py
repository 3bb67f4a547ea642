"""Whether a trial shows what its experiment expects, in its calls and in its answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from toolkit.agent.turn import Turn
from toolkit.common.words import estimate_tokens
from toolkit.i18n import LANGUAGES, speaking, t
from toolkit.learn.checks import finds, has_number
from toolkit.learn.experiment import Experiment
from toolkit.learn.trials import Trial
from toolkit.tools.tool import to_json

Kind = Literal["expected", "expected_failure", "wrong_answer", "different", "incomplete", "outdated"]

_MAX_CALL_CHARS = 120
_MANY_TOOLS = 10


@dataclass(frozen=True)
class TrialVerdict:
    kind: Kind
    text: str

    @property
    def is_met(self) -> bool:
        return self.kind in ("expected", "expected_failure")


def judge(experiment: Experiment, trial: Trial) -> TrialVerdict:
    kind = _kind(experiment, trial)
    sentences = [t(f"learn.verdict.{kind}", expected=t(f"lessons.{experiment.key}.expected"))]
    if kind not in ("incomplete", "outdated"):
        sentences += [*_on_calls(trial.turn), *_on_answer(experiment, trial)]
    return TrialVerdict(kind, t("learn.verdict.between").join(sentences))


def _kind(experiment: Experiment, trial: Trial) -> Kind:
    if not trial.is_complete:
        return "incomplete"
    if not _asks_the_question(experiment, trial):
        return "outdated"
    if trial.turn.status == "failed" or not experiment.check(trial):
        return "different"
    is_right = _has_right_answer(experiment, trial)
    if experiment.shows_failure:
        return "different" if experiment.right_answer and is_right else "expected_failure"
    is_sound = trial.turn.status == "done" and not finds("unsupported")(trial)
    return "expected" if is_right and is_sound else "wrong_answer"


def _asks_the_question(experiment: Experiment, trial: Trial) -> bool:
    """A saved trial may be in the other language, or from before its lesson was changed."""
    for language in LANGUAGES:
        with speaking(language):
            if "prompt" in experiment.inputs or trial.turn.prompt == experiment.prompt({}):
                return True
    return False


def _has_right_answer(experiment: Experiment, trial: Trial) -> bool:
    return all(has_number(trial.turn.answer, value) for value in experiment.right_answer)


def _on_calls(turn: Turn) -> Iterator[str]:
    calls = [
        f"{step.call.name}({', '.join(map(to_json, step.call.arguments.values()))[:_MAX_CALL_CHARS]})"
        for step in turn.steps
    ]
    yield t("learn.verdict.calls", calls=", ".join(calls)) if calls else t("learn.verdict.no_calls")
    if (offered := turn.offered) and offered.tools_available > _MANY_TOOLS:
        tokens = estimate_tokens(to_json(offered.definitions))
        yield t("learn.verdict.offered", count=len(offered.definitions), tokens=tokens)


def _on_answer(experiment: Experiment, trial: Trial) -> Iterator[str]:
    if experiment.right_answer:
        given = "right" if _has_right_answer(experiment, trial) else "wrong"
        numbers = t("learn.verdict.and").join(map(str, experiment.right_answer))
        yield t(f"learn.verdict.{given}", answer=numbers)
    if finds("unsupported")(trial):
        yield t("learn.verdict.unsupported")
