"""The rows of an Excel workbook, as the text that its cells stand for."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openpyxl

from toolkit.i18n import InputError, t

MAX_UNPACKED_MB = 200
_LAST_EXCEL_ROW = 1_048_576
# A few bytes can place a cell in column 16,384, and the cells before it are then made up.
_MAX_CELLS = 20_000_000
_ZERO_PADDED = re.compile("00+")


def read_workbook(data: bytes, file_name: str) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """The name and the numbered rows of each visible sheet."""
    with _reading(file_name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
            raise InputError(t("tables.unpacks_too_large", name=file_name, limit=MAX_UNPACKED_MB))
        with warnings.catch_warnings(action="ignore"):  # About styles, which play no part here.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _rows(sheet, data, file_name)


@contextmanager
def _reading(file_name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails as a zip, as XML, or anywhere in openpyxl.
        raise InputError(t("tables.bad_workbook", name=file_name)) from error


def _rows(sheet: Any, data: bytes, file_name: str) -> Iterator[tuple[int, list[str]]]:
    # Some programs record a wrong size, and rows past it would be lost.
    sheet.reset_dimensions()
    cells_read = 0
    blank: set[str] = set()
    with _reading(file_name):
        for line, cells in enumerate(sheet.iter_rows(), 1):
            cells_read += len(cells)
            if line > _LAST_EXCEL_ROW or cells_read > _MAX_CELLS:
                raise InputError(t("tables.too_many_cells", name=file_name, limit=_MAX_CELLS))
            blank.update(cell.coordinate for cell in cells if _may_lack_result(cell))
            yield line, [_text(cell) for cell in cells]
        if blank:
            _refuse_uncalculated(data, file_name, sheet.title, blank)


def _may_lack_result(cell: Any) -> bool:
    # A formula whose result is empty text has the type "str"; a gap between cells has no coordinate.
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")


def _refuse_uncalculated(data: bytes, file_name: str, title: str, blank: set[str]) -> None:
    """A script can save formulas without their results, which would pass for empty cells."""
    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)[title]
    sheet.reset_dimensions()
    for cells in sheet.iter_rows():
        for cell in cells:
            if cell.data_type == "f" and cell.coordinate in blank:
                raise InputError(t("tables.uncalculated", name=file_name, cell=f"{title}!{cell.coordinate}"))


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and _ZERO_PADDED.fullmatch(cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(value).strip()
