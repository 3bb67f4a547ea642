"""Cases become JSON, runs get their failures, and the cache holds whole replies."""

import json
from sqlite3 import Connection
from typing import Any

_CASE_FIELDS = ("prompt", "expected", "arguments", "model_labelled")
_NEW_TABLES = (
    """CREATE TABLE new_cases (
        id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, body TEXT NOT NULL)""",
    """CREATE TABLE new_runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, finished REAL NOT NULL,
        model TEXT NOT NULL, protocol TEXT NOT NULL, version TEXT NOT NULL, suite TEXT NOT NULL,
        correct INTEGER NOT NULL, answered INTEGER NOT NULL, errors INTEGER NOT NULL, series TEXT NOT NULL,
        body TEXT NOT NULL)""",
    """CREATE TABLE samples (
        workspace TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, received REAL NOT NULL,
        PRIMARY KEY (workspace, key))""",
    "CREATE INDEX samples_by_age ON samples (received)",
    # The old cache may hold cut-off replies as "no tool".
    "DROP TABLE routes",
)


def store_whole_tasks(connection: Connection) -> None:
    for statement in _NEW_TABLES:
        connection.execute(statement)
    for id, workspace, prompt, expected, arguments, labelled in connection.execute("SELECT * FROM cases"):
        case = dict(zip(_CASE_FIELDS, (prompt, expected, json.loads(arguments), bool(labelled)), strict=True))
        connection.execute("INSERT INTO new_cases VALUES (?, ?, ?)", [id, workspace, json.dumps(case)])
    for *labels, answered, body in connection.execute("SELECT * FROM runs"):
        run = json.loads(body)
        run["results"] = list(map(_result, run["results"]))
        row = [*labels, answered, len(run["results"]) - answered, "", json.dumps(run)]
        connection.execute(f"INSERT INTO new_runs VALUES ({', '.join('?' * len(row))})", row)
    for table in ("cases", "runs"):
        connection.execute(f"DROP TABLE {table}")
        connection.execute(f"ALTER TABLE new_{table} RENAME TO {table}")
        connection.execute(f"CREATE INDEX {table}_by_workspace ON {table} (workspace)")


def _result(old: dict[str, Any]) -> dict[str, Any]:
    case = dict(zip(_CASE_FIELDS, old["case"], strict=True))
    options = [
        [name for name in option.split("+") if name != "none"] for option in case["expected"].split("|")
    ]
    aim = min(options, key=lambda option: len(set(option) ^ set(old["routed"])))
    routed = aim if old["outcome"] in ("correct", "wrong_arguments") else old["routed"]
    return {**old, "case": case, "choices": [[aim, routed]]}
