"""The one SQLite file that holds what users save."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from toolkit.i18n import t
from toolkit.tools.environment import home

SCHEMA_VERSION = 1
# The workspace of the person who started the app.
OWNER = "owner"


class StoreError(OSError):
    """The database cannot be read or written, as when the disk is full."""


class Database:
    """One connection that threads share. Each store declares its own tables with `declare`."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "toolglass.sqlite3"
        self._lock = threading.RLock()
        self._declared: set[str] = set()
        with self._using():
            self._connection = sqlite3.connect(
                self.path, timeout=10, isolation_level=None, check_same_thread=False
            )
        [(version,)] = self.rows("PRAGMA user_version")
        if version > SCHEMA_VERSION:
            raise StoreError(t("store.newer", path=self.path, version=version, known=SCHEMA_VERSION))
        self.declare(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            f"PRAGMA secure_delete = FAST; PRAGMA user_version = {SCHEMA_VERSION};"
        )

    def declare(self, script: str) -> None:
        """Run `CREATE ... IF NOT EXISTS` statements, once."""
        with self._using():
            if script not in self._declared:
                self._connection.executescript(script)
                self._declared.add(script)

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._using():
            return self._connection.execute(sql, parameters).fetchall()

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        """Run a statement, and return the id of any row that it inserted."""
        with self._using():
            return self._connection.execute(sql, parameters).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's statements take effect, or none. A block within another is part of it."""
        with self._using():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def close(self) -> None:
        with self._using():
            self._connection.close()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                raise StoreError(t("store.failed", path=self.path, error=error)) from error
