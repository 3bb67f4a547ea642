"""Finished runs of a suite."""

import json
from dataclasses import dataclass

from toolkit.lab.cases import Case, suite_version
from toolkit.lab.scoring import Result
from toolkit.lab.suite import Run
from toolkit.store.database import Database
from toolkit.tools.tool import JsonObject

_TABLES = """
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, finished REAL NOT NULL, model TEXT NOT NULL,
    protocol TEXT NOT NULL, toolset TEXT NOT NULL, suite TEXT NOT NULL, correct INTEGER NOT NULL,
    answered INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS runs_by_workspace ON runs (workspace);
"""


@dataclass(frozen=True)
class RunEntry:
    id: int
    finished: float
    model: str
    protocol: str
    toolset_version: str
    suite_version: str
    correct: int
    answered: int


class RunStore:
    def __init__(self, database: Database, workspace: str) -> None:
        database.declare(_TABLES)
        self._database = database
        self._workspace = workspace

    def entries(self) -> list[RunEntry]:
        """The oldest first."""
        sql = (
            "SELECT id, finished, model, protocol, toolset, suite, correct, answered FROM runs "
            "WHERE workspace = ? ORDER BY id"
        )
        return [RunEntry(*row) for row in self._database.rows(sql, [self._workspace])]

    def get(self, run_id: int) -> Run:
        sql = "SELECT body FROM runs WHERE workspace = ? AND id = ?"
        [(body,)] = self._database.rows(sql, [self._workspace, run_id])
        saved = json.loads(body)
        return Run(**{**saved, "results": [_result(result) for result in saved["results"]]})

    def save(self, run: Run) -> int:
        body = json.dumps({**vars(run), "results": [_saved(result) for result in run.results]})
        suite, summary = suite_version(result.case for result in run.results), run.summary
        labels = [run.finished, run.model, run.protocol, run.toolset_version, suite]
        return self._database.execute(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [self._workspace, *labels, summary.correct, summary.answered, body],
        )


def _saved(result: Result) -> JsonObject:
    case = result.case
    return {**vars(result), "case": [case.prompt, case.expected, case.arguments, case.model_labelled]}


def _result(saved: JsonObject) -> Result:
    lists: JsonObject = {name: tuple(saved[name]) for name in ("routed", "arguments")}
    return Result(**{**saved, **lists, "case": Case(*saved["case"])})
