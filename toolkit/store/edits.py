"""Every version of every edited description, under the id of its tool."""

import json
import logging
import threading
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from toolkit.i18n import InputError, t
from toolkit.store.database import OWNER, Database
from toolkit.store.settings import SettingsStore
from toolkit.tools.instructions import server_id, with_instructions
from toolkit.tools.sources.merge import with_distinct_names
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Edit, Toolset

MAX_DESCRIPTION_CHARS = 20_000


@dataclass(frozen=True)
class Version:
    """An edit, with the source's own text when it was made. An empty edit is a reset."""

    edit: Edit
    base: Edit
    saved: float


class EditStore:
    """Each method takes tools as their sources have them now."""

    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace
        self._lock = threading.RLock()
        self._versions: dict[str, list[Version]] = {}
        sql = "SELECT tool, edit, base, saved FROM edits WHERE workspace = ? ORDER BY id"
        for id, edit, base, saved in database.rows(sql, [workspace]):
            version = Version(Edit(**json.loads(edit)), Edit(**json.loads(base)), saved)
            self._versions.setdefault(id, []).append(version)

    def versions(self, tool: Tool) -> list[Version]:
        """The oldest first."""
        with self._lock:
            self._claim_by_name(tool)
            self._end_where_source_agrees(tool)
            return list(self._versions.get(tool.id, []))

    def in_force(self, tools: Iterable[Tool]) -> dict[str, Edit]:
        """By the tool's name."""
        edits = ((tool, self._latest(tool).edit.beyond(tool)) for tool in tools)
        return {tool.name: kept for tool, edit in edits if edit and (kept := edit.without(self.held(tool)))}

    def applied(self, tools: Toolset, switched_off: Collection[str]) -> Toolset:
        """The tools with their edits, and with their servers' instructions as edited or switched off."""
        servers = instructions_as_tools(tools)
        edited = servers.edited(self.in_force(servers))
        texts = {each.id: "" if each.id in switched_off else each.description for each in edited}
        return with_instructions(tools.edited(self.in_force(tools)), texts)

    def held(self, tool: Tool) -> Edit:
        """The part of an edit that waits for the user's choice, since the source's text has moved on."""
        latest = self._latest(tool)
        # A built-in tool's text changes with the language and with upgrades, never by the user's hand.
        if not latest.edit or (tool.source == "builtin" and not tool.reworded_by):
            return Edit()
        return latest.edit.beyond(tool).only(latest.base.beyond(tool))

    def from_elsewhere(self, tool: Tool) -> Edit:
        """The latest edit of a tool of this name in another source, as after its file has moved."""
        name = tool.id.partition("#")[2]
        with self._lock:
            found = [
                versions[-1]
                for id, versions in self._versions.items()
                if id != tool.id and id.split("#", 1)[-1] == name
            ]
        return max(found, key=lambda version: version.saved).edit.beyond(tool) if found else Edit()

    def change(self, tool: Tool, change: Edit) -> None:
        """Change some of a tool's text. The rest of its edit stays, and so does any hold on it."""
        longest = max(map(len, [change.description or "", *change.parameters.values()]))
        if longest > MAX_DESCRIPTION_CHARS:
            raise InputError(t("sidebar.too_long", length=longest, limit=MAX_DESCRIPTION_CHARS))
        with self._lock:
            latest = self._latest(tool)
            base = latest.base | Edit.text_of(tool).only(change)
            self._save(tool, latest.edit.without(change) | change.beyond(tool), base)

    def replace(self, tool: Tool, edit: Edit) -> None:
        """Make this the tool's whole edit. An empty one resets it."""
        with self._lock:
            self._save(tool, edit.beyond(tool), Edit.text_of(tool))

    def take_out(self, place: str) -> dict[str, list[Version]]:
        """Delete the edits of one source, and return them for `put_back`."""
        with self._lock:
            taken = {id: versions for id, versions in self._versions.items() if id.startswith(f"{place}#")}
            for id in taken:
                sql = "DELETE FROM edits WHERE workspace = ? AND tool = ?"
                with self._database.erasing():
                    self._database.execute(sql, [self._workspace, id])
                del self._versions[id]
            return taken

    def put_back(self, taken: Mapping[str, Sequence[Version]]) -> None:
        with self._lock:
            for id, versions in taken.items():
                for version in versions:
                    self._append(id, version)

    def _latest(self, tool: Tool) -> Version:
        versions = self.versions(tool)
        return versions[-1] if versions else Version(Edit(), Edit.text_of(tool), 0)

    def _save(self, tool: Tool, edit: Edit, base: Edit) -> None:
        latest = self._latest(tool)
        if (latest.edit, latest.base.only(edit)) != (edit, base.only(edit)):
            self._append(tool.id, Version(edit, base, time.time()))

    def _append(self, id: str, version: Version) -> None:
        self._database.execute(
            "INSERT INTO edits (workspace, tool, edit, base, saved) VALUES (?, ?, ?, ?, ?)",
            [self._workspace, id, _dump(version.edit), _dump(version.base), version.saved],
        )
        self._versions.setdefault(id, []).append(version)

    def _claim_by_name(self, tool: Tool) -> None:
        """Version 1 saved a bare name. The first tool with that name and the same text takes its edits."""
        unclaimed = self._versions.get(tool.name)
        if (
            unclaimed
            and tool.id
            and tool.id not in self._versions
            and unclaimed[-1].base == Edit.text_of(tool).only(unclaimed[-1].base)
        ):
            sql = "UPDATE edits SET tool = ? WHERE workspace = ? AND tool = ?"
            self._database.execute(sql, [tool.id, self._workspace, tool.name])
            self._versions[tool.id] = self._versions.pop(tool.name)

    def _end_where_source_agrees(self, tool: Tool) -> None:
        # A definition file that agrees may be gone at the next launch, so it ends nothing.
        if tool.id in self._versions and not tool.reworded_by:
            latest = self._versions[tool.id][-1]
            if (left := latest.edit.beyond(tool)) != latest.edit:
                self._append(tool.id, Version(left, latest.base, time.time()))


def instructions_as_tools(tools: Toolset) -> Toolset:
    """Each server's instructions as the description of a stand-in, to be edited and switched as a tool is."""
    servers = {server_id(tool): tool for tool in tools if tool.instructions.strip()}
    stand_ins = (
        Tool(tool.source, tool.instructions, source=tool.source, id=id) for id, tool in servers.items()
    )
    return Toolset(with_distinct_names(stand_ins))


def with_saved_edits(tools: Toolset) -> Toolset:
    """The tools as the app's owner has edited them in the browser."""
    with closing(Database()) as database:
        store = EditStore(database, OWNER)
        if held := [tool.name for tool in [*tools, *instructions_as_tools(tools)] if store.held(tool)]:
            logging.getLogger(__name__).warning(t("toolspage.edits_held", names=", ".join(held)))
        return store.applied(tools, SettingsStore(database, OWNER).current.switched_off)


def _dump(edit: Edit) -> str:
    return json.dumps({"description": edit.description, "parameters": dict(edit.parameters)})
