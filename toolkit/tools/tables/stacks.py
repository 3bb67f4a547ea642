"""Telling apart the tables that are stacked in one sheet."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile, zip_longest

import numpy as np

from toolkit.tools.tables.figures import MISSING
from toolkit.tools.tables.grid import Grid
from toolkit.tools.tables.header import FIGURE, ROWS_SEARCHED, YEAR, Row, first_below_titles
from toolkit.tools.tables.table import Choice
from toolkit.tools.tables.totals import is_total_label

_MAX_HEADERS_EXAMINED = 2000
_MAX_TITLE_ROWS = 3
_PAGE_MARK = re.compile(
    r"\bpage \d+( ?(of|/) ?\d+)?|\bcont(inued|'?d)\b|[第共] ?\d+ ?页|续表?|\W", re.IGNORECASE
)
# Among figures, "absent" is a remark and "Salary" is a header. Only the word itself tells them apart.
_COLUMN_NAME = re.compile(
    r"((unit|total|net)[ _])?(amount|balance|budget|costs?|count|date|expenses?|hours|income|pay|price|qty"
    r"|quantity|rate|revenue|salary|sales|score|stock|total|units|value|金额|数量|[单总]价|价格|成本|收入|支出"
    r"|销量|销售额|工资|预算|余额|库存|日期|成绩|分数) ?([(（].*)?",
    re.IGNORECASE,
)


def stacked(grid: Grid, chosen: Mapping[int, Choice]) -> Iterator[tuple[Grid, int | None]]:
    """Each table, and the line of the header that ends it."""
    follows_gap = grid.shape["follows_gap"].to_numpy()
    # Some programs put a blank line after every row.
    follows_gap = follows_gap & (follows_gap.sum() < len(grid) - 1)
    splits = np.flatnonzero(grid.cells.index.isin([line for line in chosen if chosen[line] == "split"]))
    places = sorted({*_rows_of_names(grid, follows_gap)[:_MAX_HEADERS_EXAMINED], *splits.tolist()} - {0})
    nearby = np.unique(np.add.outer(np.array(places, int), np.arange(-_MAX_TITLE_ROWS, 2)))
    nearby = nearby[(nearby >= 0) & (nearby < len(grid))]
    rows = dict(zip(nearby.tolist(), grid.rows(nearby), strict=True))
    start, top = 0, grid.rows(slice(ROWS_SEARCHED))
    for at in places:
        earlier = range(at - 1, max(start, at - _MAX_TITLE_ROWS - 1), -1)
        lone = list(takewhile(lambda place: rows[place].filled == 1, earlier))
        first = min((place for place in [at, *lone] if follows_gap[place]), default=at - bool(lone))
        head, titles = rows[at], [rows[place] for place in range(first, at)]
        if head.line in chosen:
            begins = chosen[head.line] == "split"
        else:
            above, is_apart = top[: first - start], follows_gap[first] or is_total_label(rows[at - 1].cells)
            begins = at + 1 in rows and _begins_table(above, titles, head, rows[at + 1], is_apart, chosen)
        if begins:
            yield grid.part(slice(start, first)), head.line
            start, top = first, grid.rows(slice(first, first + ROWS_SEARCHED))
    yield grid.part(slice(start, None)), None


def _rows_of_names(grid: Grid, follows_gap: np.ndarray) -> list[int]:
    """The rows of several cells and no figure, unless they only continue a run of such rows."""
    cells, top = grid.cells, grid.cells.head(ROWS_SEARCHED)
    places = np.arange(len(grid))
    # A column of figures rules out most rows, and so comes first.
    for name in sorted(cells.columns, key=lambda name: -top[name].str.fullmatch(FIGURE.pattern).sum()):
        is_name = ~cells[name].str.fullmatch(FIGURE.pattern) | cells[name].str.fullmatch(YEAR.pattern)
        places, cells = places[is_name.to_numpy()], cells[is_name]
    places = places[(cells != "").to_numpy().sum(axis=1) > 1]
    found: list[int] = places[follows_gap[places] | (np.diff(places, prepend=-2) > 1)].tolist()
    return found


def _begins_table(
    above: list[Row], titles: list[Row], head: Row, below: Row, is_apart: bool, chosen: Mapping[int, Choice]
) -> bool:
    at = first_below_titles(above)
    old_titles, old_head, rows = above[:at], above[at], above[at + 1 :]
    is_put_back = any(chosen.get(row.line) == "count" for row in above)
    if not rows or not (is_put_back or _is_table(above, [*titles, head, below])):
        return False
    if _names(head) == _names(old_head):
        # Exports that were joined, and the pages of a report, are one table.
        if titles and _title(titles) in _title(old_titles):
            return False
        return is_apart or bool(titles and old_titles)
    new_names, is_reshaped = _changes(rows, head, below)
    shared = len(set(_names(head)) & set(_names(old_head)))
    # Where there are headings among the rows above, a row of one cell is only another of them.
    is_titled = bool(titles) and all(row.filled > 1 for row in rows)
    if is_apart:
        is_wider = head.extent > max(row.extent for row in [old_head, *rows])
        return bool(new_names) or is_titled or is_wider or shared > 1
    is_named = any(map(_COLUMN_NAME.fullmatch, new_names))
    return shared + bool(new_names) > 1 or (bool(new_names) and (is_titled or is_reshaped or is_named))


def _is_table(above: list[Row], block: list[Row]) -> bool:
    """As against the title and "Account: 123" lines of the table below."""
    if first_below_titles(above + block) < len(above) - 1:
        return True
    head, *rows = above[first_below_titles(above) :]
    has_labels = any(cell.endswith((":", "：")) for row in above for cell in row.cells)
    return head.has_only_names and sum(row.has_figure for row in rows) > 1 and not has_labels


def _changes(rows: list[Row], head: Row, below: Row) -> tuple[list[str], bool]:
    """The row's new words that stand under or over figures, and whether a column then changes its kind."""
    new_names, is_reshaped = [], False
    for name, under, *cells in zip_longest(head.cells, below.cells, *(r.cells for r in rows), fillvalue=""):
        figures = sum(bool(FIGURE.fullmatch(cell)) for cell in cells)
        had_figures, has_figure = 2 * figures > sum(map(bool, cells)), bool(FIGURE.fullmatch(under))
        is_name = name not in cells and not MISSING.fullmatch(name) and not FIGURE.fullmatch(name)
        if is_name and (had_figures or has_figure):
            new_names.append(name)
            is_reshaped |= has_figure and not figures and len(cells) > 1
    return new_names, is_reshaped


def _names(row: Row) -> list[str]:
    return [cell.casefold() for cell in row.cells if cell]


def _title(rows: list[Row]) -> str:
    return _PAGE_MARK.sub("", " ".join(cell for row in rows for cell in row.cells))
