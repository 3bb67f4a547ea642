"""A workspace's tools: their sources, the uploads that they read, and the user's edits and switches."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from toolkit.i18n import InputError, t
from toolkit.models.guided.prompt_cache import erase_prompts
from toolkit.store.database import OWNER, Database
from toolkit.store.edits import EditStore
from toolkit.store.settings import SettingsStore
from toolkit.store.uploads import UploadStore
from toolkit.tools.builtin import BuiltinContext, builtin_tools, check_upload
from toolkit.tools.sources import Source
from toolkit.tools.sources.merge import Merge
from toolkit.tools.tables.table import Choice
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Edit, Toolset
from toolkit.workspace.added_sources import AddedSources

# All of one student's uploads together, so that a class fits in a laptop's memory.
MAX_STUDENT_UPLOAD_MB = 5


class Toolbox:
    def __init__(
        self, database: Database, workspace: str, settings: SettingsStore, shared: Sequence[Source]
    ) -> None:
        self.edits = EditStore(database, workspace)
        self._is_owner = workspace == OWNER
        self.timezone: str | None = None
        self.shared_sources = shared
        self._settings = settings
        self._upload_store = UploadStore(database, workspace)
        self.uploads = self._upload_store.all()
        self.added = AddedSources(database, settings, self.edits, self.originals)
        # The members of each group that was deleted since the app started.
        self.deleted_groups: dict[str, list[str]] = {}

    @property
    def sources(self) -> list[Source]:
        return [*self.shared_sources, *self.added.sources.values()]

    def merge(self) -> Merge:
        context = BuiltinContext(self.timezone, self.uploads, may_send_email=self._is_owner)
        return Merge(self.sources, builtin_tools(context))

    def originals(self) -> Toolset:
        """Every tool, as its source has it."""
        return self.merge().tools

    def edited(self) -> Toolset:
        return self.edits.applied(self.originals(), self._settings.current.switched_off)

    def enabled(self) -> Toolset:
        tools = self.edited()
        return tools.without(names_of(tools, self._settings.current.switched_off))

    def switched_off(self) -> set[str]:
        return set(names_of(self.originals(), self._settings.current.switched_off))

    def is_on(self, tool: Tool) -> bool:
        return not names_of([tool], self._settings.current.switched_off)

    def badges(self) -> dict[str, str]:
        """The key of the text to show beside each tool that has an edit."""
        tools = self.originals()
        held = {tool.name: "toolspage.edit_held" for tool in tools if self.edits.held(tool)}
        return dict.fromkeys(self.edits.in_force(tools), "sidebar.edited") | held

    def edit(self, name: str, change: Edit) -> None:
        """Change some of a tool's text, and keep its other edits."""
        if original := self.originals().get(name):
            self.edits.change(original, change)

    def switch(self, names: Collection[str], on: bool) -> None:
        self.switch_tools(list(self.originals().only(names)), on)

    def switch_tools(self, tools: Collection[Tool], on: bool) -> None:
        off = _other_than(tools, self._settings.current.switched_off)
        self._settings.change(switched_off=off if on else [*off, *(tool.id for tool in tools)])

    def named_groups(self, tools: Toolset) -> dict[str, list[str]]:
        """Each of the user's groups, with those of its members that are loaded."""
        return {name: names_of(tools, members) for name, members in self._settings.current.groups.items()}

    def groups(self, tools: Toolset) -> dict[str, list[str]]:
        """The user's groups that have a tool to switch, and one for each source when there are several."""
        by_source: dict[str, list[str]] = {}
        for tool in tools:
            by_source.setdefault(tool.source, []).append(tool.name)
        named = {name: members for name, members in self.named_groups(tools).items() if members}
        return {**(by_source if len(by_source) > 1 else {}), **named}

    def set_group(self, name: str, members: Sequence[str]) -> None:
        """Members whose source is away for now stay in the group."""
        name, tools, groups = name.strip(), self.originals(), self._settings.current.groups
        if not name:
            raise InputError(t("toolspage.group_needs_name"))
        if name not in groups and any(tool.source == name for tool in tools):
            raise InputError(t("toolspage.group_is_source", name=name))
        away = _other_than(tools, groups.get(name, []))
        self._settings.change(groups={**groups, name: [*(tool.id for tool in tools.only(members)), *away]})
        self.deleted_groups.pop(name, None)

    def delete_group(self, name: str) -> None:
        groups = dict(self._settings.current.groups)
        if name in groups:
            self.deleted_groups[name] = groups.pop(name)
            self._settings.change(groups=groups)

    def restore_group(self, name: str) -> None:
        if name in self.deleted_groups:
            self._settings.change(
                groups={**self._settings.current.groups, name: self.deleted_groups.pop(name)}
            )

    def upload(self, name: str, data: bytes) -> None:
        total = len(data) + sum(upload.size for kept, upload in self.uploads.items() if kept != name)
        if not self._is_owner and total > MAX_STUDENT_UPLOAD_MB * 2**20:
            raise InputError(t("classroom.uploads_full", limit=MAX_STUDENT_UPLOAD_MB))
        checked = check_upload(name, data)
        self._upload_store.save(name, data, checked.contents)
        self.uploads = {**self.uploads, name: checked}

    def choose_row(self, name: str, sheet: str, line: int, choice: Choice) -> None:
        if name in self.uploads:
            self.uploads = {
                **self.uploads,
                name: self._upload_store.choose_row(name, sheet, line, choice),
            }

    def delete_upload(self, name: str) -> None:
        self._upload_store.delete(name)
        erase_prompts()
        self.uploads = {kept: upload for kept, upload in self.uploads.items() if kept != name}

    def add_definitions(self, name: str, data: bytes) -> str:
        self._require_owner()
        return self.added.add_definitions(name, data)

    def add_mcp_server(self, url: str, headers: Mapping[str, str]) -> None:
        self._require_owner()
        self.added.add_mcp_server(url, headers)

    def close(self) -> None:
        self.added.close()

    def _require_owner(self) -> None:
        if not self._is_owner:
            raise InputError(t("classroom.teacher_only"))


def names_of(tools: Iterable[Tool], saved: Collection[str]) -> list[str]:
    """The names of the tools whose ids were saved. Version 1 saved bare names."""
    ids = set(saved)
    return [tool.name for tool in tools if tool.id in ids or tool.name in ids]


def _other_than(tools: Iterable[Tool], saved: Collection[str]) -> list[str]:
    ids = {id for tool in tools for id in (tool.id, tool.name)}
    return [id for id in saved if id not in ids]
