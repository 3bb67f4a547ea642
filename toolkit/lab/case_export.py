"""Writing cases, so that a spreadsheet shows each prompt as text."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from toolkit.i18n import InputError, t
from toolkit.lab.cases import Case
from toolkit.lab.reports import xml_safe
from toolkit.lab.spreadsheet import csv_bytes
from toolkit.tools.tool import JsonObject, to_json

_HEADER = ["prompt", "expected", "arguments", "model_labelled"]


def writer_for(name: str) -> Callable[[Sequence[Case]], bytes]:
    """The writer for a file's name, by its ending."""
    writer = WRITERS.get(Path(name).suffix.lower().removeprefix(".").replace("yml", "yaml"))
    if writer is None:
        raise InputError(t("lab.files.unknown_format", name=name))
    return writer


def _csv(cases: Sequence[Case]) -> bytes:
    return csv_bytes(_HEADER, map(_cells, cases))


def _excel(cases: Sequence[Case]) -> bytes:
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.active
    sheet.title = "cases"
    for row, cells in enumerate([_HEADER, *map(_cells, cases)], 1):
        for column, text in enumerate(cells, 1):
            cell = sheet.cell(row, column, xml_safe(text))
            cell.data_type, cell.number_format = "s", "@"
    for letter, width in zip("ABCD", (70, 28, 40, 16), strict=True):
        sheet.column_dimensions[letter].width = width
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _json_lines(cases: Sequence[Case]) -> bytes:
    return "".join(f"{to_json(_record(case))}\n" for case in cases).encode()


def _yaml(cases: Sequence[Case]) -> bytes:
    import yaml

    class Dumper(yaml.CSafeDumper):
        """Quotes text such as 1e3 too, which newer YAML reads as a number."""

    Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+.\d]+[eE][-+]?\d+$"), None)
    return yaml.dump(list(map(_record, cases)), Dumper=Dumper, allow_unicode=True, sort_keys=False).encode()


def _cells(case: Case) -> list[str]:
    arguments = to_json(case.arguments) if case.arguments else ""
    return [case.prompt, case.expected, arguments, "yes" if case.model_labelled else ""]


def _record(case: Case) -> JsonObject:
    values = (case.prompt, case.expected, case.arguments, case.model_labelled)
    return {column: value for column, value in zip(_HEADER, values, strict=True) if value}


WRITERS = {"csv": _csv, "xlsx": _excel, "jsonl": _json_lines, "yaml": _yaml}
