"""Sheets as pandas frames, with numbers as numbers and dates in ISO order."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import pandas as pd

from toolkit.i18n import InputError, t
from toolkit.tools.tables.figures import (
    PLAIN_DATES,
    PLAIN_NUMBERS,
    currency_of,
    is_code,
    read_date,
    read_number,
    read_serial_date,
)
from toolkit.tools.tables.sheets import Row, Sheet, distinct, place, stream_rows

Kind = Literal["text", "integer", "real", "date"]

_CELLS_AT_ONCE = 200_000
_MAX_CELLS = 50_000_000
_VALUES_SAMPLED = 200
# Each kind's type, and the one through which text gets there quickest.
_DTYPES: dict[Kind, tuple[Any, Any]] = {
    "date": ("str", "str"),
    "integer": ("Int64", "int64[pyarrow]"),
    "real": ("float64", "float64[pyarrow]"),
}
# From this share of numbers or dates on, the other cells are remarks such as "absent".
_MOSTLY = 0.6
_MISSING = re.compile(r"|n/?a|n\.a\.|nan|null|none|nil|\\N|[-–—/?.]+|#[A-Z/0]+[!?]?|无|暂无", re.IGNORECASE)
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|合\s*计|总\s*计|小\s*计|汇总)[:：]?", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[（]\D{1,12}[)\]）]")
# Not "sales to date", which is an amount.
_DATE_HEADER = re.compile(r"(^|(?<!\bto)(?<!_to)[ _-])date$|日期$", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
# How exports keep Excel from dropping leading zeros: ="007" and '007.
_GUARDED_DIGITS = r"""^(?:="([^"]*)"|'(\d+))$"""


@dataclass(frozen=True)
class Frame:
    sheet_name: str
    # Indexed by line number.
    data: pd.DataFrame
    kinds: dict[str, Kind]


@dataclass(frozen=True)
class _Figures:
    """A column of numbers or dates."""

    is_date: bool
    # The cells that are converted all at once.
    is_plain: "pd.Series[bool]"
    # Each other distinct cell, and one of each plain form, in its two readings, of which one may be None.
    readings: dict[str, tuple[Any, Any]]
    remarks: list[str]

    def only_readable(self, way: int) -> str | None:
        """A cell that settles which way the column is written."""
        return next((text for text, both in self.readings.items() if both[1 - way] is None), None)


def read_frames(data: bytes, file_name: str) -> list[Frame]:
    return [_typed(sheet, place(file_name, sheet.name)) for sheet in stream_rows(data, file_name)]


def _typed(sheet: Sheet[Iterator[Row]], where: str) -> Frame:
    cells = _without_units(_without_summary(_text_frame(sheet, where)))
    figures = {name: found for name in sheet.header if (found := _figures(cells[name]))}
    _require_header(sheet, figures, where)
    columns: list[tuple[str, Kind, pd.Series[Any]]] = []
    for name in sheet.header:
        column = cells[name]
        if found := figures.get(name):
            _require_one_meaning(column, found, where)
            way = _way(column, found, list(figures.values()), sheet.delimiter, where)
            columns.append((name, *_converted(column, found, way)))
            if found.remarks:
                columns.append((f"{name}_text", "text", column.where(column.isin(found.remarks))))
        else:
            columns.append((name, "text", column.where(column != "")))
    names = distinct([name for name, _, _ in columns])
    data = pd.DataFrame({name: values for name, (_, _, values) in zip(names, columns, strict=True)})
    return Frame(sheet.name, data, {name: kind for name, (_, kind, _) in zip(names, columns, strict=True)})


def _converted(column: "pd.Series[str]", found: _Figures, way: int) -> tuple[Kind, "pd.Series[Any]"]:
    values = {text: both[way] for text, both in found.readings.items()}
    kind: Kind = "date" if found.is_date else "real"
    if all(isinstance(value, int) for value in values.values()):
        kind = "integer"
    dtype, quick = _DTYPES[kind]
    read = column[~found.is_plain].map(pd.Series(list(values.values()), index=list(values), dtype=dtype))
    plain = column[found.is_plain].astype(quick)
    return kind, pd.concat([read.astype(dtype), plain.astype(dtype)]).sort_index()


def _text_frame(sheet: Sheet[Iterator[Row]], where: str) -> pd.DataFrame:
    width, chunks = len(sheet.header), list[pd.DataFrame]()
    while not chunks or len(chunks[-1]):
        # In flat lists, since rows that are kept whole keep the garbage collector busy.
        lines, cells = list[int](), list[str]()
        for row in islice(sheet.rows, _CELLS_AT_ONCE // width):
            lines.append(row.line)
            cells += row.cells
        if cells and (len(chunks) + 1) * _CELLS_AT_ONCE > _MAX_CELLS:
            raise InputError(t("tables.too_many_cells", name=where, limit=_MAX_CELLS))
        columns = {name: cells[at::width] for at, name in enumerate(sheet.header)}
        chunks.append(pd.DataFrame(columns, index=pd.Index(lines, dtype=int), dtype="str"))
    frame = pd.concat(chunks)
    for name in sheet.header:
        if frame[name].str.startswith(("=", "'")).any():
            frame[name] = frame[name].str.replace(_GUARDED_DIGITS, r"\1\2", regex=True)
    return frame


def _without_units(cells: pd.DataFrame) -> pd.DataFrame:
    """Without a row of units under the header: "(kg)", or words above numbers and nothing above text."""
    if len(cells) < 3:
        return cells
    below = cells.iloc[1:_VALUES_SAMPLED]
    for name, text in cells.iloc[0].items():
        if text and not _BRACKETED.fullmatch(text) and (_has_digit(text) or not _figures(below[str(name)])):
            return cells
    return cells.iloc[1:] if len(cells.columns) > 1 and not _all_missing(cells.iloc[0]) else cells


def _all_missing(row: "pd.Series[str]") -> bool:
    return all(map(_MISSING.fullmatch, row))


def _without_summary(cells: pd.DataFrame) -> pd.DataFrame:
    """Without footnotes and a closing row of totals, which SUM and COUNT would take for data."""
    tail = [(line, list(filter(None, row))) for line, *row in cells.tail(10).itertuples()]
    end = len(tail)
    for index in range(len(tail) - 1, 0, -1):
        line, filled = tail[index]
        if not filled or len(cells.columns) == 1:
            break
        if _TOTAL.fullmatch(filled[0]) and (cells == filled[0]).sum().sum() == 1:
            end = index
        elif len(filled) > 1:
            break
        elif line > tail[index - 1][0] + 1 and re.search(r"[\s:：]", filled[0]):
            end = index
    return cells.iloc[: len(cells) - len(tail) + end]


def _figures(column: "pd.Series[str]") -> _Figures | None:
    spread = column[column != ""]
    spread = spread.iloc[:: max(1, len(spread) // _VALUES_SAMPLED)]
    sample = [text for text in spread if not _MISSING.fullmatch(text)]
    read: Callable[[str], tuple[Any, Any]]
    readers = (read_number, read_date)
    for read in (_read_date_or_serial, *readers) if _DATE_HEADER.search(str(column.name)) else readers:
        if sample and sum(read(text) != (None, None) for text in sample) >= _MOSTLY * len(sample):
            is_plain, examples = _plain_cells(column, PLAIN_NUMBERS if read is read_number else PLAIN_DATES)
            readings = {text: read(text) for text in column[examples | ~is_plain].unique().tolist()}
            unread = [text for text, both in readings.items() if both == (None, None)]
            for text in unread:
                del readings[text]
            remarks = [text for text in unread if not _MISSING.fullmatch(text)]
            if read is read_number and _holds_ids(readings, remarks):
                return None
            return _Figures(read is not read_number, is_plain, readings, remarks)
    return None


def _plain_cells(
    column: "pd.Series[str]", forms: Sequence[str]
) -> tuple["pd.Series[bool]", "pd.Series[bool]"]:
    """Which cells have one of these forms, and which is the first of its form."""
    is_plain = is_first = pd.Series(False, column.index)
    for form in forms:
        matches = column.str.fullmatch(form)
        is_plain, is_first = is_plain | matches, is_first | (matches & (matches.cumsum() == 1))
    return is_plain, is_first


def _read_date_or_serial(text: str) -> tuple[str | None, str | None]:
    return (serial, serial) if (serial := read_serial_date(text)) else read_date(text)


def _holds_ids(readings: dict[str, Any], remarks: list[str]) -> bool:
    """Such as 1001 and 1002 beside 0099 or A17."""
    return any(map(is_code, remarks)) or (any(map(_has_digit, remarks)) and all(map(str.isdigit, readings)))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _require_header(sheet: Sheet[Iterator[Row]], figures: dict[str, _Figures], where: str) -> None:
    """Refuse a first row that reads like the rows under it. Years and 1, 2, 3… do name columns."""
    numbers = [name for name in sheet.header if name.isdecimal()]
    counts_up = len(numbers) > 2 and all(int(n) == int(numbers[0]) + i for i, n in enumerate(numbers))
    for name, found in figures.items():
        is_alike = (read_date if found.is_date else read_number)(name) != (None, None)
        if is_alike and not counts_up and not _YEAR.fullmatch(name):
            raise InputError(t("tables.no_header", name=where, line=sheet.header_line, value=name))


def _require_one_meaning(column: "pd.Series[str]", found: _Figures, where: str) -> None:
    if garbled := next(filter(_has_digit, found.remarks), None):
        raise _error("tables.bad_date" if found.is_date else "tables.bad_number", column, garbled, where)
    examples = {} if found.is_date else {currency_of(text): text for text in found.readings}
    examples.pop("", None)
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise _error("tables.mixed_currencies", column, second, where, first)


def _way(
    column: "pd.Series[str]", found: _Figures, others: list[_Figures], delimiter: str, where: str
) -> int:
    """Which reading holds: the column decides, then the columns beside it, then the kind of file."""
    first, second = found.only_readable(0), found.only_readable(1)
    if first and second:
        key = "tables.mixed_dates" if found.is_date else "tables.mixed_numbers"
        raise _error(key, column, second, where, first)
    unclear = next((text for text, (one, other) in found.readings.items() if one != other), None)
    if first or second or unclear is None:
        return 1 if second else 0
    # A workbook's own numbers arrive with a point, however its text cells are written.
    # Only text can end in a zero, as 1.200 does.
    if found.is_date or delimiter or "," in unclear or any(map(_is_padded, found.readings)):
        alike = [other for other in others if other.is_date == found.is_date]
        ways = [way for way in (0, 1) if any(other.only_readable(way) for other in alike)]
        if len(ways) == 1:
            return ways[0]
    if not found.is_date and (delimiter == "," or (delimiter != ";" and "," not in unclear)):
        return 0
    raise _error("tables.unclear_date" if found.is_date else "tables.unclear_number", column, unclear, where)


def _is_padded(text: str) -> bool:
    return "." in text and text.endswith("0")


def _error(key: str, column: "pd.Series[str]", value: str, where: str, other: str = "") -> InputError:
    line = (column == value).idxmax()
    return InputError(t(key, name=where, line=line, column=column.name, value=value[:40], other=other))
