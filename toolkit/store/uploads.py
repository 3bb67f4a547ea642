"""Files that the user gave the tools, each with what was read from it, since a large table takes long."""

import io
import json
from functools import partial

from toolkit.store.database import Database
from toolkit.tools.builtin.uploads import Contents, Upload, check_upload
from toolkit.tools.tables.table import Table


class UploadStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def all(self) -> dict[str, Upload]:
        sql = "SELECT name, length(data) FROM uploads WHERE workspace = ? ORDER BY rowid"
        rows = self._database.rows(sql, [self._workspace])
        return {name: Upload(size, partial(self._contents, name)) for name, size in rows}

    def save(self, name: str, data: bytes, contents: Contents) -> None:
        with self._database.erasing() if name in self.all() else self._database.transaction():
            self._write(name, data, contents)

    def _write(self, name: str, data: bytes, contents: Contents) -> None:
        described = {
            "text": contents.text,
            "characters": contents.characters,
            "tables": [{**table.facts(), "bytes": len(table.image)} for table in contents.tables],
        }
        image = b"".join(table.image for table in contents.tables)
        self._database.execute(
            "INSERT INTO uploads VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT DO UPDATE SET contents = ?3, image = ?4, data = ?5",
            [self._workspace, name, json.dumps(described), image, data],
        )

    def delete(self, name: str) -> None:
        with self._database.erasing():
            self._database.execute(
                "DELETE FROM uploads WHERE workspace = ? AND name = ?", [self._workspace, name]
            )

    def _field(self, name: str, column: str) -> bytes:
        sql = f"SELECT CAST({column} AS BLOB) FROM uploads WHERE workspace = ? AND name = ?"
        value: bytes = self._database.rows(sql, [self._workspace, name])[0][0]
        return value

    def _contents(self, name: str) -> Contents:
        described = json.loads(self._field(name, "contents"))
        if isinstance(described, list):  # As version 0.1 read it.
            data = self._field(name, "data")
            self._write(name, data, contents := check_upload(name, data).contents)
            return contents
        images = io.BytesIO(self._field(name, "image"))
        tables = [Table.from_facts(facts, images.read(facts["bytes"])) for facts in described["tables"]]
        return Contents(described["text"], described["characters"], tuple(tables))
