"""Writing cases, so that a spreadsheet shows each prompt as text."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from toolkit.i18n import InputError, t
from toolkit.lab.case_fields import cells_of
from toolkit.lab.cases import BASIC_FIELDS, FIELDS, Case
from toolkit.lab.junit import xml_safe
from toolkit.lab.spreadsheet import csv_bytes
from toolkit.tools.tool import to_json

_EXCEL_CELL_CHARACTERS = 32_767


def writer_for(name: str) -> Callable[[Sequence[Case]], bytes]:
    """The writer for a file's name, by its ending."""
    writer = WRITERS.get(Path(name).suffix.lower().removeprefix(".").replace("yml", "yaml"))
    if writer is None:
        raise InputError(t("lab.files.unknown_format", name=name))
    return writer


def _csv(cases: Sequence[Case]) -> bytes:
    header, *rows = _table(cases)
    return csv_bytes(header, rows)


def _excel(cases: Sequence[Case]) -> bytes:
    from openpyxl import Workbook

    if not fits_excel(cases):
        raise InputError(t("lab.files.too_long_for_excel", limit=_EXCEL_CELL_CHARACTERS))
    book = Workbook()
    sheet = book.active
    sheet.title = "cases"
    for row, cells in enumerate(_table(cases), 1):
        for column, text in enumerate(cells, 1):
            cell = sheet.cell(row, column, xml_safe(text))
            cell.data_type, cell.number_format = "s", "@"
    for letter, width in zip("ABCD", (70, 28, 40, 16), strict=True):
        sheet.column_dimensions[letter].width = width
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _json_lines(cases: Sequence[Case]) -> bytes:
    return "".join(f"{to_json(case.record)}\n" for case in cases).encode()


def _yaml(cases: Sequence[Case]) -> bytes:
    import yaml

    class Dumper(yaml.CSafeDumper):
        """Quotes text such as 1e3 too, which newer YAML reads as a number."""

        def ignore_aliases(self, data: object) -> bool:
            return True

    Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+.\d]+[eE][-+]?\d+$"), None)
    return yaml.dump(
        [case.record for case in cases], Dumper=Dumper, allow_unicode=True, sort_keys=False
    ).encode()


def fits_excel(cases: Sequence[Case]) -> bool:
    return all(len(xml_safe(cell)) <= _EXCEL_CELL_CHARACTERS for row in _table(cases) for cell in row)


def _table(cases: Sequence[Case]) -> list[list[str]]:
    """The header and the rows."""
    rows = list(map(cells_of, cases))
    header = [name for name in FIELDS if name in BASIC_FIELDS or any(row[name] for row in rows)]
    return [header, *([row[name] for name in header] for row in rows)]


WRITERS = {"csv": _csv, "xlsx": _excel, "jsonl": _json_lines, "yaml": _yaml}
