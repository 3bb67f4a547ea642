"""The lessons that a workspace has done, and its latest run of each experiment."""

import json
import time

from toolkit.store.database import Database
from toolkit.tools.tool import JsonObject


class ProgressStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def done(self) -> set[str]:
        rows = self._database.rows("SELECT lesson FROM lessons_done WHERE workspace = ?", [self._workspace])
        return {lesson for (lesson,) in rows}

    def mark_done(self, lesson: str) -> None:
        sql = "INSERT OR IGNORE INTO lessons_done VALUES (?, ?, ?)"
        self._database.execute(sql, [self._workspace, lesson, time.time()])

    def runs(self) -> dict[str, JsonObject]:
        sql = "SELECT experiment, body FROM lesson_runs WHERE workspace = ?"
        return {key: json.loads(body) for key, body in self._database.rows(sql, [self._workspace])}

    def save_run(self, experiment: str, run: JsonObject) -> None:
        sql = "INSERT OR REPLACE INTO lesson_runs VALUES (?, ?, ?)"
        self._database.execute(sql, [self._workspace, experiment, json.dumps(run)])
