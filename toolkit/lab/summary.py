"""The figures of a run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from toolkit.lab.cases import expectation
from toolkit.lab.scoring import Outcome, Result
from toolkit.lab.statistics import interval


@dataclass(frozen=True)
class ToolScore:
    name: str
    expected: int
    called: int
    right: int

    @property
    def precision(self) -> float | None:
        return self.right / self.called if self.called else None

    @property
    def recall(self) -> float | None:
        return self.right / self.expected if self.expected else None


@dataclass(frozen=True)
class Summary:
    results: Sequence[Result]

    @cached_property
    def counts(self) -> Counter[Outcome]:
        return Counter(result.outcome for result in self.results)

    @property
    def correct(self) -> int:
        return self.counts["correct"]

    @property
    def errors(self) -> int:
        return self.counts["error"]

    @property
    def answered(self) -> int:
        return len(self.results) - self.errors

    @property
    def accuracy(self) -> float | None:
        """Failed requests say nothing about routing, so they are left out."""
        return self.correct / self.answered if self.answered else None

    @property
    def interval(self) -> tuple[float, float]:
        return interval(self.correct, self.answered)

    @property
    def unsteady(self) -> int:
        return sum(result.unsteady for result in self.results)

    @property
    def arguments_checked(self) -> int:
        """Cases that give arguments and reached the right tool."""
        return sum(bool(r.arguments) and r.outcome in ("correct", "wrong_arguments") for r in self.results)

    @cached_property
    def choices(self) -> list[Result]:
        """The results in which the model had the right tool to choose, and chose something."""
        return [result for result in self.results if result.outcome not in ("error", "lost")]

    @cached_property
    def tools(self) -> list[ToolScore]:
        expected = Counter(name for result in self.choices for name in set(result.aim))
        called = Counter(name for result in self.choices for name in set(result.routed))
        right = Counter(name for result in self.choices for name in set(result.aim) & set(result.routed))
        return [ToolScore(n, expected[n], called[n], right[n]) for n in sorted(expected | called)]

    @cached_property
    def confusion(self) -> dict[tuple[str, str], list[Result]]:
        """The cases in each cell, by what was expected and what was called."""
        cells = defaultdict(list)
        for result in self.choices:
            is_right_tool = result.outcome in ("correct", "wrong_arguments")
            routed = result.aim if is_right_tool else result.routed
            cells[expectation([sorted(result.aim)]), expectation([sorted(routed)])].append(result)
        return dict(cells)
