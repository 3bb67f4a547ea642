"""Measuring a job on a large input and on a tenth of it."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# What was measured, its limit, and the figure.
Row = tuple[str, str, str]
# By what was measured: its amount and unit.
Figures = dict[str, tuple[float, str]]
MOST_GROWTH = "12"


def fresh_home(folder: Path) -> None:
    os.environ["TOOLGLASS_HOME"] = tempfile.mkdtemp(dir=folder)


@contextmanager
def timed(figures: Figures, label: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    figures[label] = time.perf_counter() - started, "s"


def tenfold(folder: Path, large: int, unit: str, job: Callable[[int], Figures]) -> Iterator[Row]:
    def measured(size: int) -> Figures:
        fresh_home(folder)
        return job(size)

    before = measured(large // 10)
    for label, (amount, of) in measured(large).items():
        small = before[label][0]
        figure = f"{amount:.3g} {of} against {small:.3g} {of}: {amount / small:.1f}"
        yield f"{label}: {large:,} {unit} against {large // 10:,}", MOST_GROWTH, figure
