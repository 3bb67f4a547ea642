"""What the tables and columns are called in SQL."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from toolkit.tools.builtin.uploads import Upload
from toolkit.tools.tables.header import distinct
from toolkit.tools.tables.table import Table

# DuckDB's words that cannot stand as a bare name.
_RESERVED = re.compile(
    "all|analyse|analyze|and|anti|any|array|as|asc|asof|asymmetric|at|authorization|binary|both|by"
    "|case|cast|check|collate|collation|column|columns|concurrently|constraint|create|cross|current_date"
    "|current_time|default|deferrable|desc|describe|distinct|do|else|end|except|false|fetch|for|foreign"
    "|freeze|from|full|generated|glob|group|having|ilike|in|initially|inner|intersect|into|is|isnull"
    "|join|lambda|lateral|leading|left|like|limit|map|natural|not|notnull|null|offset|on|only|or"
    "|order|outer|overlaps|pivot|pivot_longer|pivot_wider|placing|positional|primary|qualify|references"
    "|returning|right|select|semi|show|similar|some|struct|summarize|symmetric|table|tablesample|then|to"
    "|trailing|true|try_cast|tuple|union|unique|unpack|unpivot|using|variadic|verbose|when|where|window"
    "|with",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class NamedTable:
    name: str
    file_name: str
    table: Table


def sql_name(name: str) -> str:
    is_bare = re.fullmatch(r"[^\W\d]\w*", name) and not _RESERVED.fullmatch(name)
    return name if is_bare else '"' + name.replace('"', '""') + '"'


def bare_name(name: str) -> str:
    """A spelling that needs no quotes: "Unit price ($)" is Unit_price, "2025 Q1" _2025_Q1, "group" group_."""
    if sql_name(name) == name:
        return name
    bare = re.sub(r"^(?=\d|$)", "_", re.sub(r"\W+", "_", name).strip("_"))
    return f"{bare}_" if _RESERVED.fullmatch(bare) else bare


def bare_names(table: Table) -> dict[str, str]:
    """How to write each column: by its bare name, or in quotes if another column has that too."""
    names = {column.name: bare_name(column.name) for column in table.columns}
    uses = Counter(bare.lower() for bare in names.values())
    return {name: bare if uses[bare.lower()] == 1 else sql_name(name) for name, bare in names.items()}


def named_tables(files: Mapping[str, Upload]) -> list[NamedTable]:
    """A table is named after its file, and after its sheet too where the file has several."""
    found = []
    for file_name, upload in files.items():
        tables = upload.contents.tables
        has_sheets = len({table.title for table in tables}) > 1
        for table in tables:
            title = f"{PurePath(file_name).stem} {table.title if has_sheets else ''}"
            name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", title)).strip("_").lower()
            found.append((name if name and sql_name(name) == name else f"table_{name}", file_name, table))
    names = distinct([name for name, *_ in found])
    return [NamedTable(name, *rest[1:]) for name, rest in zip(names, found, strict=True)]
