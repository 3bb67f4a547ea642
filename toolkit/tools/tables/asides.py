"""Rows that are about the table and not of it: units, repeated headers and footnotes."""

import re
from collections.abc import Mapping

import pandas as pd

from toolkit.tools.tables.columns import Figures, find_figures
from toolkit.tools.tables.figures import MISSING
from toolkit.tools.tables.header import Header
from toolkit.tools.tables.table import Findings

_BRACKETED = re.compile(r"[(\[（]\D{1,12}[)\]）]")
_FOOTNOTE = re.compile(r"[*#]|(sources?|notes?|备?注|说明|(数据)?来源)\s*[:：]", re.IGNORECASE)
_ROWS_SEARCHED = 10
_ROWS_SAMPLED = 200


def find_asides(cells: pd.DataFrame, header: Header, follows_gap: "pd.Series[bool]") -> Findings:
    if len(cells.columns) == 1:
        return {}
    is_titled = follows_gap.index[0] < header.rows[0].line
    found: Findings = {}
    for row in header.rows:
        for line in cells.index[(cells == header.cells_of(row)).all(axis=1)]:
            found[line] = ("header", False)
            above = cells.loc[: line - 1].tail(1)
            if (above != "").to_numpy().sum() == 1 and (is_titled or follows_gap[above.index[0]]):
                found[above.index[0]] = ("title", False)
    if len(cells) > 2 and _are_units(cells):
        found[cells.index[0]] = ("units", False)
    return found | dict.fromkeys(_footnotes(cells, follows_gap), ("note", False))


def _are_units(cells: pd.DataFrame) -> bool:
    """Whether the first row is like "(kg)", or has words above the numbers and nothing above the text."""
    first = cells.iloc[0]
    if all(map(MISSING.fullmatch, first)) or any(map(str.isdigit, "".join(first))):
        return False
    if all(map(_BRACKETED.fullmatch, filter(None, first))):
        return True
    figures = find_figures(cells.iloc[1:_ROWS_SAMPLED])
    return not all(first) and all(name in figures for name, text in first.items() if text)


def _footnotes(cells: pd.DataFrame, follows_gap: "pd.Series[bool]") -> list[int]:
    """The closing rows of one cell, from the first that stands apart or reads like a note."""
    lone: list[int] = []
    notes: list[int] = []
    for line, *row in cells.iloc[1:].tail(_ROWS_SEARCHED)[::-1].itertuples():
        text, *others = filter(None, row)
        if others:
            break
        lone.append(line)
        if _FOOTNOTE.match(text) or (follows_gap[line] and re.search(r"[\s:：]", text)):
            notes = lone.copy()
    return notes


def find_odd_rows(cells: pd.DataFrame, figures: Mapping[str, Figures]) -> Findings:
    """Rows that stay, though they hold a bound such as <5, or words of their own for every figure."""
    found: Findings = {}
    if figures and all(each.remarks for each in figures.values()):
        words = [
            cells[name].isin(each.remarks) & ~cells[name].duplicated(False) for name, each in figures.items()
        ]
        found |= dict.fromkeys(cells.index[pd.concat(words, axis=1).all(axis=1)], ("words", True))
    for name, each in figures.items():
        if each.bounds:
            found |= dict.fromkeys(cells.index[cells[name].isin(each.bounds)], ("bound", True))
    return found
