"""CSV that a spreadsheet opens as text."""

import csv
import io
from collections.abc import Iterable

from toolkit.lab.case_files import FORMULA


def csv_bytes(header: Iterable[str], rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    guarded = ([f"'{cell}" if FORMULA.match(cell) else cell for cell in row] for row in rows)
    csv.writer(text).writerow(header)
    # Every cell is quoted, or Excel in a semicolon locale would start a new cell inside one.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(guarded)
    # Without the byte-order mark, Excel garbles Chinese.
    return text.getvalue().encode("utf-8-sig")
