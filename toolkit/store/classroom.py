"""Who is in the class, the teacher's rules, and the challenge with its entries."""

import hashlib
import json
import secrets
import uuid
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from toolkit.i18n import InputError, t
from toolkit.store.database import Database

MAX_NAME_CHARS = 40
_STUDENTS = "SELECT number, workspace, name, requests FROM students"
_ENTRY = "descriptions, submitted, correct, marks"


@dataclass(frozen=True)
class Student:
    number: int
    workspace: str
    name: str
    requests: int

    @property
    def label(self) -> str:
        # The number tells apart students who typed the same name.
        return f"{self.name or t('classroom.student')} #{self.number}"


class Mark(NamedTuple):
    """How a visible case went in a try."""

    is_correct: bool
    routed: list[str]


@dataclass(frozen=True)
class Entry:
    """A student's descriptions for the challenge, by tool. `correct` counts hidden cases, once scored."""

    descriptions: dict[str, str]
    submitted: bool = False
    correct: int | None = None
    # Of the last try that finished, by the case's key.
    marks: dict[str, Mark] = field(default_factory=dict)


def checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if len(name) > MAX_NAME_CHARS or not any(map(str.isalnum, name)):
        raise InputError(t("classroom.bad_name", limit=MAX_NAME_CHARS))
    return name


class ClassStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def rule(self, name: str, default: Any) -> Any:
        rows = self._database.rows("SELECT value FROM class_rules WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else default

    def set_rule(self, name: str, value: object) -> None:
        self._database.execute("INSERT OR REPLACE INTO class_rules VALUES (?, ?)", [name, json.dumps(value)])

    def students(self) -> list[Student]:
        return [Student(*row) for row in self._database.rows(f"{_STUDENTS} ORDER BY number")]

    def student(self, workspace: str) -> Student | None:
        rows = self._database.rows(f"{_STUDENTS} WHERE workspace = ?", [workspace])
        return Student(*rows[0]) if rows else None

    def workspace_of(self, token: str) -> str | None:
        rows = self._database.rows("SELECT workspace FROM students WHERE token_hash = ?", [_hash(token)])
        return rows[0][0] if rows else None

    def enrol(self, name: str) -> str:
        """A new student's token. Only its hash is kept."""
        token = secrets.token_urlsafe(32)
        sql = "INSERT INTO students (workspace, token_hash, name) VALUES (?, ?, ?)"
        self._database.execute(sql, [uuid.uuid4().hex, _hash(token), name])
        return token

    def rename(self, workspace: str, name: str) -> None:
        sql = "UPDATE students SET name = ? WHERE workspace = ?"
        self._database.execute(sql, [checked_name(name), workspace])

    def spend(self, workspace: str, limit: int) -> bool:
        """Count one request, unless the student has none left."""
        sql = "UPDATE students SET requests = requests + 1 WHERE workspace = ? AND requests < ? RETURNING 1"
        return bool(self._database.rows(sql, [workspace, limit]))

    def refund(self, workspace: str) -> None:
        sql = "UPDATE students SET requests = max(requests - 1, 0) WHERE workspace = ?"
        self._database.execute(sql, [workspace])

    def reset_requests(self, workspace: str) -> None:
        self._database.execute("UPDATE students SET requests = 0 WHERE workspace = ?", [workspace])

    def remove(self, workspace: str) -> None:
        """Delete a student, and their rows in every store."""
        tables = self._database.rows(
            "SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns "
            "WHERE tables.type = 'table' AND columns.name = 'workspace'"
        )
        with self._database.erasing():
            for (table,) in tables:
                self._database.execute(f"DELETE FROM {table} WHERE workspace = ?", [workspace])

    def entries(self) -> dict[str, Entry]:
        rows = self._database.rows(f"SELECT workspace, {_ENTRY} FROM challenge_entries")
        return {who: _entry(*columns) for who, *columns in rows}

    def entry(self, workspace: str) -> Entry:
        rows = self._database.rows(f"SELECT {_ENTRY} FROM challenge_entries WHERE workspace = ?", [workspace])
        return _entry(*rows[0]) if rows else Entry({})

    def save_entry(self, workspace: str, entry: Entry) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO challenge_entries VALUES (?, ?, ?, ?, ?)",
            [
                workspace,
                json.dumps(entry.descriptions),
                entry.submitted,
                entry.correct,
                json.dumps(entry.marks),
            ],
        )

    def clear_entries(self) -> None:
        with self._database.erasing():
            self._database.execute("DELETE FROM challenge_entries")


def _entry(descriptions: str, submitted: int, correct: int | None, marks: str) -> Entry:
    read = {key: Mark(*mark) for key, mark in json.loads(marks).items()}
    return Entry(json.loads(descriptions), bool(submitted), correct, read)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
