"""Typing columns of text. What can be read in two ways is settled by its neighbours, or refused."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped]

from toolkit.i18n import InputError, t
from toolkit.tools.tables.codes import holds_codes
from toolkit.tools.tables.figures import (
    BOUND,
    MISSING,
    PLAIN_DATES,
    PLAIN_NUMBERS,
    currency_of,
    has_digit,
    has_unclear_century,
    read_date,
    read_number,
    read_serial_date,
    read_time,
)
from toolkit.tools.tables.header import YEAR, Header, distinct
from toolkit.tools.tables.parallel import for_each

_VALUES_SAMPLED = 200
# From this share of numbers or dates on, the other cells are remarks such as "absent".
_MOSTLY = 0.6
# Not "sales to date", which is an amount.
_DATE_HEADER = re.compile(r"(^|(?<!\bto)(?<!_to)[ _-])date$|日期$", re.IGNORECASE)
_BIRTH_HEADER = re.compile(r"birth|born|\bd\.?o\.?b\b|出生|生日", re.IGNORECASE)
_HOURS_HEADER = re.compile(r"(?<![a-z])(hours?|hrs?|h?h:mm)(?![a-z])|小时|工时", re.IGNORECASE)
_MINUTES_HEADER = re.compile(r"(?<![a-z])(minutes|mins|m?m:ss)(?![a-z])|\(min\)|分钟", re.IGNORECASE)
_ZONE = r"(?:Z|[-+]\d\d:?\d\d)$"
_PLAIN_FORMS = {"number": PLAIN_NUMBERS, "date": PLAIN_DATES, "time": ()}

_Kind = Literal["number", "date", "time"]
_Reader = Callable[[str], tuple[Any, Any]]


@dataclass(frozen=True)
class Figures:
    """A column of numbers, dates or times."""

    kind: _Kind
    read: _Reader
    # The cells that are converted all at once.
    is_plain: "pd.Series[bool]"
    # Each other distinct cell, and one of each plain form, in its two readings, of which one may be None.
    readings: dict[str, tuple[Any, Any]]
    remarks: list[str]

    @property
    def is_date(self) -> bool:
        return self.kind == "date"

    @property
    def bounds(self) -> list[str]:
        return list(filter(BOUND.match, self.remarks))

    def only_readable(self, way: int) -> str | None:
        """A cell that settles which way the column is written."""
        return next((text for text, both in self.readings.items() if both[1 - way] is None), None)


def find_figures(cells: pd.DataFrame) -> dict[str, Figures]:
    found = for_each(cells.columns, lambda name: _figures(name, cells[name]))
    return {name: figures for name, figures in found.items() if figures}


def rough_numbers(cells: pd.DataFrame, figures: Mapping[str, Figures]) -> pd.DataFrame:
    """The columns of numbers, before any is refused for a cell in a row that may yet be left out."""
    numbers = {
        name: _converted(cells[name], found, 1 if found.only_readable(1) else 0)
        for name, found in figures.items()
        if not found.is_date
    }
    return pd.DataFrame(numbers, cells.index)


def typed(cells: pd.DataFrame, figures: Mapping[str, Figures], header: Header) -> pa.Table:
    _require_header(header, figures)
    names, arrays = [], []
    for name in header.names:
        column = cells[name]
        names.append(name)
        if not (found := figures.get(name)):
            arrays.append(_words(column))
            continue
        _require_one_meaning(column, found, header.where)
        way = _way(column, found, list(figures.values()), header.delimiter, header.where)
        values = _converted(column, found, way)
        array = _moments(values) if found.is_date else pa.array(values)
        arrays.append(array.cast(pa.duration("us")) if found.kind == "time" else array)
        if found.remarks:
            names.append(f"{name}_text")
            arrays.append(pa.array(column.where(column.isin(found.remarks))))
    return pa.table(arrays, distinct(names))


def _words(column: "pd.Series[str]") -> pa.Array:
    is_filled = column != ""
    is_boolean = is_filled.any() and column.str.fullmatch("(?i)(?:true|false|)").all()
    return pa.array(column.where(is_filled)).cast(pa.bool_() if is_boolean else pa.large_string())


def _moments(column: "pd.Series[str]") -> pa.Array:
    """Times as they are written, or in UTC if they have different offsets."""
    if not column.str.contains(":").any():
        return pa.array(column).cast(pa.date32())
    zones = column[column.str.contains(_ZONE)].str.replace(r".*:\d\d:[\d.]+", "", regex=True)
    local = column.str.replace(_ZONE, "", regex=True) if zones.nunique() == 1 else column
    moments = pd.to_datetime(local, format="ISO8601", utc=True).dt.tz_localize(None)
    return pa.array(moments).cast(pa.timestamp("us"), safe=False)


def _converted(column: "pd.Series[str]", found: Figures, way: int) -> "pd.Series[Any]":
    values = {text: both[way] for text, both in found.readings.items()}
    are_whole = all(isinstance(value, int) for value in values.values())
    dtype: Any = "str" if found.is_date else "int64[pyarrow]" if are_whole else "float64[pyarrow]"
    if found.is_plain.all():
        return column.astype(dtype)
    read = column[~found.is_plain].map(pd.Series(list(values.values()), index=list(values), dtype=dtype))
    return pd.concat([read.astype(dtype), column[found.is_plain].astype(dtype)]).sort_index()


def _figures(name: str, column: "pd.Series[str]") -> Figures | None:
    spread = column[column != ""]
    spread = spread.iloc[:: max(1, len(spread) // _VALUES_SAMPLED)]
    sample = [text for text in spread if not MISSING.fullmatch(text)]
    is_past = bool(_BIRTH_HEADER.search(name))
    leading_unit = 3600 if _HOURS_HEADER.search(name) else 60 if _MINUTES_HEADER.search(name) else None
    readers: list[tuple[_Kind, _Reader]] = [
        ("number", read_number),
        ("date", partial(read_date, is_past=is_past)),
        ("time", partial(read_time, leading_unit=leading_unit)),
    ]
    if _DATE_HEADER.search(name):
        readers.insert(0, ("date", partial(_read_date_or_serial, is_past=is_past)))
    for kind, read in readers:
        readable = [text for text in sample if read(text) != (None, None)]
        # One remark, such as "absent", may well be the commonest value.
        if not readable or all(len(each(readable)) < _MOSTLY * len(each(sample)) for each in (list, set)):
            continue
        is_plain, examples = _plain_cells(column, _PLAIN_FORMS[kind])
        readings = {text: read(text) for text in column[examples | ~is_plain].unique().tolist()}
        unread = [text for text, both in readings.items() if both == (None, None)]
        for text in unread:
            del readings[text]
        remarks = [text for text in unread if not MISSING.fullmatch(text)]
        if kind == "number":
            stays_text = holds_codes(name, column, readings, remarks)
        elif kind == "time":
            stays_text = any(map(has_digit, remarks))
        else:
            stays_text = not is_past and any(map(has_unclear_century, readings))
        return None if stays_text else Figures(kind, read, is_plain, readings, remarks)
    return None


def _plain_cells(
    column: "pd.Series[str]", forms: Sequence[str]
) -> tuple["pd.Series[bool]", "pd.Series[bool]"]:
    """Which cells have one of these forms, and which is the first of its form."""
    is_plain, is_first = pd.Series(False, column.index), pd.Series(False, column.index)
    for form in forms:
        matches = column.str.fullmatch(form)
        is_first.iloc[int(matches.argmax())] |= bool(matches.any())
        if (is_plain := is_plain | matches).all():
            break
    return is_plain, is_first


def _read_date_or_serial(text: str, is_past: bool) -> tuple[str | None, str | None]:
    return (serial, serial) if (serial := read_serial_date(text)) else read_date(text, is_past)


def _require_header(header: Header, figures: Mapping[str, Figures]) -> None:
    """Refuse a first row that reads like the rows under it. Years and 1, 2, 3… do name columns."""
    numbers = [name for name in header.names if name.isdecimal()]
    counts_up = len(numbers) > 2 and all(int(n) == int(numbers[0]) + i for i, n in enumerate(numbers))
    for name, found in figures.items():
        is_alike = found.read(name) != (None, None)
        if is_alike and not counts_up and not YEAR.fullmatch(name):
            raise InputError(t("tables.no_header", name=header.where, line=header.line, value=name))


def _require_one_meaning(column: "pd.Series[str]", found: Figures, where: str) -> None:
    if garbled := next((text for text in found.remarks if has_digit(text) and not BOUND.match(text)), None):
        raise _error("tables.bad_date" if found.is_date else "tables.bad_number", column, garbled, where)
    examples = {currency_of(text): text for text in found.readings if found.kind == "number"}
    examples.pop("", None)
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise _error("tables.mixed_currencies", column, second, where, first)


def _way(column: "pd.Series[str]", found: Figures, others: list[Figures], delimiter: str, where: str) -> int:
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
