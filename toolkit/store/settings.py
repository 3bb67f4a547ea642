"""A workspace's settings. No key or header is ever among them."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from toolkit.agent.setup import DEFAULT_MAX_ROUNDS
from toolkit.store.database import Database
from toolkit.tools.tool import JsonObject


@dataclass(frozen=True)
class Settings:
    """None means the default, which may depend on the browser or the environment.

    Each field is stored under its own name, so renaming one takes a migration.
    """

    language: str | None = None
    system_prompt: str | None = None
    max_rounds: int = DEFAULT_MAX_ROUNDS
    # The fields of the `ModelChoice` in use, and of the last endpoint that was set up.
    model: JsonObject | None = None
    endpoint: JsonObject | None = None
    # These two hold tools by their id. A bare name, as version 1 saved it, stands for any tool of that name.
    switched_off: list[str] = field(default_factory=list)
    groups: dict[str, list[str]] = field(default_factory=dict)
    # The name of each always-allowed tool, by its `trust_key`.
    trusted: dict[str, str] = field(default_factory=dict)
    # Sources added in the browser: the text and `Choices` of definitions by label, and MCP addresses.
    definitions: dict[str, JsonObject] = field(default_factory=dict)
    mcp_urls: list[str] = field(default_factory=list)


class SettingsStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace
        rows = database.rows("SELECT name, value FROM settings WHERE workspace = ?", [workspace])
        self.current = Settings(**{name: json.loads(value) for name, value in rows})

    def change(self, **changes: Any) -> None:
        with self._database.transaction():
            changed = replace(self.current, **changes)
            for name, value in changes.items():
                sql = "INSERT OR REPLACE INTO settings VALUES (?, ?, ?)"
                self._database.execute(sql, [self._workspace, name, json.dumps(value)])
            self.current = changed
