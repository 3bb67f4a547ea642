"""A case keeps the digests of its earlier prompts, so that deleting it reaches the runs made with those."""

from sqlite3 import Connection


def keep_former_prompts(connection: Connection) -> None:
    connection.execute("ALTER TABLE cases ADD COLUMN former_prompts TEXT NOT NULL DEFAULT ''")
