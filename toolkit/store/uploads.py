"""Files that the user gave the tools."""

from toolkit.store.database import Database

_TABLES = """
CREATE TABLE IF NOT EXISTS uploads (
    workspace TEXT NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (workspace, name));
"""


class UploadStore:
    def __init__(self, database: Database, workspace: str) -> None:
        database.declare(_TABLES)
        self._database = database
        self._workspace = workspace

    def all(self) -> dict[str, bytes]:
        return dict(
            self._database.rows("SELECT name, data FROM uploads WHERE workspace = ?", [self._workspace])
        )

    def save(self, name: str, data: bytes) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO uploads VALUES (?, ?, ?)", [self._workspace, name, data]
        )

    def delete(self, name: str) -> None:
        self._database.execute(
            "DELETE FROM uploads WHERE workspace = ? AND name = ?", [self._workspace, name]
        )
