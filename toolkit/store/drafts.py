"""Text that is typed but not sent, by the key of its box."""

from toolkit.store.database import Database


class DraftStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def get(self, key: str, default: str) -> str:
        sql = "SELECT text FROM drafts WHERE workspace = ? AND key = ?"
        rows = self._database.rows(sql, [self._workspace, key])
        return rows[0][0] if rows else default

    def save(self, key: str, text: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", [self._workspace, key, text])
