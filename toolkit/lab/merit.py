"""What a candidate did on the training cases, and which tools had a hand in it."""

import re
from collections import defaultdict
from dataclasses import dataclass

from toolkit.lab.results import Result
from toolkit.lab.run import Run
from toolkit.tools.tool import to_json

# Getting a prompt right once a description quotes it says little about any other prompt.
_QUOTED_WEIGHT = 0.4
_QUOTE_CHARACTERS = 40
# In cases. Less than this is not worth a longer description, nor another try.
_NEGLIGIBLE = 0.3


@dataclass(frozen=True)
class Merit:
    """Counted in cases. Where the model gives scores, becoming surer counts too: it shows sooner."""

    total: float
    by_tool: dict[str, float]

    @classmethod
    def of(cls, before: Run, after: Run) -> "Merit":
        old, new = (to_json(run.definitions) for run in (before, after))
        total, by_tool = 0.0, defaultdict[str, float](float)
        for then, now in zip(before.summary.results, after.summary.results, strict=True):
            if "error" in (then.outcome, now.outcome):
                continue
            change = _worth(now) - _worth(then)
            if _is_quoted(now, new if change > 0 else old):
                change *= _QUOTED_WEIGHT
            total += change
            for name in {*then.choice.aim, *now.choice.aim, *then.choice.routed, *now.choice.routed}:
                by_tool[name] += change
        return cls(total, by_tool)

    @property
    def is_gain(self) -> bool:
        return self.total > _NEGLIGIBLE

    @property
    def harmful(self) -> set[str]:
        return {name for name, change in self.by_tool.items() if change < -_NEGLIGIBLE}


def mistakes(run: Run) -> list[Result]:
    return [result for result in run.failures if result.outcome != "error"]


def misroutes(run: Run) -> list[Result]:
    return [result for result in mistakes(run) if result.choice.aim != result.choice.routed]


def wrong_parameters(run: Run) -> dict[str, dict[str, list[Result]]]:
    """The cases in which each parameter was wrong or refused, by tool."""
    found: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    schemas = {each["name"]: each["parameters"].get("properties") or {} for each in run.definitions}
    for result in mistakes(run):
        if result.outcome == "wrong_arguments" and (mistake := result.mistake):
            tool = run.turn(result).rounds[mistake.round].steps[mistake.position or 0].call.name
            for name in schemas.get(tool, ()):
                if name in mistake.unmet or name in re.findall(r"[\w-]+", mistake.refusal):
                    found[tool][name].append(result)
    return found


def _worth(result: Result) -> float:
    """Half is for being right, and half for how near it came."""
    nearness = sum(aim == routed for aim, routed in result.choices) / max(1, len(result.case.stages))
    return (result.is_correct + (min(nearness, 1) if result.probability is None else result.probability)) / 2


def _is_quoted(result: Result, descriptions: str) -> bool:
    prompt = " ".join(result.case.prompt.split()).rstrip(".?!。？！")
    starts = range(0, max(1, len(prompt) - _QUOTE_CHARACTERS + 1), _QUOTE_CHARACTERS // 4)
    return any(prompt[start : start + _QUOTE_CHARACTERS] in descriptions for start in starts)
