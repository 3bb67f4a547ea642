"""`query_data`: one read-only SQL query over the uploaded tables and the sample."""

import json
import marshal
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from toolkit.i18n import t
from toolkit.tools.builtin.table_names import NamedTable, bare_names, named_tables
from toolkit.tools.builtin.table_notes import no_match_note, tables_after_error
from toolkit.tools.builtin.uploads import Upload, with_samples
from toolkit.tools.tables.header import distinct
from toolkit.tools.tables.table import Table
from toolkit.tools.tool import JsonObject, ToolError

MAX_ROWS = 200
MAX_SECONDS = 10.0
MAX_MEMORY_MB = 512
_ROWS_NAMED = 5
# These cannot change a figure, so only the preview lists them.
_UNREMARKABLE = ("title", "header")
_FENCE = re.compile(r"^```(?:sql(?:ite)?)?|```$", re.IGNORECASE)
_PACKAGE_PARENT = Path(__file__).parents[3]


def query_data(uploads: Mapping[str, Upload], /, sql: str) -> JsonObject:
    sql = _FENCE.sub("", sql.strip())
    # The sample is read only when it may be needed.
    tables = named_tables(with_samples(uploads) if "sales" in sql.lower() or not uploads else uploads)
    mentioned = [named for named in tables if re.search(rf"\b{named.name}\b", sql.lower())]
    reply = run_query(sql, mentioned)
    if "error" in reply:
        detail = reply.get("detail", "")
        known = mentioned if mentioned and "Table with name" not in detail else tables
        facts = {"seconds": f"{MAX_SECONDS:g}", "tables": tables_after_error(known)}
        raise ToolError(t(f"builtin.query_data.{reply['error']}", detail=detail, **facts))
    return reply


def run_query(sql: str, tables: list[NamedTable]) -> JsonObject:
    """The rows, or `error` and `detail`."""
    import subprocess

    request = {
        "sql": sql,
        "tables": {named.name: named.table.image for named in tables},
        "kinds": {named.name: _kinds(named.table, sql) for named in tables},
        "max_rows": MAX_ROWS,
        "max_seconds": MAX_SECONDS,
        "max_megabytes": MAX_MEMORY_MB,
    }
    try:
        done = subprocess.run(
            [sys.executable, "-m", "toolkit.tools.sql"],
            input=marshal.dumps(request),
            capture_output=True,
            cwd=_PACKAGE_PARENT,
            timeout=MAX_SECONDS + 15,
        )
    except subprocess.TimeoutExpired:
        return {"error": "too_slow"}
    if done.returncode:
        return {"error": "failed", "detail": done.stderr.decode(errors="replace")[-200:].strip()}
    reply: JsonObject = json.loads(done.stdout)
    if "error" in reply:
        return reply
    header = distinct(reply["columns"])
    rows = [dict(zip(header, row, strict=True)) for row in reply["rows"]]
    # Before the rows, so that these survive when a long result is cut for the model.
    notes = _remarked_rows(tables)
    if "real_values" in reply:
        notes["no_match"] = no_match_note(tables, reply["real_values"], sql)
    if len(rows) > MAX_ROWS:
        notes["cut"] = t("builtin.query_data.more_rows", limit=MAX_ROWS)
    return {**notes, "rows": rows[:MAX_ROWS]}


def _kinds(table: Table, sql: str) -> dict[str, str]:
    """The type of each column, under its bare name if that is how the query spells it."""
    words, bare = set(re.findall(r"\w+", sql.lower())), bare_names(table)
    kinds: dict[str, str] = {}
    for column in table.columns:
        is_quoted = re.search(f"[\"'`]{re.escape(column.name)}[\"'`]", sql, re.IGNORECASE)
        is_bare = bare[column.name].lower() in words and not is_quoted
        kinds[bare[column.name] if is_bare else column.name] = column.kind
    return kinds


def _remarked_rows(tables: list[NamedTable]) -> dict[str, str]:
    """A sentence each on the rows that are left out, those in doubt, and the tables that follow."""
    found: dict[str, list[str]] = {}
    for named in tables:
        for remark in named.table.remarks:
            if remark.reason not in _UNREMARKABLE and not (remark.is_counted and remark.is_chosen):
                row = t("tables.row", name=named.file_name, line=remark.line, text=remark.text)
                key = "in_doubt" if remark.is_counted else "left_out"
                found.setdefault("next_table" if remark.reason == "next_table" else key, []).append(row)
    return {
        key: t(
            f"tables.{key}",
            count=len(rows),
            rows="; ".join(rows[:_ROWS_NAMED] + ["…"] * bool(rows[_ROWS_NAMED:])),
        )
        for key, rows in found.items()
    }
