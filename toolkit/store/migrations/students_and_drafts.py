"""A removed student's number is not given again, and unsent text gets a table."""

from sqlite3 import Connection

_STATEMENTS = (
    """CREATE TABLE new_students (
        number INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL UNIQUE,
        token_hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, requests INTEGER NOT NULL DEFAULT 0)""",
    "INSERT INTO new_students SELECT number, workspace, token_hash, name, requests FROM students",
    "DROP TABLE students",
    "ALTER TABLE new_students RENAME TO students",
    """CREATE TABLE drafts (
        workspace TEXT NOT NULL, key TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (workspace, key))""",
)


def keep_numbers_and_drafts(connection: Connection) -> None:
    for statement in _STATEMENTS:
        connection.execute(statement)
