"""Every version of every edited description."""

import json
import time
from dataclasses import dataclass

from toolkit.store.database import OWNER, Database
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Edit, Toolset


@dataclass(frozen=True)
class Version:
    """An edit, with the source's own text when it was made. An empty edit is a reset."""

    edit: Edit
    base: Edit
    saved: float


class EditStore:
    """Edits go by the tool's name, so they follow a tool whose file moves."""

    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace
        self._versions: dict[str, list[Version]] = {}
        sql = "SELECT tool, edit, base, saved FROM edits WHERE workspace = ? ORDER BY id"
        for name, edit, base, saved in database.rows(sql, [workspace]):
            version = Version(Edit(**json.loads(edit)), Edit(**json.loads(base)), saved)
            self._versions.setdefault(name, []).append(version)

    def versions(self, name: str) -> list[Version]:
        """The oldest first."""
        return self._versions.get(name, [])

    def current(self) -> dict[str, Edit]:
        return {name: versions[-1].edit for name, versions in self._versions.items() if versions[-1].edit}

    def save(self, original: Tool, edit: Edit) -> None:
        """Keep a new version, less whatever only repeats the source's own text."""
        version = Version(edit.beyond(original), Edit.text_of(original), time.time())
        latest = self.versions(original.name)[-1:] or [Version(Edit(), version.base, 0)]
        if (latest[0].edit, latest[0].base) == (version.edit, version.base):
            return
        self._database.execute(
            "INSERT INTO edits (workspace, tool, edit, base, saved) VALUES (?, ?, ?, ?, ?)",
            [self._workspace, original.name, _dump(version.edit), _dump(version.base), version.saved],
        )
        self._versions = {**self._versions, original.name: [*self.versions(original.name), version]}


def saved_edits(tools: Toolset) -> dict[str, Edit]:
    """What the app's owner has saved from the browser for these tools."""
    database = Database()
    edits = EditStore(database, OWNER).current()
    database.close()
    return {name: edit for name, edit in edits.items() if name in tools}


def _dump(edit: Edit) -> str:
    return json.dumps({"description": edit.description, "parameters": dict(edit.parameters)})
