"""A workspace's tools: their sources, the uploads that they read, and the user's edits and switches."""

import re
from collections.abc import Collection, Mapping, Sequence

from toolkit.i18n import InputError, t
from toolkit.store.database import OWNER, Database
from toolkit.store.edits import EditStore
from toolkit.store.settings import SettingsStore
from toolkit.store.uploads import UploadStore
from toolkit.tools.builtin import BuiltinContext, builtin_tools, check_upload
from toolkit.tools.sources import Source, combine, definition_source, mcp_url_source
from toolkit.tools.text import decode_text
from toolkit.tools.toolset import Edit, Toolset

MAX_DESCRIPTION_CHARS = 20_000
# All of one student's uploads together, so that a class fits in a laptop's memory.
MAX_STUDENT_UPLOAD_MB = 5
# A query, a password or a long token in the path. Such an address lasts only as long as the app runs.
_MAY_HOLD_A_KEY = re.compile(r"[?@]|(?<!/)/[^/]{20,}")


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
        saved = settings.current
        # Sources added in the browser, by label or address. Headers are not saved, as they hold secrets.
        self.own_sources: dict[str, Source] = {
            **{label: definition_source(label, text.encode()) for label, text in saved.definitions.items()},
            **{url: mcp_url_source(url, {}) for url in saved.mcp_urls},
        }
        self.secrets: list[str] = []

    @property
    def sources(self) -> list[Source]:
        return [*self.shared_sources, *self.own_sources.values()]

    def originals(self) -> Toolset:
        """Every tool, as its source has it."""
        context = BuiltinContext(self.timezone, self.uploads, may_send_email=self._is_owner)
        return combine(self.sources, builtin_tools(context))

    def edited(self) -> Toolset:
        return self.originals().edited(self.edits.current())

    def enabled(self) -> Toolset:
        return self.edited().without(self.switched_off())

    def switched_off(self) -> set[str]:
        return set(self._settings.current.switched_off)

    def badges(self) -> dict[str, str]:
        """The key of the text to show beside each tool that has an edit."""
        return dict.fromkeys(self.edits.current(), "sidebar.edited")

    def edit(self, name: str, change: Edit) -> None:
        """Change some of a tool's text, and keep its other edits."""
        longest = max(map(len, [change.description or "", *change.parameters.values()]))
        if longest > MAX_DESCRIPTION_CHARS:
            raise InputError(t("sidebar.too_long", length=longest, limit=MAX_DESCRIPTION_CHARS))
        current = self.edits.current().get(name, Edit())
        description = current.description if change.description is None else change.description
        self.restore(name, Edit(description, {**current.parameters, **change.parameters}))

    def restore(self, name: str, edit: Edit) -> None:
        """Make this the tool's whole edit. An empty one resets it."""
        if original := self.originals().get(name):
            self.edits.save(original, edit)

    def switch(self, names: Collection[str], on: bool) -> None:
        off = set(self._settings.current.switched_off)
        self._settings.change(switched_off=sorted(off.difference(names) if on else off.union(names)))

    def groups(self, tools: Toolset) -> dict[str, list[str]]:
        """The user's named groups, and one for each source when there are several."""
        by_source: dict[str, list[str]] = {}
        for tool in tools:
            by_source.setdefault(tool.source, []).append(tool.name)
        named = {name: tools.only(members).names for name, members in self._settings.current.groups.items()}
        return {**(by_source if len(by_source) > 1 else {}), **named}

    def set_group(self, name: str, members: Sequence[str]) -> None:
        """A group with no members is deleted."""
        if not name.strip():
            raise InputError(t("toolspage.group_needs_name"))
        groups = {**self._settings.current.groups, name.strip(): list(members)}
        self._settings.change(groups={name: members for name, members in groups.items() if members})

    def upload(self, name: str, data: bytes) -> None:
        total = len(data) + sum(upload.size for kept, upload in self.uploads.items() if kept != name)
        if not self._is_owner and total > MAX_STUDENT_UPLOAD_MB * 2**20:
            raise InputError(t("classroom.uploads_full", limit=MAX_STUDENT_UPLOAD_MB))
        checked = check_upload(name, data)
        self._upload_store.save(name, data, checked.contents)
        self.uploads = {**self.uploads, name: checked}

    def choose_row(self, name: str, sheet: str, line: int, is_counted: bool) -> None:
        if name in self.uploads:
            self.uploads = {
                **self.uploads,
                name: self._upload_store.choose_row(name, sheet, line, is_counted),
            }

    def delete_upload(self, name: str) -> None:
        self._upload_store.delete(name)
        self.uploads = {kept: upload for kept, upload in self.uploads.items() if kept != name}

    def add_definitions(self, label: str, data: bytes) -> None:
        self._require_owner()
        source = definition_source(label, data)
        combine([*self.sources, source])
        self._settings.change(
            definitions={**self._settings.current.definitions, label: decode_text(data, label)}
        )
        self._put_source(label, source)

    def add_mcp_server(self, url: str, headers: Mapping[str, str]) -> None:
        self._require_owner()
        source = mcp_url_source(url, headers)
        self.secrets += [value.split()[-1] for value in headers.values() if value.strip()]
        if not _MAY_HOLD_A_KEY.search(url):
            self._settings.change(mcp_urls=list(dict.fromkeys([*self._settings.current.mcp_urls, url])))
        self._put_source(url, source)

    def remove_source(self, key: str) -> None:
        saved = self._settings.current
        self._settings.change(
            definitions={label: text for label, text in saved.definitions.items() if label != key},
            mcp_urls=[url for url in saved.mcp_urls if url != key],
        )
        self._put_source(key, None)

    def close(self) -> None:
        for source in self.own_sources.values():
            source.close()

    def _require_owner(self) -> None:
        if not self._is_owner:
            raise InputError(t("classroom.teacher_only"))

    def _put_source(self, key: str, source: Source | None) -> None:
        old = self.own_sources.get(key)
        self.own_sources = {name: kept for name, kept in {**self.own_sources, key: source}.items() if kept}
        if old:
            old.close()
