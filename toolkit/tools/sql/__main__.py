"""Reads a request from standard input, and writes the rows or the kind of error as JSON."""

import json
import marshal
import math
import os
import re
import sys
import threading
import time
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any

import duckdb
import psutil  # type: ignore[import-untyped]
import pyarrow as pa  # type: ignore[import-untyped]

from toolkit.tools.sql.statement import Statement, quoted
from toolkit.tools.tables.figures import written_time

_MAX_CELL_CHARACTERS = 1000
_VALUES_NAMED = 10
_SECONDS_BETWEEN_CHECKS = 0.02
_FINISHING = threading.Lock()


def _connect(request: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "temp_directory": "",
            "memory_limit": f"{request['max_megabytes']}MiB",
            "python_enable_replacements": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
    )
    for name, image in request.pop("tables").items():
        table = pa.ipc.open_stream(image).read_all()
        connection.register(name, _Rows(table.rename_columns(list(request["kinds"][name]))))
    connection.execute("CREATE MACRO time_sum(time) AS to_microseconds(sum(epoch_us(time))::BIGINT)")
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")
    return connection


def _enforce(seconds: float, megabytes: int) -> None:
    """DuckDB's own memory limit leaves out long strings and lists, and it has no time limit."""
    process = psutil.Process()
    deadline, most = time.monotonic() + seconds, process.memory_info().rss + megabytes * 2**20
    while time.monotonic() < deadline and process.memory_info().rss < most:
        time.sleep(_SECONDS_BETWEEN_CHECKS)
    _finish({"error": "too_large" if time.monotonic() < deadline else "too_slow"})


def _finish(reply: dict[str, Any]) -> None:
    with _FINISHING:
        print(json.dumps(reply), flush=True)
        os._exit(0)


class _Rows:
    """Given a pyarrow table itself, DuckDB imports pandas, which takes longer than most queries."""

    def __init__(self, table: pa.Table) -> None:
        self.__arrow_c_stream__ = table.__arrow_c_stream__
        self.__arrow_c_schema__ = table.schema.__arrow_c_schema__


def _cell(value: object) -> object:
    if isinstance(value, float | Decimal):
        if not math.isfinite(number := float(value)):
            return None
        # Without the noise of binary fractions.
        return float(f"{number:.14g}") if abs(number) < 1e11 else number
    if value is None or isinstance(value, int):
        return value
    text = written_time(value) if isinstance(value, timedelta) else str(value)
    return text[:_MAX_CELL_CHARACTERS] + "…" * (len(text) > _MAX_CELL_CHARACTERS)


def _real_values(connection: duckdb.DuckDBPyConnection, statement: Statement) -> dict[str, list[object]]:
    """For each text column in a filter, its values that are most like the one asked for."""
    found = {}
    for table, column, asked in statement.text_filters():
        name, literal = quoted(column), asked.lower().replace("'", "''")
        rows = connection.execute(
            f"SELECT {name} FROM {quoted(table)} WHERE {name} IS NOT NULL GROUP BY 1 ORDER BY "
            f"jaro_winkler_similarity(lower({name}), '{literal}') DESC, 1 LIMIT {_VALUES_NAMED + 1}"
        ).fetchall()
        found[column] = [value[:80] for (value,) in rows[:_VALUES_NAMED]] + ["…"] * len(rows[_VALUES_NAMED:])
    return found


def _matches_nothing(connection: duckdb.DuckDBPyConnection, statement: Statement, rows: list[Any]) -> bool:
    """An aggregate over no rows still gives one row, of NULL or 0."""
    if len(rows) == 1 and not all(rows[0]):
        with suppress(duckdb.Error):
            return not connection.execute(statement.rows_read()).fetchone()
    return not rows


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    connection = _connect(request)
    limits = request["max_seconds"], request["max_megabytes"]
    threading.Thread(target=_enforce, args=limits, daemon=True).start()
    parsed = connection.extract_statements(request["sql"])
    if [each.type for each in parsed] != [duckdb.StatementType.SELECT]:
        return {"error": "not_a_query"}
    statement = Statement(connection, request["sql"], request["kinds"])
    if name := statement.column_as_text():
        return {"error": "column_as_text", "detail": name}
    cursor = connection.execute(statement.lenient())
    columns = [
        re.sub(r"\b(f|time_)sum\(", "sum(", name.replace("count_star()", "count(*)"))
        for name, *_ in cursor.description
    ]
    rows = [list(map(_cell, row)) for row in cursor.fetchmany(request["max_rows"] + 1)]
    reply: dict[str, Any] = {"columns": columns, "rows": rows}
    if _matches_nothing(connection, statement, rows):
        reply["real_values"] = _real_values(connection, statement)
    return reply


def main() -> None:
    reply: dict[str, Any]
    try:
        reply = _answer(marshal.loads(sys.stdin.buffer.read()))
    except (MemoryError, duckdb.OutOfMemoryException):
        reply = {"error": "too_large"}
    except duckdb.PermissionException:
        reply = {"error": "not_a_query"}
    except duckdb.Error as error:
        # The later lines are candidates and a caret. The advice to cast would turn text into a wrong number.
        detail = str(error).splitlines()[0].split(" You might need")[0].split(" - an explicit cast")[0]
        reply = {"error": "failed", "detail": detail[:300].rstrip(".!")}
    _finish(reply)


if __name__ == "__main__":
    main()
