"""Two runs of the same cases, case by case."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from toolkit.i18n import t
from toolkit.lab import statistics
from toolkit.lab.cases import Case
from toolkit.lab.results import Result


@dataclass(frozen=True)
class Pair:
    before: Result
    after: Result


@dataclass(frozen=True)
class Comparison:
    # The cases that both runs answered, and how many of them each got right.
    paired: int
    right_before: int
    fixed: list[Pair]
    broken: list[Pair]
    # Cases in both runs whose request failed in either.
    failed: int = 0

    @classmethod
    def of(cls, before: Iterable[Result], after: Iterable[Result]) -> "Comparison":
        """A case that is listed twice is no more evidence than one, so it counts once."""
        old, new = ({result.case.key: result for result in side} for side in (before, after))
        shared = [Pair(old[key], result) for key, result in new.items() if key in old]
        pairs = [pair for pair in shared if "error" not in (pair.before.outcome, pair.after.outcome)]
        return cls(
            paired=len(pairs),
            right_before=sum(pair.before.is_correct for pair in pairs),
            fixed=[pair for pair in pairs if pair.after.is_correct and not pair.before.is_correct],
            broken=[pair for pair in pairs if pair.before.is_correct and not pair.after.is_correct],
            failed=len(shared) - len(pairs),
        )

    @property
    def has_figures(self) -> bool:
        return statistics.has_figure(self.paired, self.failed)

    @property
    def gain(self) -> int:
        return len(self.fixed) - len(self.broken)

    @property
    def before(self) -> float:
        return self.right_before / max(1, self.paired)

    @property
    def after(self) -> float:
        return (self.right_before + self.gain) / max(1, self.paired)

    @property
    def p_value(self) -> float:
        return statistics.p_value(len(self.fixed), len(self.broken))

    @property
    def verdict(self) -> statistics.Verdict:
        return statistics.verdict(len(self.fixed), len(self.broken)) if self.has_figures else "unclear"


def size_warning(cases: Sequence[Case]) -> str:
    """What to say beforehand when no verdict but "unclear" is possible, or else nothing."""
    count = len({case.key for case in cases})
    fewest = statistics.FEWEST_CHANGES
    return t("lab.compare.too_small", count=count, fewest=fewest) if count < fewest else ""
