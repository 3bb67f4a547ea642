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
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from toolkit.i18n import InputError, t
from toolkit.tools.tables.figures import written_time
from toolkit.tools.tables.header import FIGURE, YEAR

MAX_UNPACKED_MB = 200
_LAST_EXCEL_ROW = 1_048_576
# A few bytes can place a cell in column 16,384, and the cells before it are then made up.
_MAX_CELLS = 20_000_000
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell [^>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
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


def hidden_sheets(data: bytes, file_name: str) -> list[str]:
    """The names of the sheets that are not read. A file that is no workbook has none."""
    if not data.startswith(b"PK\x03\x04"):
        return []
    with _reading(file_name), warnings.catch_warnings(action="ignore"):
        # The steps of `load_workbook` that read no cell.
        reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        return [sheet.name for sheet in reader.parser.sheets if sheet.state != "visible"]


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
        merges, above = _merges(sheet), dict[int, tuple[int, str]]()
        for line, cells in enumerate(sheet.iter_rows(), 1):
            cells_read += len(cells)
            if line > _LAST_EXCEL_ROW or cells_read > _MAX_CELLS:
                raise InputError(t("tables.too_many_cells", name=file_name, limit=_MAX_CELLS))
            blank.update(cell.coordinate for cell in cells if _may_lack_result(cell))
            texts = [_text(cell) for cell in cells]
            above = {at: (last, text) for at, (last, text) in above.items() if line <= last}
            # A title that is merged over several rows makes no more rows.
            for at, (_, text) in above.items() if any(texts) else ():
                texts += [""] * (at + 1 - len(texts))
                texts[at] = text
            above |= {at: (last, texts[at]) for at, last in merges.get(line, []) if _is_label(texts, at)}
            yield line, texts
        if blank:
            _refuse_uncalculated(data, file_name, sheet.title, blank)


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """For each row, the index and last row of each merged cell that starts in it."""
    # A read-only sheet does not list them.
    with sheet._get_source() as source:
        ranges = _MERGE.findall(source.read())
    merges: dict[int, list[tuple[int, int]]] = {}
    for column, first, _, last in (range_boundaries(found.decode()) for found in ranges):
        merges.setdefault(first, []).append((column - 1, last))
    return merges


def _is_label(texts: list[str], at: int) -> bool:
    """Whether a merged cell holds for each of its rows. An amount is for all of them, and counts once."""
    if at >= len(texts):
        return False
    is_amount = FIGURE.fullmatch(texts[at]) and not YEAR.fullmatch(texts[at]) and not _DAY.match(texts[at])
    return not is_amount or not any(texts[:at])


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
    if isinstance(value, datetime.timedelta):
        return written_time(value)
    return str(value).strip()
