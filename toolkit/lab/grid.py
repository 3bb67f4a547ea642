"""Several runs of one suite, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.comparison import Comparison
from toolkit.lab.run import Run

# Keys of `lab.columns`.
COLUMNS = ("model", "toolset", "accuracy", "interval", "verdict", "tokens", "seconds", "cost", "cached")


class Price(NamedTuple):
    """Of a million tokens, in any one currency."""

    input: float
    output: float

    def of(self, run: Run) -> float:
        """What the run costs when nothing is cached."""
        metrics = run.summary.metrics
        return (metrics.input_tokens * self.input + metrics.output_tokens * self.output) / 1e6


class Entrant(NamedTuple):
    run: Run
    toolset: str
    price: Price | None = None


def rows(entrants: Sequence[Entrant]) -> list[list[str]]:
    """One for each run, under `COLUMNS`. Verdicts are against the first."""
    return [_row(entrant, entrants[0].run) for entrant in entrants]


def _row(entrant: Entrant, first: Run) -> list[str]:
    run, summary, metrics = entrant.run, entrant.run.summary, entrant.run.summary.metrics
    comparison = Comparison.of(first.results, run.results)
    verdict = (
        f"{t(f'lab.verdicts.{comparison.verdict}')} (+{len(comparison.fixed)} −{len(comparison.broken)})"
    )
    return [
        f"{run.model} ({run.protocol})",
        entrant.toolset,
        sentences.percent(summary.accuracy) + sentences.left_out(summary.errors),
        "–" if summary.accuracy is None else "–".join(map(sentences.percent, summary.interval)),
        verdict if run is not first and comparison.has_figures else "–",
        sentences.tokens(metrics),
        f"{metrics.seconds / max(1, metrics.attempts):.2f}",
        f"{'≈' * bool(metrics.uncounted)}{entrant.price.of(run):.4f}" if entrant.price else "–",
        f"{metrics.cached}/{metrics.rounds}"
        + (f" ({sentences.age(metrics.oldest)})" if metrics.oldest else ""),
    ]
