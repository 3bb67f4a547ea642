"""A file's tables as the bytes of a SQLite database, with what a model needs to know of them."""

import re
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolkit.tools.tables.frames import Frame

_MAX_VALUES = 5
_MAX_VALUE_CHARACTERS = 24
_ROWS_AT_ONCE = 20_000
# The words that are likely as a header and that SQLite does not take as a bare name.
_RESERVED = re.compile(
    "add|all|and|as|between|case|check|collate|commit|create|default|delete|distinct|drop|else|exists|foreign"
    "|from|group|having|in|index|insert|into|is|join|limit|not|null|on|or|order|primary|references|select"
    "|set|table|then|to|transaction|union|unique|update|using|values|when|where|current_(date|time)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    sheet_name: str
    row_count: int
    # Each as `region text [North|South]`.
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Database:
    # In the image they are named t0, t1…, since their real names depend on the other uploads.
    tables: tuple[Table, ...]
    image: bytes = field(repr=False)


def sql_name(name: str) -> str:
    is_bare = re.fullmatch(r"[^\W\d]\w*", name) and not _RESERVED.fullmatch(name)
    return name if is_bare else '"' + name.replace('"', '""') + '"'


def build_database(data: bytes, file_name: str) -> Database:
    import sqlite3

    from toolkit.tools.tables.frames import read_frames

    frames = read_frames(data, file_name)
    with closing(sqlite3.connect(":memory:")) as connection:
        for index, frame in enumerate(frames):
            # In slices, since pandas turns all that it is given into Python objects at once.
            for start in range(0, len(frame.data) or 1, _ROWS_AT_ONCE):
                rows = frame.data.iloc[start : start + _ROWS_AT_ONCE]
                rows.to_sql(f"t{index}", connection, index=False, if_exists="append")
        tables = [Table(f.sheet_name, len(f.data), tuple(_column(f, n) for n in f.kinds)) for f in frames]
        del frames
        return Database(tuple(tables), connection.serialize())


def _column(frame: "Frame", name: str) -> str:
    kind, values = frame.kinds[name], frame.data[name].dropna()
    shown = ""
    if kind == "date" and len(values):
        shown = f" {values.min()}..{values.max()}"
    elif kind == "text" and 0 < len(found := values.unique()) <= min(_MAX_VALUES, len(values) - 1):
        short = [value for value in found if len(value) <= _MAX_VALUE_CHARACTERS and value.isprintable()]
        shown = f" [{'|'.join(short)}]" if len(short) == len(found) else ""
    return f"{sql_name(name)} {kind}{shown}"
