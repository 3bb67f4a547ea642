"""`query_data`: one read-only SQL query over the uploaded tables and the sample."""

import re
import sys
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from toolkit.i18n import t
from toolkit.tools.builtin.database import Database, Table, sql_name
from toolkit.tools.builtin.uploads import Upload, with_samples
from toolkit.tools.tables.sheets import distinct
from toolkit.tools.tool import JsonObject, ToolError

MAX_ROWS = 200
MAX_SECONDS = 10.0
MAX_MEMORY_MB = 512
_NOTE_CHARACTERS = 1200
_ERROR_CHARACTERS = 3000
_SAMPLE = "sales.csv"
_FENCE = re.compile(r"^```(?:sql(?:ite)?)?|```$", re.IGNORECASE)
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|(?:[=<>]|\blike)\s*"[^"]*"|"(?!%)((?:[^"`]|"")+)"|"[^"]*\"""", re.I)


@dataclass(frozen=True)
class NamedTable:
    name: str
    file_name: str
    database: Database
    index: int

    @property
    def table(self) -> Table:
        return self.database.tables[self.index]


def named_tables(files: Mapping[str, Upload]) -> list[NamedTable]:
    """A table is named after its file, and after its sheet too where the file has several."""
    found = []
    for file_name, upload in files.items():
        if database := upload.contents.database:
            for index, table in enumerate(database.tables):
                title = f"{PurePath(file_name).stem} {table.sheet_name if len(database.tables) > 1 else ''}"
                name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", title)).strip("_").lower()
                is_usable = name and sql_name(name) == name and not name.startswith("sqlite_")
                found.append((name if is_usable else f"table_{name}", file_name, database, index))
    names = distinct([name for name, *_ in found])
    return [NamedTable(name, *rest[1:]) for name, rest in zip(names, found, strict=True)]


def tables_note(uploads: Mapping[str, Upload]) -> str:
    """The user's own tables, or else the sample, whose columns are on file so that pandas can wait."""
    own = named_tables(uploads)
    tables = _described(own, _NOTE_CHARACTERS) if own else t("builtin.query_data.sample")
    return t("builtin.query_data.note", tables=tables)


def _described(tables: list[NamedTable], room: int) -> str:
    lines = []
    for named in tables:
        columns, share = ", ".join(named.table.columns), max(room // len(tables), 40)
        if len(columns) > share:
            columns = ", ".join([*columns[:share].split(", ")[:-1], "…"])
        lines.append(f"{named.name}({columns})")
    return "; ".join(lines)[: 2 * room]


def query_data(uploads: Mapping[str, Upload], /, sql: str) -> JsonObject:
    tables = named_tables(with_samples(uploads))
    sql = _FENCE.sub("", sql.strip())
    mentioned = [named for named in tables if named.name in sql.lower()]
    reply = run_query(_with_strict_names(sql), mentioned)
    if "error" in reply:
        known = mentioned if mentioned and "no such table" not in reply["detail"] else tables
        facts = {"seconds": f"{MAX_SECONDS:g}", "tables": _described(known, _ERROR_CHARACTERS)}
        raise ToolError(t(f"builtin.query_data.{reply['error']}", detail=reply["detail"], **facts))
    return reply


def _with_strict_names(sql: str) -> str:
    """SQLite reads a misspelt "column" as text, and sums it to 0. In backticks it is an error."""
    return _QUOTED.sub(lambda found: "`" + found[1].replace('""', '"') + "`" if found[1] else found[0], sql)


def run_query(sql: str, tables: list[NamedTable]) -> JsonObject:
    """The rows, or `error` and `detail`. SQLite's memory limit holds for a whole process, so it gets one."""
    import json
    import marshal
    import subprocess

    images = {named.file_name: named.database.image for named in tables}
    request = {
        "sql": sql,
        "images": list(images.values()),
        "views": [(named.name, list(images).index(named.file_name), named.index) for named in tables],
        "max_rows": MAX_ROWS,
        "max_seconds": MAX_SECONDS,
        "max_bytes": MAX_MEMORY_MB * 2**20 + sum(map(len, images.values())),
    }
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("query_child.py"))]
    try:
        done = subprocess.run(
            command, input=marshal.dumps(request), capture_output=True, timeout=MAX_SECONDS + 5, check=True
        )
    except subprocess.TimeoutExpired:
        return {"error": "too_slow", "detail": ""}
    reply: JsonObject = json.loads(done.stdout)
    if "error" in reply:
        return reply
    header = distinct(reply["columns"])
    rows = [dict(zip(header, row, strict=True)) for row in reply["rows"]]
    # First, so that it survives when a long result is cut for the model.
    cut = {"cut": t("builtin.query_data.more_rows", limit=MAX_ROWS)} if len(rows) > MAX_ROWS else {}
    return {**cut, "rows": rows[:MAX_ROWS]}
