"""A JSON Lines record of every tool call, rotated by size, with secrets masked."""

import json
import logging
import re
import sys
import threading
from collections.abc import Collection
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from toolkit.agent.events import Event, ToolFinished
from toolkit.agent.turn import Turn
from toolkit.common.environment import home
from toolkit.common.masking import masked
from toolkit.i18n import t
from toolkit.tools.tool import ToolCall, ToolResult

MAX_BYTES = 5_000_000
_OLD_FILES = 3
_MAX_TEXT_CHARS = 4000
_MAX_ITEMS = 100
_TURN = re.compile(rb'{"time": "[^"]*", "turn": "([^"]*)"')


class _Handler(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """The tool has run, so its turn goes on."""
        logging.getLogger(__name__).warning(
            t("store.log_failed", path=self.baseFilename, error=sys.exception())
        )


class CallLog:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "calls.jsonl"
        self._lock = threading.Lock()
        self._handler = _Handler(
            self.path, maxBytes=MAX_BYTES, backupCount=_OLD_FILES, encoding="utf-8", delay=True
        )

    def note(self, turn: Turn, event: Event) -> None:
        """Write a line if the event ends a call."""
        if isinstance(event, ToolFinished) and (offered := turn.offered):
            call = turn.step(event.call_id).call
            self.write(call, event.result, turn=turn.id, model=offered.model, protocol=offered.protocol)

    def write(self, call: ToolCall, result: ToolResult, **context: str) -> None:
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
        text = json.dumps(_cut(masked(line, also=call.arguments)), ensure_ascii=False)
        with self._lock:
            self._handler.handle(logging.makeLogRecord({"msg": text}))
            # Closed after each line, since the app and the command line may both rotate the file.
            self._handler.close()

    def forget(self, turn_ids: Collection[str]) -> None:
        """Take out the lines of turns that were deleted."""
        ids = {id.encode() for id in turn_ids}
        with self._lock:
            for path in filter(Path.is_file, self.path.parent.glob(f"{self.path.name}*")):
                lines = path.read_bytes().splitlines(keepends=True)
                kept = [line for line in lines if not ((turn := _TURN.match(line)) and turn[1] in ids)]
                if len(kept) < len(lines):
                    path.write_bytes(b"".join(kept))


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cut(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_cut(item) for item in value[:_MAX_ITEMS]]
    return value[:_MAX_TEXT_CHARS] if isinstance(value, str) else value
