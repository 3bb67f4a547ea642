"""Reports as lines for a terminal or a failed test."""

import unicodedata
from collections.abc import Iterator, Sequence

from toolkit.common.words import one_line
from toolkit.i18n import t
from toolkit.lab import grid, sentences
from toolkit.lab.reports import Report, entrants
from toolkit.lab.results import Result
from toolkit.lab.run import Run

_CASES_LISTED = 25


def text_report(reports: Sequence[Report]) -> str:
    parts = ["\n".join(_lines(report, is_in_grid=len(reports) > 1)) for report in reports]
    if len(reports) > 1 or reports[0].price:
        parts.append(
            _table([[t(f"lab.columns.{name}") for name in grid.COLUMNS], *grid.rows(entrants(reports))])
        )
    return "\n\n".join(parts)


def _lines(report: Report, *, is_in_grid: bool) -> Iterator[str]:
    run, summary = report.run, report.run.summary
    if is_in_grid:
        yield f"== {report.name} =="
    yield from _listed(run, run.failures)
    if summary.tools and summary.accuracy is not None:
        header = [t(f"lab.columns.{name}") for name in ("precision", "recall", "tool")]
        rows = [[sentences.percent(s.precision), sentences.percent(s.recall), s.name] for s in summary.tools]
        yield _table([header, *rows]) + "\n"
    yield from (sentences.provenance(run), sentences.accuracy(summary), *sentences.details(run))
    if report.baseline and report.comparison:
        yield f"\n{t('lab.report.against')}: {sentences.provenance(report.baseline)}"
        yield from (sentences.cache(report.baseline.summary.metrics), *report.breaking_changes)
        for kind, changes in (("fixed", report.comparison.fixed), ("broken", report.comparison.broken)):
            if changes:
                yield f"{t(f'lab.compare.{kind}')}:"
                yield from _listed(run, [change.after for change in changes])
        yield sentences.verdict(report.comparison)


def _listed(run: Run, results: Sequence[Result]) -> Iterator[str]:
    for result in results[:_CASES_LISTED]:
        yield f"{'✓' if result.is_correct else '✗'} {one_line(result.case.prompt)}"
        if not result.is_correct:
            yield f"    {one_line(sentences.mistake(result), 400)}"
            yield from (f"    {line}" for line in sentences.steps(run, result))
    if len(results) > _CASES_LISTED:
        yield t("lab.cli.more", count=len(results) - _CASES_LISTED)
    if results:
        yield ""


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    padded = (
        (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)) for row in rows
    )
    return "\n".join("  ".join(cells).rstrip() for cells in padded)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
