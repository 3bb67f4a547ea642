"""The records of a CSV file, whatever separates its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from toolkit.common.text import decode_text
from toolkit.i18n import InputError, t

# In order of preference: a comma is the likeliest to be part of a value.
_DELIMITERS = "\t;,|，"
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_RECORDS = 200


@dataclass(frozen=True)
class Delimited:
    # In UTF-8, since StringIO would take four bytes for each character.
    text: bytes
    delimiter: str
    file_name: str

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Each record, with the line on which it starts."""
        lines = _unpadded(io.TextIOWrapper(io.BytesIO(self.text), encoding="utf-8"), self.delimiter)
        return _records(lines, self.delimiter, self.file_name)


def read_delimited(data: bytes, file_name: str) -> Delimited:
    # DOS programs end a file with Ctrl-Z.
    text = decode_text(data, file_name).removesuffix("\x1a")
    if text.startswith("```"):  # As copied from a chat. The opening line stays, blank, to keep the numbering.
        text = re.sub(r"^`+\w*", "", text).rstrip().removesuffix("```")
    if declared := _DECLARATION.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(text[:_SAMPLE_CHARACTERS], delimiter))
    return Delimited(text.encode(), delimiter, file_name)


def _fit(sample: str, delimiter: str) -> float:
    """How many records the delimiter splits, and how evenly."""
    records = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    try:
        widths = [len(record) for record in islice(filter(None, records), _SAMPLE_RECORDS)]
    except csv.Error:
        widths = []
    split = Counter(width for width in widths if width > 1)
    if not split or (widths[0] == 1 and split.total() * 3 < len(widths)):
        return 0.5 if delimiter == "," else 0
    return split.total() + max(split.values())


def _records(lines: Iterator[str], delimiter: str, file_name: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, or one unclosed quote would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            yield line, record
            line = reader.line_num + 1
    except csv.Error as error:
        key = "tables.long_cell" if "field limit" in str(error) else "tables.bad_quote"
        raise InputError(t(key, name=file_name, line=line, limit=csv.field_size_limit())) from error


def _unpadded(lines: Iterator[str], delimiter: str) -> Iterator[str]:
    """Without the spaces after a closing quote, which a strict reader refuses."""
    padding = re.compile(rf'(?<!")((?:"")*") +(?={re.escape(delimiter)}|$)')
    return (padding.sub(r"\1", line) if '" ' in line else line for line in lines)
