"""A workspace's cases."""

import json
from collections.abc import Sequence

from toolkit.i18n import InputError, t
from toolkit.lab.cases import MAX_CASES, Case
from toolkit.store.database import Database

_TABLES = """
CREATE TABLE IF NOT EXISTS cases (
    id INTEGER PRIMARY KEY, workspace TEXT NOT NULL, prompt TEXT NOT NULL, expected TEXT NOT NULL,
    arguments TEXT NOT NULL, model_labelled INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS cases_by_workspace ON cases (workspace);
"""


class CaseStore:
    def __init__(self, database: Database, workspace: str) -> None:
        database.declare(_TABLES)
        self._database = database
        self._workspace = workspace

    def all(self) -> list[Case]:
        sql = "SELECT prompt, expected, arguments, model_labelled FROM cases WHERE workspace = ? ORDER BY id"
        rows = enumerate(self._database.rows(sql, [self._workspace]), 1)
        return [
            Case(prompt, expected, json.loads(arguments), bool(labelled), row)
            for row, (prompt, expected, arguments, labelled) in rows
        ]

    def add(self, *cases: Case) -> int:
        """Append those that are not there yet, and return their number."""
        with self._database.transaction():
            present = self.all()
            known = {case.key for case in present}
            fresh = list({case.key: case for case in cases if case.key not in known}.values())
            self._insert(fresh, len(present))
        return len(fresh)

    def change(self, before: Sequence[Case], after: Sequence[Case]) -> None:
        """Put `after` in place of `before`. Cases that were added meanwhile, from another tab, stay."""
        with self._database.transaction():
            seen = {case.key for case in (*before, *after)}
            added = [case for case in self.all() if case.key not in seen]
            self._database.execute("DELETE FROM cases WHERE workspace = ?", [self._workspace])
            self._insert([*after, *added], 0)

    def _insert(self, cases: Sequence[Case], present: int) -> None:
        if present + len(cases) > MAX_CASES:
            raise InputError(t("lab.cases.too_many", limit=MAX_CASES))
        for case in cases:
            self._database.execute(
                "INSERT INTO cases VALUES (NULL, ?, ?, ?, ?, ?)",
                [
                    self._workspace,
                    case.prompt,
                    case.expected,
                    json.dumps(case.arguments),
                    case.model_labelled,
                ],
            )
