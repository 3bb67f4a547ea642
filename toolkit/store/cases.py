"""A workspace's cases. Each change names its case, so that changes from several tabs all hold."""

import json
from collections.abc import Callable, Iterable

from toolkit.i18n import InputError, t
from toolkit.lab.cases import MAX_CASES, Case, distinct, prompt_digest
from toolkit.store.database import Database


class CaseStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def by_id(self) -> dict[int, Case]:
        """An id is never used again."""
        rows = self._database.rows(
            "SELECT id, body FROM cases WHERE workspace = ? ORDER BY id", [self._workspace]
        )
        return {id: Case(**json.loads(body), row=row) for row, (id, body) in enumerate(rows, 1)}

    def all(self) -> list[Case]:
        return list(self.by_id().values())

    def add(self, *cases: Case) -> int:
        """Append those that are not there yet, and return their number."""
        with self._database.transaction():
            present = self.all()
            known = {case.key for case in present}
            fresh = [case for case in distinct(cases) if case.key not in known]
            if len(present) + len(fresh) > MAX_CASES:
                raise InputError(t("lab.cases.too_many", limit=MAX_CASES))
            for case in fresh:
                self.append(case)
        return len(fresh)

    def append(self, case: Case) -> int:
        """Its id."""
        return self._database.execute(
            "INSERT INTO cases (workspace, body) VALUES (?, ?)", [self._workspace, json.dumps(case.record)]
        )

    def update(self, id: int, change: Callable[[Case], Case]) -> Case:
        """`change` gets the case as it is now."""
        with self._database.transaction():
            if (case := self.by_id().get(id)) is None:
                raise InputError(t("lab.cases.gone"))
            changed = change(case)
            former = f" {prompt_digest(case.prompt)}" if changed.prompt != case.prompt else ""
            sql = "UPDATE cases SET body = ?, former_prompts = former_prompts || ? WHERE id = ?"
            self._database.execute(sql, [json.dumps(changed.record), former, id])
        return changed

    def delete(self, ids: Iterable[int]) -> set[str]:
        """Returns the digest of each prompt that they have had."""
        digests = set[str]()
        with self._database.transaction():
            for id in ids:
                place, values = "FROM cases WHERE workspace = ? AND id = ?", [self._workspace, id]
                for body, former in self._database.rows(f"SELECT body, former_prompts {place}", values):
                    digests |= {prompt_digest(json.loads(body)["prompt"]), *former.split()}
                self._database.execute(f"DELETE {place}", values)
        return digests
