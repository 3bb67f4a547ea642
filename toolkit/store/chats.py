"""Chats, saved event by event."""

import json
import time
from dataclasses import dataclass
from itertools import groupby

from toolkit.agent.events import Asked, Event, decode, encode
from toolkit.agent.turn import Turn
from toolkit.models.events import Progress, Reply
from toolkit.store.database import Database

_TITLE_CHARS = 60


@dataclass(frozen=True)
class ChatSummary:
    id: str
    title: str


class ChatStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def summaries(self) -> list[ChatSummary]:
        """The most recently used first."""
        sql = "SELECT id, title FROM chats WHERE workspace = ? AND replay_of IS NULL ORDER BY updated DESC"
        return [ChatSummary(*row) for row in self._database.rows(sql, [self._workspace])]

    def turns(self, chat_id: str) -> list[Turn]:
        rows = self._database.rows(
            "SELECT turn, body FROM events JOIN chats ON chats.id = chat WHERE chat = ? AND workspace = ? "
            "ORDER BY min(events.id) OVER (PARTITION BY turn), events.id",
            [chat_id, self._workspace],
        )
        return [
            Turn((decode(json.loads(body)) for _, body in group), turn_id)
            for turn_id, group in groupby(rows, key=lambda row: row[0])
        ]

    def turn_ids(self, chat_id: str | None = None) -> set[str]:
        """Those of one chat and its replays, or of every chat."""
        rows = self._database.rows(
            "SELECT turn FROM events JOIN chats ON chats.id = chat "
            "WHERE workspace = ? AND coalesce(?, chat) IN (chat, replay_of)",
            [self._workspace, chat_id],
        )
        return {turn for (turn,) in rows}

    def append(self, chat_id: str, turn_id: str, event: Event, replay_of: str | None = None) -> None:
        """A replay is a chat that is not listed, and is deleted with the chat that it replays."""
        if isinstance(event, Progress):
            return
        encoded = encode(event)
        with self._database.transaction():
            if isinstance(event, Asked):
                title = " ".join(event.prompt.split())[:_TITLE_CHARS]
                self._database.execute(
                    "INSERT INTO chats VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT (id) DO UPDATE SET updated = excluded.updated",
                    [chat_id, self._workspace, title, time.time(), replay_of],
                )
            if isinstance(event, Reply):
                # The reply holds all that its pieces did.
                self._database.execute(
                    "DELETE FROM events WHERE chat = ? AND turn = ? "
                    "AND kind IN ('TextDelta', 'ReasoningDelta', 'CallBegun')",
                    [chat_id, turn_id],
                )
            self._database.execute(
                "INSERT INTO events (chat, turn, kind, body) VALUES (?, ?, ?, ?)",
                [chat_id, turn_id, encoded["kind"], json.dumps(encoded)],
            )

    def rename(self, chat_id: str, title: str) -> None:
        sql = "UPDATE chats SET title = ? WHERE id = ? AND workspace = ?"
        self._database.execute(sql, [title, chat_id, self._workspace])

    def delete(self, chat_id: str) -> None:
        sql = "DELETE FROM chats WHERE id = ? AND workspace = ?"
        with self._database.erasing():
            self._database.execute(sql, [chat_id, self._workspace])
