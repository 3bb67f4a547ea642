"""A file's sheets, as rows of text."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from toolkit.i18n import InputError, t
from toolkit.tools.tables.delimited import read_delimited
from toolkit.tools.tables.header import ROWS_SEARCHED, Header, Row, find_header, named_row

# Each row with its line, blank ones included. The cells may have spaces round them.
Records = Iterable[tuple[int, list[str]]]

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    # Empty for a CSV file.
    name: str
    header: list[str]
    header_line: int
    # Without blank rows. Each has one stripped cell for each header.
    rows: Iterator[Row]
    # Empty for a workbook.
    delimiter: str


def read_sheets(data: bytes, file_name: str) -> tuple[str, Iterator[tuple[str, Records]]]:
    """The delimiter, and the name and records of each visible sheet. A CSV file has one."""
    if data.startswith(_OLD_EXCEL):
        raise InputError(t("tables.old_workbook", name=file_name))
    if data.startswith(_ZIP):
        from toolkit.tools.tables.workbook import read_workbook

        return "", read_workbook(data, file_name)
    records = read_delimited(data, file_name)
    return records.delimiter, iter([("", records)])


def stream_rows(data: bytes, file_name: str, known_headers: Collection[str] = ()) -> Iterator[Sheet]:
    """Each sheet that is not empty. A row that holds one of `known_headers` is taken for the header."""
    delimiter, sheets = read_sheets(data, file_name)
    is_empty = True
    for name, records in sheets:
        stripped = (Row(line, list(map(str.strip, cells))) for line, cells in records)
        rows = (row for row in stripped if any(row.cells))
        if top := list(islice(rows, ROWS_SEARCHED)):
            is_empty = False
            header = find_header(top, delimiter, place(file_name, name), named_row(top, known_headers))
            yield Sheet(name, header.names, header.line, _under(header, chain(top, rows)), delimiter)
    if is_empty:
        raise InputError(t("tables.empty", name=file_name))


def place(file_name: str, sheet_name: str) -> str:
    """How a message names a sheet."""
    return f"{file_name} [{sheet_name}]" if sheet_name else file_name


def _under(header: Header, rows: Iterator[Row]) -> Iterator[Row]:
    titles = header.cells_of(header.rows[-1])
    for row in rows:
        # Exports that were joined, or printed in pages, repeat the header.
        if row.line > header.line and ((cells := header.cells_of(row)) != titles or len(titles) == 1):
            yield Row(row.line, cells)
