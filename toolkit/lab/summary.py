"""The figures of a run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from toolkit.lab.cases import expectation
from toolkit.lab.results import Choice, Metrics, Outcome, Result
from toolkit.lab.statistics import has_figure, interval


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
    copies: int = 0

    @classmethod
    def of(cls, results: Iterable[Result]) -> "Summary":
        """A case that is listed twice is no more evidence than one, so it counts once."""
        listed = list(results)
        by_case = {result.case.key: result for result in listed}
        return cls(list(by_case.values()), len(listed) - len(by_case))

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
        """Failed requests say nothing about the model's choices, so they are left out."""
        return self.correct / self.answered if has_figure(self.answered, self.errors) else None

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

    @property
    def always_correct(self) -> int:
        """Cases that were right in every repeat."""
        return sum(
            result.is_correct and result.right_attempts >= result.metrics.attempts for result in self.results
        )

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics.total(result.metrics for result in self.results if result.outcome != "error")

    @cached_property
    def choices(self) -> list[tuple[Choice, Result]]:
        """Each point at which the model had the right tool to choose."""
        counted = (r for r in self.results if r.outcome not in ("error", "lost", "not_offered"))
        return [(choice, result) for result in counted for choice in result.choices]

    @cached_property
    def tools(self) -> list[ToolScore]:
        expected = Counter(name for choice, _ in self.choices for name in set(choice.aim))
        called = Counter(name for choice, _ in self.choices for name in set(choice.routed))
        right = Counter(name for choice, _ in self.choices for name in set(choice.aim) & set(choice.routed))
        return [ToolScore(n, expected[n], called[n], right[n]) for n in sorted(expected | called)]

    @cached_property
    def confusion(self) -> dict[tuple[str, str], list[Result]]:
        """The cases in each cell, by what was expected and what was called. A task has one for each step."""
        cells = defaultdict(list)
        for choice, result in self.choices:
            cells[expectation([sorted(choice.aim)]), expectation([sorted(choice.routed)])].append(result)
        return dict(cells)
