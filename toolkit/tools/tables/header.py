"""Finding a table's header among its first rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

from toolkit.i18n import InputError, t

MAX_COLUMNS = 1000
ROWS_SEARCHED = 50
YEAR = re.compile(r"(19|20)\d\d")
# With \s in it, pandas would match it cell by cell in Python.
FIGURE = re.compile("[-+$€£¥]?\\d[\\d \xa0\u202f.,:/%-]*")


class Row(NamedTuple):
    # In a CSV file the line on which the row starts, in a workbook its row number. From 1.
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def extent(self) -> int:
        return max(index for index, cell in enumerate(self.cells, 1) if cell)

    @property
    def has_figure(self) -> bool:
        return any(map(FIGURE.fullmatch, self.cells))

    @property
    def has_only_names(self) -> bool:
        """Years do name columns."""
        return not any(FIGURE.fullmatch(cell) and not YEAR.fullmatch(cell) for cell in self.cells)


@dataclass(frozen=True)
class Header:
    # One row, or several where columns stand in groups.
    rows: Sequence[Row]
    # Distinct even when case is ignored: a blank one becomes `column_3`, a repeated one `price_2`.
    names: list[str]
    # The cells of a row that belong to the table.
    span: slice
    delimiter: str
    where: str

    @property
    def line(self) -> int:
        return self.rows[-1].line

    def cells_of(self, row: Row) -> list[str]:
        """One cell for each name, or an error if the row has more."""
        if stray := next(filter(None, row.cells[: self.span.start] + row.cells[self.span.stop :]), None):
            key = "tables.extra_cell" if self.delimiter else "tables.outside_cell"
            raise InputError(
                t(key, name=self.where, line=row.line, value=stray[:40], delimiter=self.delimiter)
            )
        return (row.cells + [""] * self.span.stop)[self.span]


def find_header(top: list[Row], delimiter: str, where: str, index: int | None = None) -> Header:
    """The header of a table that starts with these rows, none of them blank. `index` says where it is."""
    first, last = _header_rows(top) if index is None else (index, index)
    top, titles = top[first:], top[last].cells
    for upper in reversed(top[: last - first]):
        titles = _joined(upper.cells, titles)
    end = max(row.extent for row in top)
    if delimiter:
        # Here a cell past the header's end means an unquoted delimiter, which has shifted the row.
        end = min(end, len(titles))
    if end > MAX_COLUMNS:
        raise InputError(t("tables.too_many_columns", name=where, limit=MAX_COLUMNS))
    span = slice(min(next(at for at, cell in enumerate(row.cells) if cell) for row in top), end)
    names = [
        " ".join(title.split()) or f"column_{n}" for n, title in enumerate((titles + [""] * end)[span], 1)
    ]
    return Header(top[: last - first + 1], distinct(names), span, delimiter, where)


def named_row(top: list[Row], known: Collection[str]) -> int | None:
    """The index of the row that holds most of these names, in any letter case."""
    folded = {name.casefold() for name in known}
    counts = [sum(cell.casefold() in folded for cell in row.cells) for row in top]
    return counts.index(max(counts)) if any(counts) else None


def distinct(names: list[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken = {name.casefold() for name in names}
    repeats: dict[str, int] = {}
    result = []
    for name in names:
        key, numbered = name.casefold(), name
        while key in repeats and numbered.casefold() in taken:
            repeats[key] += 1
            numbered = f"{name}_{repeats[key]}"
        repeats.setdefault(key, 1)
        taken.add(numbered.casefold())
        result.append(numbered)
    return result


def first_below_titles(top: list[Row]) -> int:
    width = max(row.filled for row in top)
    return next((i for i in range(len(top) - 1) if not _is_title(top[i], top[i + 1], width)), len(top) - 1)


def _header_rows(top: list[Row]) -> tuple[int, int]:
    """The indexes of the header's first and last row."""
    first = last = first_below_titles(top)
    while first and _is_group_row(*top[first - 1 : first + 3]) and _needs_groups(*top[first - 1 : first + 1]):
        first -= 1
    while last + 1 < len(top) and _is_group_row(*top[last : last + 4]):
        last += 1
        if not _needs_groups(*top[last - 1 : last + 1]):
            first = last
    return first, last


def _is_title(row: Row, below: Row, width: int) -> bool:
    """Whether the row is a title, a comment or a "Printed: …" line above a table of this width."""
    first = next(filter(None, row.cells))
    stands_apart = below.line > row.line + 1
    if width == 1:
        return stands_apart and " " in first
    if row.filled == 1:
        # Two columns, of which the first is an unnamed index, are a header.
        return not (width == 2 and not row.cells[0] and row.extent == below.extent and below.cells[0])
    if first.startswith("# ") or (first.endswith((":", "：")) and (row.filled < width or row.has_figure)):
        return True
    if row.filled >= width or (below.has_figure and below.filled == width):
        return False
    is_short = row.extent < below.extent
    return row.filled * 2 <= width or (is_short and stands_apart) or row.has_figure


def _is_group_row(upper: Row, lower: Row, *data: Row) -> bool:
    """Whether the upper row names groups of the lower one's columns, as 2025 does above Q1 and Q2."""
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    spans = any(over and under and not gap and beside for (over, under), (gap, beside) in pairwise(pairs))
    is_title = upper.filled == 1 and not any(lower.cells[: upper.extent - 1])
    are_names = upper.has_only_names and lower.has_only_names and any(row.has_figure for row in data)
    return spans and are_names and not is_title and lower.line == upper.line + 1


def _needs_groups(upper: Row, lower: Row) -> bool:
    """Whether the lower row alone would leave a column without a name of its own."""
    pairs = zip_longest(upper.cells, lower.cells, fillvalue="")
    repeats = len(set(filter(None, lower.cells))) < lower.filled
    return repeats or any(over and under in ("", over) for over, under in pairs)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    titles, group = [], ""
    for over, under in zip_longest(upper, lower, fillvalue=""):
        stands_alone = under in ("", over)
        group = "" if stands_alone else over or group
        titles.append(over if stands_alone else f"{group} {under}")
    return titles
