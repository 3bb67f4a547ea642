"""An entry in a challenge keeps the marks of its last try."""

from sqlite3 import Connection


def keep_last_tries(connection: Connection) -> None:
    connection.execute("ALTER TABLE challenge_entries ADD COLUMN marks TEXT NOT NULL DEFAULT '{}'")
