"""Rows of totals and averages, which SUM and COUNT would take for data. Label and arithmetic both count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from toolkit.tools.tables.parallel import for_each
from toolkit.tools.tables.table import Findings

Numbers = NDArray[np.float64]

# Nobody has these for a name, as a company may have "Total" and a person "Sum".
_SURE_WORDS = r"grand total|sub[- ]?totals?|合 *计|总 *计|小 *计|合計|總計|小計"
_SUM_WORDS = rf"{_SURE_WORDS}|totals?|sum|overall|汇总|总额|总和|总数|共计|总共|累计"
_MEAN_WORDS = r"averages?|avg\.?|mean|平均[值分数]?|均值"
_WORDS = f"{_SUM_WORDS}|{_MEAN_WORDS}"
# Apart, since a pattern that is tied to one end reads only that end.
_STARTS_AS_LABEL, _ENDS_AS_LABEL = rf"(?i)^(?:{_WORDS})(?:[^a-z]|$)", rf"(?i)[^a-z](?:{_WORDS})[:：]?$"
# Max is a name too, so by itself only the first kind is sure.
_STATISTIC = re.compile(
    r"(median|m(ax|in)imum|std\.? ?dev\.?|最[高低大小][分值]?|中位数|标准差)[:：]?", re.IGNORECASE
)
_SUMMARY = re.compile(rf"{_STATISTIC.pattern}|({_WORDS}|max|min|count|highest|lowest)[:：]?", re.IGNORECASE)
_SURE = re.compile(rf"({_SURE_WORDS})[:：]?", re.IGNORECASE)
_BARE = re.compile(rf"({_WORDS})[:：]?", re.IGNORECASE)
_ENDING = re.compile(rf"({_WORDS})[:：]?$", re.IGNORECASE)
_MEAN = re.compile(_MEAN_WORDS, re.IGNORECASE)
_MAX_UNLABELLED = 10_000
_STARTS_TRIED = 50
_MAX_SUMMARY_ROWS = 10
# With this many significant digits in agreement, a sum is no coincidence.
_TELLING_DIGITS = 4
# How far a stale total may be from the sum: a tenth for each row after the first, and at most half.
_DRIFT_A_ROW, _MAX_DRIFT = 0.1, 0.5


@dataclass(frozen=True)
class _Candidate:
    label: str
    # Whether it leaves a text column blank that nearly all rows fill.
    has_blank: bool
    # Whether it has text beside its label, as a name or a remark.
    has_text: bool

    @property
    def is_sure(self) -> bool:
        return bool(_SURE.fullmatch(self.label) or (self.has_blank and _BARE.fullmatch(self.label)))


def is_total_label(cells: list[str]) -> bool:
    return bool(_BARE.fullmatch(next(filter(None, cells))))


def find_totals(cells: pd.DataFrame, numbers: pd.DataFrame, texts: list[str]) -> Findings:
    """`numbers` has the columns of figures, and `texts` names the columns that may hold a label."""
    if len(cells) < 2:
        return {}
    candidates = _candidates(cells, texts)
    values, found = numbers.to_numpy(float, na_value=np.nan), dict[int, bool]()
    # In a column that numbers the rows, 1 + 2 = 3 means nothing.
    values = values[:, (np.diff(values[:_STARTS_TRIED], axis=0) != 1).any(axis=0)]
    groups = cells[texts[0]] if texts else pd.Series("", cells.index, dtype="str")
    # A total stands below its rows, or else above them.
    for step in (1, -1):
        kept = np.delete(np.arange(len(cells)), [at for at, is_total in found.items() if is_total])[::step]
        places = np.flatnonzero(np.isin(kept, list(candidates), kind="table")).tolist()
        rows = {place: candidates[kept[place]] for place in places}
        for place, is_total in _scan(values[kept], rows, groups, kept):
            found[int(kept[place])] = is_total
    labels = pd.Series([each.label for each in candidates.values()]).value_counts()
    for at, each in candidates.items():
        is_lone = (
            each.label and labels[each.label] == 1 and (at == len(cells) - 1 or _ENDING.search(each.label))
        )
        if each.is_sure or (is_lone and at not in found):
            found[at] = each.is_sure
    found |= dict.fromkeys(_summary(cells[texts]), True)
    return {
        cells.index[at]: ("total", False) if is_total else ("like_total", True)
        for at, is_total in found.items()
    }


def _summary(texts: pd.DataFrame) -> range:
    """The positions of closing rows such as Total, Average and Max, where they cannot all be names."""
    closing = ("".join(row) for row in texts.iloc[2:].tail(_MAX_SUMMARY_ROWS).to_numpy()[::-1])
    labels = list(takewhile(_SUMMARY.fullmatch, closing))
    is_summary = len(set(labels)) == len(labels) > 1 or any(map(_STATISTIC.fullmatch, labels))
    return range(len(texts) - len(labels) * is_summary, len(texts))


def _candidates(cells: pd.DataFrame, texts: list[str]) -> dict[int, _Candidate]:
    """By position: the first and last row, and those with a label or a blank."""
    labels, blanks = {0: "", len(cells) - 1: ""}, set[int]()
    for name, labelled in for_each(texts, lambda name: _labelled(cells[name])).items():
        column = cells[name]
        labels.update(zip(labelled.tolist(), column.iloc[labelled], strict=True))
        is_blank = (column == "").to_numpy(copy=True)
        empty = np.flatnonzero(is_blank)
        is_blank[list(labels)] = False
        if len(empty) < _MAX_UNLABELLED and 3 * is_blank.sum() < len(cells) and 2 * len(empty) <= len(cells):
            blanks.update(empty.tolist())
    places = sorted({*labels, *blanks})
    filled = (cells[texts].iloc[places] != "").sum(axis=1)
    return {
        at: _Candidate(labels.get(at, ""), at in blanks, count > bool(labels.get(at)))
        for at, count in zip(places, filled, strict=True)
    }


def _labelled(column: "pd.Series[str]") -> NDArray[np.intp]:
    return np.flatnonzero(column.str.contains(_STARTS_AS_LABEL) | column.str.contains(_ENDS_AS_LABEL))


def _scan(
    values: Numbers, candidates: dict[int, _Candidate], groups: "pd.Series[str]", order: NDArray[np.intp]
) -> Iterator[tuple[int, bool]]:
    """Each row that adds up the rows before it, and whether that settles that it is a total."""
    width = values.shape[1]
    # The running sum of each column, then how many figures it has had, then how many rows there were.
    running, counted_to = np.zeros(2 * width + 1), 0
    starts = [running]
    for at, row in candidates.items():
        run = values[counted_to:at]
        running, counted_to = running + _tally(run), at
        tried = [starts[0], *starts[1:][-_STARTS_TRIED:]]
        if row.label and 0 < len(run) < _MAX_UNLABELLED:
            # The rows of one group, where the group before it had no total.
            names = groups.iloc[order[at - len(run) : at]].to_numpy()
            if row.has_blank or names[-1] in row.label:
                tried.append(running - _tally(run[np.argmax(names == names[-1]) :]))
        runs = running - np.array(tried)
        verdicts = list(_verdicts(row, values[at], runs))
        # Between other rows, "Total" or "Total Wine" may be near their sum and still be a company.
        is_closing = at == len(values) - 1 or (at + 1 in candidates and bool(candidates[at + 1].label))
        is_of_group = _ENDING.search(row.label, 1) and not _BARE.fullmatch(row.label)
        if row.label and (is_closing or is_of_group) and _is_stale(row, values[at], runs, run):
            verdicts.append(True)
        # After a subtotal, the sum of all rows needs no label: it may be "Amount due".
        if at == len(values) - 1 and len(starts) > 1 and list(_verdicts(row, values[at], runs[:1])):
            verdicts.append(True)
        if verdicts:
            yield at, any(verdicts)
        if any(verdicts) or row.is_sure:
            counted_to = at + 1
            starts.append(running)


def _tally(values: Numbers) -> Numbers:
    return np.concatenate([np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0), [len(values)]])


def _verdicts(row: _Candidate, own: Numbers, runs: Numbers) -> Iterator[bool]:
    """For each run of rows whose figures give this row's: whether that settles it."""
    sums, counts = np.split(runs[:, :-1], 2, axis=1)
    is_figure = np.nan_to_num(own) != 0
    rounding = np.array([0.5 * 10.0 ** -len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value in own])
    if _MEAN.search(row.label):
        if row.has_text and not row.has_blank:  # "Average" is then a rating.
            return
        errors, allowed = sums / np.maximum(counts, 1) - own, rounding
    else:
        # The parts may have been rounded after they were added, but only a label excuses that.
        errors, allowed = sums - own, np.minimum(rounding * counts, abs(own) / 100) * bool(row.label)
    agreements = is_figure & (abs(errors) <= allowed + abs(own) * 1e-9)
    for index in np.flatnonzero(agreements.any(axis=1)):
        agreeing, is_several = own[agreements[index]], runs[index, -1] > 1
        is_most = 2 * len(agreeing) >= is_figure.sum()
        if row.label:
            is_plain = bool(_ENDING.search(row.label))
            if (is_most and (is_several or is_plain)) or (is_several and is_plain):
                yield True
        elif is_several and len(agreeing) == is_figure.sum():
            digits = sum(len(f"{abs(value):.6f}".replace(".", "").strip("0")) for value in agreeing)
            yield digits >= _TELLING_DIGITS or (row.has_blank and (digits > 1 or not row.has_text))


def _is_stale(row: _Candidate, own: Numbers, runs: Numbers, last_run: Numbers) -> bool:
    """Whether a labelled row is the sum but for rounding or later edits, or of all but the newest rows."""
    if _MEAN.search(row.label) or (row.has_text and not row.has_blank):
        return False
    sums, counts = np.split(runs[:, :-1], 2, axis=1)
    is_near = abs(sums - own) < abs(sums) * np.minimum(_DRIFT_A_ROW * (counts - 1), _MAX_DRIFT)
    was_equal = np.isclose(np.nancumsum(last_run, axis=0)[1:], own, rtol=1e-9)
    is_figure = np.nan_to_num(own) != 0
    agreeing = is_figure & (is_near.any(axis=0) | was_equal.any(axis=0))
    return bool(agreeing.any() and 2 * agreeing.sum() >= is_figure.sum())
