"""Files that the user gave the tools, each with what was read from it, since a large table takes long."""

import io
import json
import re
import sqlite3
from contextlib import closing, suppress
from functools import partial
from typing import Any

from toolkit.i18n import InputError
from toolkit.store.database import Database
from toolkit.tools.builtin.table_names import named_tables
from toolkit.tools.builtin.uploads import Contents, Upload, check_upload
from toolkit.tools.tables.table import Choice, Table

_OFFERS = (
    "SELECT events.id, body FROM events JOIN chats ON chats.id = chat "
    "WHERE kind = 'Offered' AND workspace = ?"
)
_FORGET_REQUESTS = (
    "UPDATE events SET body = json_set(body, '$.request', json('{}')) "
    "WHERE kind = 'Exchange' AND (chat, turn) = (SELECT chat, turn FROM events WHERE id = ?)"
)


class UploadStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def all(self) -> dict[str, Upload]:
        sql = "SELECT name, length(data) FROM uploads WHERE workspace = ? ORDER BY rowid"
        rows = self._database.rows(sql, [self._workspace])
        return {name: Upload(size, partial(self._contents, name)) for name, size in rows}

    def save(self, name: str, data: bytes, contents: Contents) -> None:
        is_replaced = name in self.all()
        with self._database.erasing() if is_replaced else self._database.transaction():
            if is_replaced:
                self._forget_notes(name)
            self._write(name, data, contents)

    def _write(self, name: str, data: bytes, contents: Contents) -> None:
        described = {
            "text": contents.text,
            "characters": contents.characters,
            "hidden_sheets": contents.hidden_sheets,
            "choices": contents.choices,
            "tables": [{**table.facts(), "bytes": len(table.image)} for table in contents.tables],
        }
        image = b"".join(table.image for table in contents.tables)
        self._database.execute(
            "INSERT INTO uploads VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT DO UPDATE SET contents = ?3, image = ?4, data = ?5",
            [self._workspace, name, json.dumps(described), image, data],
        )

    def choose_row(self, name: str, sheet: str, line: int, choice: Choice) -> Upload:
        """Read the file again with this row put back, taken out or made a header."""
        choices, data = self._contents(name).choices, self._field(name, "data")
        upload = check_upload(name, data, {**choices, sheet: {**choices.get(sheet, {}), line: choice}})
        self._write(name, data, upload.contents)
        return upload

    def delete(self, name: str) -> None:
        with self._database.erasing():
            self._forget_notes(name)
            self._database.execute(
                "DELETE FROM uploads WHERE workspace = ? AND name = ?", [self._workspace, name]
            )

    def _forget_notes(self, name: str) -> None:
        """The note of `query_data` quotes a table's cells, and every turn and run records that note."""
        tables = [each.name for each in named_tables(self.all()) if each.file_name == name]
        if not tables:
            return
        note = re.compile(rf"\n[^\n]*\b({'|'.join(tables)})\(.*", re.DOTALL)
        for id, body in self._database.rows(_OFFERS, [self._workspace]):
            if bare := _without_note(body, note):
                self._database.execute("UPDATE events SET body = ? WHERE id = ?", [bare, id])
                self._database.execute(_FORGET_REQUESTS, [id])
        for id, body in self._database.rows(
            "SELECT id, body FROM runs WHERE workspace = ?", [self._workspace]
        ):
            if bare := _without_note(body, note):
                self._database.execute("UPDATE runs SET body = ? WHERE id = ?", [bare, id])

    def _field(self, name: str, column: str) -> bytes:
        sql = f"SELECT CAST({column} AS BLOB) FROM uploads WHERE workspace = ? AND name = ?"
        value: bytes = self._database.rows(sql, [self._workspace, name])[0][0]
        return value

    def _contents(self, name: str) -> Contents:
        described = json.loads(self._field(name, "contents"))
        if isinstance(described, list):
            return self._read_again(name, *described)
        images = io.BytesIO(self._field(name, "image"))
        tables = [Table.from_facts(facts, images.read(facts["bytes"])) for facts in described["tables"]]
        choices = {
            sheet: {int(line): choice for line, choice in lines.items()}
            for sheet, lines in described["choices"].items()
        }
        hidden = tuple(described.get("hidden_sheets", ()))
        return Contents(described["text"], described["characters"], tuple(tables), choices, hidden)

    def _read_again(self, name: str, text: str | None, characters: int, listed: list[Any]) -> Contents:
        """Version 0.1 kept tables in SQLite. A file that may not be read as well now stays as it was read."""
        data, contents = self._field(name, "data"), None
        with suppress(InputError, UnicodeDecodeError):
            # It told the older encodings apart in another way.
            if data.startswith(b"PK") or data.decode():
                contents = check_upload(name, data).contents
        contents = contents or Contents(
            text, characters, _from_sqlite(self._field(name, "image"), listed) if listed else ()
        )
        self._write(name, data, contents)
        return contents


def _without_note(body: str, note: re.Pattern[str]) -> str | None:
    """A stored record of the tools that were offered, if it had the note."""
    saved = json.loads(body)
    for definition in saved["definitions"]:
        if definition["name"] == "query_data" and note.search(definition["description"]):
            definition["description"] = note.sub("", definition["description"])
            return json.dumps(saved)
    return None


def _from_sqlite(image: bytes, listed: list[Any]) -> tuple[Table, ...]:
    import pandas as pd
    import pyarrow as pa  # type: ignore[import-untyped]

    from toolkit.tools.tables.reader import packed

    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(image)
        frames = [pd.read_sql(f"SELECT * FROM t{index}", connection) for index in range(len(listed))]
    return tuple(
        packed(facts["sheet_name"], pa.table(frame)) for facts, frame in zip(listed, frames, strict=True)
    )
