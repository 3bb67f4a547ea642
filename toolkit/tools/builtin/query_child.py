"""Runs one query in a process of its own, on private copies of the tables. Standard library only."""

import json
import marshal
import sqlite3
import sys
import time
from itertools import islice
from typing import Any

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_FORBIDDEN_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_MAX_VALUE_BYTES = 10_000_000
_MAX_CELL_CHARACTERS = 1000
_STEPS_BETWEEN_CHECKS = 10_000


def _authorize(action: int, _table: str | None, name: str | None, *_: object) -> int:
    is_forbidden = action == sqlite3.SQLITE_FUNCTION and name in _FORBIDDEN_FUNCTIONS
    return sqlite3.SQLITE_OK if action in _READING and not is_forbidden else sqlite3.SQLITE_DENY


def _open(request: dict[str, Any]) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.execute("PRAGMA temp_store = MEMORY")
    for index, image in enumerate(request.pop("images")):
        connection.execute(f"ATTACH ':memory:' AS file{index}")
        connection.deserialize(image, name=f"file{index}")
    for name, file, table in request["views"]:
        connection.execute(f'CREATE TEMP VIEW "{name}" AS SELECT * FROM file{file}.t{table}')
    connection.execute(f"PRAGMA hard_heap_limit = {request['max_bytes']}")
    connection.execute("PRAGMA query_only = ON")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
    connection.set_authorizer(_authorize)
    deadline = time.monotonic() + request["max_seconds"]
    connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    return connection


def _cell(value: object) -> object:
    if isinstance(value, float):
        # Without the noise of binary fractions.
        return float(f"{value:.14g}") if abs(value) < 1e11 else value
    if isinstance(value, bytes):
        value = value[:_MAX_CELL_CHARACTERS].hex()
    if isinstance(value, str) and len(value) > _MAX_CELL_CHARACTERS:
        return value[:_MAX_CELL_CHARACTERS] + "…"
    return value


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        cursor = _open(request).execute(request["sql"])
        if cursor.description is None:
            return {"error": "not_a_query", "detail": ""}
        rows = [list(map(_cell, row)) for row in islice(cursor, request["max_rows"] + 1)]
        return {"columns": [column[0] for column in cursor.description], "rows": rows}
    except MemoryError:
        return {"error": "too_large", "detail": ""}
    except (sqlite3.Error, ValueError) as error:
        kinds = {"SQLITE_AUTH": "not_a_query", "SQLITE_INTERRUPT": "too_slow", "SQLITE_TOOBIG": "too_large"}
        kind = kinds.get(getattr(error, "sqlite_errorname", ""), "failed")
        return {"error": "not_a_query" if "is a view" in str(error) else kind, "detail": str(error)[:300]}


if __name__ == "__main__":
    json.dump(_answer(marshal.loads(sys.stdin.buffer.read())), sys.stdout)
