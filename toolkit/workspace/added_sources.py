"""The sources that the owner adds in the browser: definitions, and MCP servers by their address."""

import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import PurePath
from typing import Literal, TypeVar, get_args

from toolkit.store.database import Database
from toolkit.store.edits import EditStore
from toolkit.store.settings import SettingsStore
from toolkit.tools.formats.document import file_text
from toolkit.tools.formats.read import text_given
from toolkit.tools.sources import Source, definition_source, free_label, mcp_url_source
from toolkit.tools.sources.source import Choices
from toolkit.tools.toolset import Toolset

Answer = Literal["replace", "both", "text", "cancel"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)
Value = TypeVar("Value")


def may_hold_a_key(url: str) -> bool:
    """It has a query, a password or a long token in its path. Such an address is neither saved nor shown."""
    return bool(re.search(r"[?@]|(?<!/)/[^/]{20,}", url))


@dataclass(frozen=True)
class Clash:
    """Definitions that wait for the user's answer, since some of their names are in use."""

    text: str
    choices: Choices
    new: Toolset
    in_use: Toolset


class AddedSources:
    """`originals` gives every tool that is loaded now."""

    def __init__(
        self, database: Database, settings: SettingsStore, edits: EditStore, originals: Callable[[], Toolset]
    ) -> None:
        self._database = database
        self._settings = settings
        self._edits = edits
        self._originals = originals
        self._lock = threading.RLock()
        # By label or address. Each of these is replaced whole, so that other threads can walk it.
        self.sources: dict[str, Source] = {}
        self.clashes: dict[str, Clash] = {}
        # What was removed since the app started: its label, and what brings it back.
        self.removed: dict[str, tuple[str, Callable[[], None]]] = {}
        # Headers are not saved, as they hold secrets.
        self._headers: dict[str, Mapping[str, str]] = {}
        for label in settings.current.definitions:
            self._put(label, _source(label, self.text(label), self._choices(label)))
        for url in settings.current.mcp_urls:
            self._put(url, self._server(url, {}))

    def text(self, label: str) -> str:
        return str(self._settings.current.definitions[label]["text"])

    def add_definitions(self, name: str, data: bytes) -> str:
        """The label that they go by, which is among `clashes` if the user has to be asked first.

        Adding the same text again, as a double click does, changes nothing.
        """
        with self._lock:
            text = file_text(data, name)
            for label in self._settings.current.definitions:
                if self.text(label) == text and not self._choices(label).skipped:
                    return label
            definition_source(name, data)
            waiting = [label for label, clash in self.clashes.items() if clash.text != text]
            label = free_label(
                name.removesuffix(suffix := PurePath(name).suffix), suffix, [*self.sources, *waiting]
            )
            self.rewrite(label, text)
            return label

    def rewrite(self, label: str, text: str) -> None:
        """Give definitions new text. Only a name that is new to them raises the question again."""
        with self._lock:
            new, old = _source(label, text, Choices()).tools(), self.sources.get(label)
            choices = replace(self._choices(label), skipped=())
            new_names = new.without(old.tools().names if old else ()).names
            if in_use := self._originals().only(new_names):
                clash = Clash(text, choices, new.only(in_use.names), in_use)
                self.clashes = {**self.clashes, label: clash}
            else:
                self._keep(label, text, choices)

    def answer(self, label: str, answer: Answer) -> None:
        """A second answer, as from a double click, is ignored."""
        with self._lock:
            if not (clash := self.clashes.get(label)):
                return
            choices = replace(clash.choices, rewords=False)
            if answer == "replace":
                choices = replace(choices, replaces=[*choices.replaces, *(tool.id for tool in clash.in_use)])
            elif answer == "text":
                choices = replace(choices, skipped=clash.in_use.names)
                for tool in clash.in_use:
                    self._edits.change(tool, text_given(clash.new[tool.name]))
            if answer != "cancel" and _source(label, clash.text, choices).tools():
                self._keep(label, clash.text, choices)
            self.clashes = _without(self.clashes, label)

    def add_mcp_server(self, url: str, headers: Mapping[str, str]) -> None:
        """An address that is there already connects again with these headers."""
        with self._lock:
            source = self._server(url, headers)
            if not may_hold_a_key(url):
                self._settings.change(mcp_urls=list(dict.fromkeys([*self._settings.current.mcp_urls, url])))
            self._headers[url] = headers
            self._put(url, source)

    def remove(self, key: str) -> None:
        with self._lock:
            if not (source := self.sources.get(key)):
                return
            saved, undo = self._settings.current, self._undoing(key, source)
            with self._database.erasing():
                urls = [url for url in saved.mcp_urls if url != key]
                self._settings.change(definitions=_without(saved.definitions, key), mcp_urls=urls)
            self.sources = _without(self.sources, key)
            self.removed = {**self.removed, key: (source.label, undo)}
            source.close()

    def undo(self, key: str) -> None:
        with self._lock:
            if key in self.removed:
                self.removed[key][1]()

    def close(self) -> None:
        for source in self.sources.values():
            source.close()

    def _undoing(self, key: str, source: Source) -> Callable[[], None]:
        if source.kind == "mcp":
            return lambda: self.add_mcp_server(key, self._headers.get(key, {}))
        # Its edits go with it, or they would hide the text of the next tool that is defined under its name.
        text, choices, edits = self.text(key), self._choices(key), self._edits.take_out(source.place)

        def undo() -> None:
            self._keep(key, text, choices)
            self._edits.put_back(edits)

        return undo

    def _choices(self, label: str) -> Choices:
        return Choices(**_without(self._settings.current.definitions.get(label, {}), "text"))

    def _server(self, url: str, headers: Mapping[str, str]) -> Source:
        return mcp_url_source(url, headers, {each.label for each in _without(self.sources, url).values()})

    def _keep(self, label: str, text: str, choices: Choices) -> None:
        source, saved = _source(label, text, choices), {"text": text, **asdict(choices)}
        self._settings.change(definitions={**self._settings.current.definitions, label: saved})
        self._put(label, source)

    def _put(self, key: str, source: Source) -> None:
        old = self.sources.get(key)
        self.sources = {**self.sources, key: source}
        self.removed, self.clashes = _without(self.removed, key), _without(self.clashes, key)
        if old:
            old.close()


def _source(label: str, text: str, choices: Choices) -> Source:
    # With the mark, the encoding of text that is already decoded is not guessed again.
    return definition_source(label, text.encode("utf-8-sig"), choices)


def _without(table: Mapping[str, Value], key: str) -> dict[str, Value]:
    return {name: value for name, value in table.items() if name != key}
