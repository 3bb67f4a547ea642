"""Finding the header and the rows under it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Generic, NamedTuple, TypeVar

from toolkit.i18n import InputError, t
from toolkit.tools.tables.delimited import read_delimited

MAX_COLUMNS = 1000
_ROWS_SEARCHED = 50
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FIGURE = re.compile(r"[-+$€£¥]?\d[\d\s.,:/%-]*")


class Row(NamedTuple):
    # In a CSV file the line on which the row starts, in a workbook its row number. From 1.
    line: int
    cells: list[str]


Rows = TypeVar("Rows", list[Row], Iterator[Row])


@dataclass(frozen=True)
class Sheet(Generic[Rows]):
    # Empty for a CSV file.
    name: str
    # Distinct even when case is ignored: a blank one becomes `column_3`, a repeated one `price_2`.
    header: list[str]
    header_line: int
    # Without blank rows. Each has one stripped cell for each header.
    rows: Rows
    # Empty for a workbook.
    delimiter: str


def read_rows(data: bytes, file_name: str, known_headers: Collection[str] = ()) -> list[Sheet[list[Row]]]:
    """Each visible sheet that is not empty; a CSV file has one.

    A row that holds one of `known_headers`, in any letter case, is taken for the header without guessing.
    """
    sheets = stream_rows(data, file_name, known_headers)
    return [Sheet(s.name, s.header, s.header_line, list(s.rows), s.delimiter) for s in sheets]


def stream_rows(
    data: bytes, file_name: str, known_headers: Collection[str] = ()
) -> Iterator[Sheet[Iterator[Row]]]:
    """Like `read_rows`, with one row in memory at a time."""
    if data.startswith(_OLD_EXCEL):
        raise InputError(t("tables.old_workbook", name=file_name))
    if data.startswith(_ZIP):
        from toolkit.tools.tables.workbook import read_workbook

        delimiter, sources = "", read_workbook(data, file_name)
    else:
        delimiter, records = read_delimited(data, file_name)
        sources = iter([("", records)])
    is_empty = True
    for name, records in sources:
        rows = (Row(line, cells) for line, cells in records if any(cells))
        if top := list(islice(rows, _ROWS_SEARCHED)):
            is_empty = False
            top = top[_header_index(top, {header.casefold() for header in known_headers}) :]
            yield replace(_sheet(top, rows, delimiter, place(file_name, name)), name=name)
    if is_empty:
        raise InputError(t("tables.empty", name=file_name))


def place(file_name: str, sheet_name: str) -> str:
    """How a message names a sheet."""
    return f"{file_name} [{sheet_name}]" if sheet_name else file_name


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


def _header_index(top: list[Row], known: set[str]) -> int:
    named = [sum(cell.casefold() in known for cell in row.cells) for row in top]
    if any(named):
        return named.index(max(named))
    width = max(map(_filled, top))
    return next((i for i in range(len(top) - 1) if not _is_title(top[i], top[i + 1], width)), len(top) - 1)


def _is_title(row: Row, below: Row, width: int) -> bool:
    """Whether the row is a title, a comment or a "Printed: …" line above a table of this width."""
    first, filled = next(filter(None, row.cells)), _filled(row)
    stands_apart = below.line > row.line + 1
    if width == 1:
        return stands_apart and " " in first
    if filled == 1:
        # Two columns, of which the first is an unnamed index, are a header.
        return not (width == 2 and not row.cells[0] and _extent(row) == _extent(below) and below.cells[0])
    if first.startswith("# ") or (first.endswith((":", "：")) and (filled < width or _has_figure(row))):
        return True
    if filled >= width or (_has_figure(below) and _filled(below) == width):
        return False
    is_short = _extent(row) < _extent(below)
    return filled * 2 <= width or (is_short and stands_apart) or _has_figure(row)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _extent(row: Row) -> int:
    return max(index for index, cell in enumerate(row.cells, 1) if cell)


def _has_figure(row: Row) -> bool:
    return any(map(_FIGURE.fullmatch, row.cells))


def _sheet(top: list[Row], rest: Iterator[Row], delimiter: str, where: str) -> Sheet[Iterator[Row]]:
    head, end = top[0], max(map(_extent, top))
    if delimiter:
        # Here a cell past the header's end means an unquoted delimiter, which has shifted the row.
        end = min(end, len(head.cells))
    if end > MAX_COLUMNS:
        raise InputError(t("tables.too_many_columns", name=where, limit=MAX_COLUMNS))
    start = min(next(index for index, cell in enumerate(row.cells) if cell) for row in top)
    titles = (head.cells + [""] * end)[start:end]
    header = distinct([" ".join(title.split()) or f"column_{n}" for n, title in enumerate(titles, 1)])

    def rows() -> Iterator[Row]:
        for row in chain(top[1:], rest):
            if start or len(row.cells) != end:
                if stray := next(filter(None, row.cells[:start] + row.cells[end:]), None):
                    key = "tables.extra_cell" if delimiter else "tables.outside_cell"
                    raise InputError(t(key, name=where, line=row.line, value=stray[:40], delimiter=delimiter))
                row = Row(row.line, (row.cells + [""] * end)[start:end])
            # Exports that were joined, or printed in pages, repeat the header.
            if row.cells != titles or len(titles) == 1:
                yield row

    return Sheet("", header, head.line, rows(), delimiter)
