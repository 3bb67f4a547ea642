"""A JSON Lines record of every tool call, rotated by size, with secrets masked."""

import json
import logging
import os
import re
from collections.abc import Collection
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from toolkit.agent.events import Event, ToolFinished
from toolkit.agent.turn import Turn
from toolkit.tools.environment import home
from toolkit.tools.tool import ToolCall, ToolResult

MAX_BYTES = 5_000_000
_OLD_FILES = 3
_MAX_TEXT_CHARS = 4000
_MAX_ITEMS = 100
_MASK = "***"
_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(
    r"(api.?key|_key|token|secret|passw(or)?d|authorization|credentials?|cookie)$", re.I
)
_SECRET_SHAPE = r"\b(?:sk-|gh[pousr]_|github_pat_|xox[bp]-|AIza|AKIA|Bearer )[\w.~+/-]{12,}"


class CallLog:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "calls.jsonl"
        self._handler = RotatingFileHandler(
            self.path, maxBytes=MAX_BYTES, backupCount=_OLD_FILES, encoding="utf-8", delay=True
        )

    def note(self, turn: Turn, event: Event, secrets: Collection[str] = ()) -> None:
        """Write a line if the event ends a call."""
        if isinstance(event, ToolFinished) and (offered := turn.offered):
            call = turn.step(event.call_id).call
            self.write(
                call, event.result, secrets, turn=turn.id, model=offered.model, protocol=offered.protocol
            )

    def write(self, call: ToolCall, result: ToolResult, secrets: Collection[str], **context: str) -> None:
        """Secrets in the environment need not be listed."""
        known = [*secrets, *(value for name, value in os.environ.items() if _SECRET_NAME.search(name))]
        literal = [re.escape(secret) for secret in known if len(secret) >= _SHORTEST_SECRET]
        line = {
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            **context,
            "name": call.name,
            "arguments": call.arguments,
            "success": result.success,
            "data": result.data,
            "error": result.error,
            "seconds": round(result.seconds, 4),
        }
        masked = _masked(line, re.compile("|".join([*literal, _SECRET_SHAPE])))
        self._handler.handle(logging.makeLogRecord({"msg": json.dumps(masked, ensure_ascii=False)}))
        # Closed after each line, since the app and the command line may both rotate the file.
        self._handler.close()


def _masked(value: Any, secret: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {
            key: _MASK if _SECRET_NAME.search(key) else _masked(item, secret) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_masked(item, secret) for item in value[:_MAX_ITEMS]]
    return secret.sub(_MASK, value)[:_MAX_TEXT_CHARS] if isinstance(value, str) else value
