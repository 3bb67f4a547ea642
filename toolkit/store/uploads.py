"""Files that the user gave the tools, each with what was read from it, since a large table takes long."""

import json
from dataclasses import asdict
from functools import partial

from toolkit.store.database import Database
from toolkit.tools.builtin import database as tables
from toolkit.tools.builtin.uploads import Contents, Upload

_TABLES = """
CREATE TABLE IF NOT EXISTS uploads (
    workspace TEXT NOT NULL, name TEXT NOT NULL, contents TEXT NOT NULL, image BLOB, data BLOB NOT NULL,
    PRIMARY KEY (workspace, name));
"""


class UploadStore:
    def __init__(self, database: Database, workspace: str) -> None:
        database.declare(_TABLES)
        self._database = database
        self._workspace = workspace

    def all(self) -> dict[str, Upload]:
        sql = "SELECT name, length(data), contents, image FROM uploads WHERE workspace = ? ORDER BY rowid"
        rows = self._database.rows(sql, [self._workspace])
        return {name: Upload(size, partial(_contents, *read)) for name, size, *read in rows}

    def save(self, name: str, data: bytes, contents: Contents) -> None:
        database = contents.database
        described = [
            contents.text,
            contents.characters,
            list(map(asdict, database.tables)) if database else [],
        ]
        self._database.execute(
            "INSERT OR REPLACE INTO uploads VALUES (?, ?, ?, ?, ?)",
            [self._workspace, name, json.dumps(described), database and database.image, data],
        )

    def delete(self, name: str) -> None:
        self._database.execute(
            "DELETE FROM uploads WHERE workspace = ? AND name = ?", [self._workspace, name]
        )


def _contents(described: str, image: bytes | None) -> Contents:
    text, characters, listed = json.loads(described)
    found = tuple(tables.Table(**table | {"columns": tuple(table["columns"])}) for table in listed)
    return Contents(text, characters, tables.Database(found, image) if image else None)
