"""The one SQLite file that holds what users save."""

import glob
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from toolkit.common.environment import home
from toolkit.i18n import t
from toolkit.store.migrations import MIGRATIONS

SCHEMA_VERSION = 1 + len(MIGRATIONS)
# The workspace of the person who started the app.
OWNER = "owner"


class StoreError(OSError):
    """The database cannot be read or written, as when the disk is full."""


class Database:
    """One connection that threads share. Opening a file brings it up to date."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "toolglass.sqlite3"
        self._lock = threading.RLock()
        with self._using():
            self._connection = sqlite3.connect(
                self.path, timeout=10, isolation_level=None, check_same_thread=False
            )
        if (version := self._version) > SCHEMA_VERSION:
            raise StoreError(t("store.newer", path=self.path, version=version, known=SCHEMA_VERSION))
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
            self.rows(f"PRAGMA {pragma}")
        if version < SCHEMA_VERSION:
            self._migrate(version)
        self.execute("PRAGMA foreign_keys = ON")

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

    @contextmanager
    def erasing(self) -> Iterator[None]:
        """A transaction for what a user deletes. Afterwards no file holds it: not the WAL, not a copy."""
        with self._using():
            changes = self._connection.total_changes
            with self.transaction():
                yield
            if self._connection.total_changes > changes:
                self._empty_wal()
                for copy in self.path.parent.glob(f"{glob.escape(self.path.name)}.v[0-9]*"):
                    copy.unlink(missing_ok=True)

    def close(self) -> None:
        with self._using():
            self._connection.close()

    @property
    def _version(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def _migrate(self, found: int) -> None:
        # Version 1 left deleted rows in its free pages.
        self.execute("VACUUM")
        for version, migration in enumerate(MIGRATIONS, 1):
            with self.transaction():
                # Read under the write lock, as another process may be migrating too.
                if self._version > version:
                    continue
                if version == found:
                    self._keep_copy(version)
                migration(self._connection)
                self.execute(f"PRAGMA user_version = {version + 1}")
        self._empty_wal()

    def _keep_copy(self, version: int) -> None:
        """The release that wrote the file can open the copy."""
        unfinished = Path(f"{self.path}.v{version}.partial")
        unfinished.unlink(missing_ok=True)
        # VACUUM cannot run in this connection's transaction.
        with closing(sqlite3.connect(self.path)) as reader:
            reader.execute("VACUUM INTO ?", [str(unfinished)])
        unfinished.replace(unfinished.with_suffix(""))

    def _empty_wal(self) -> None:
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                raise StoreError(t("store.failed", path=self.path, error=error)) from error
