"""What a candidate did on the training cases, and which tools had a hand in it."""

from collections import defaultdict
from dataclasses import dataclass

from toolkit.lab.scoring import Result
from toolkit.lab.suite import Run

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
        old, new = (" ".join(each["description"] for each in run.definitions) for run in (before, after))
        total, by_tool = 0.0, defaultdict[str, float](float)
        for then, now in zip(before.results, after.results, strict=True):
            if "error" in (then.outcome, now.outcome):
                continue
            change = _worth(now) - _worth(then)
            if _is_quoted(now, new if change > 0 else old):
                change *= _QUOTED_WEIGHT
            total += change
            for name in {*now.aim, *then.routed, *now.routed}:
                by_tool[name] += change
        return cls(total, by_tool)

    @property
    def is_gain(self) -> bool:
        return self.total > _NEGLIGIBLE

    @property
    def harmful(self) -> set[str]:
        return {name for name, change in self.by_tool.items() if change < -_NEGLIGIBLE}


def misroutes(run: Run) -> list[Result]:
    return [result for result in run.results if result.outcome not in ("correct", "error", "wrong_arguments")]


def _worth(result: Result) -> float:
    is_routed_right = result.outcome in ("correct", "wrong_arguments")
    return (is_routed_right + (is_routed_right if result.probability is None else result.probability)) / 2


def _is_quoted(result: Result, descriptions: str) -> bool:
    prompt = " ".join(result.case.prompt.split()).rstrip(".?!。？！")
    starts = range(0, max(1, len(prompt) - _QUOTE_CHARACTERS + 1), _QUOTE_CHARACTERS // 4)
    return any(prompt[start : start + _QUOTE_CHARACTERS] in descriptions for start in starts)
