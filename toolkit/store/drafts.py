"""Text that is typed but not sent, by the key of its box. It outlasts a reload and a restart."""

from collections.abc import Mapping

from toolkit.store.database import Database


class DraftStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def all(self) -> Mapping[str, str]:
        return dict(
            self._database.rows("SELECT key, text FROM drafts WHERE workspace = ?", [self._workspace])
        )

    def get(self, key: str, default: str = "") -> str:
        sql = "SELECT text FROM drafts WHERE workspace = ? AND key = ?"
        rows = self._database.rows(sql, [self._workspace, key])
        return rows[0][0] if rows else default

    def save(self, key: str, text: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", [self._workspace, key, text])

    def forget(self, prefix: str) -> None:
        """Those whose keys are this, then a colon, then anything."""
        sql = "DELETE FROM drafts WHERE workspace = ? AND instr(key, ?) = 1"
        self._database.execute(sql, [self._workspace, f"{prefix}:"])
