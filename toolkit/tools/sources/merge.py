"""Making one toolset of several sources."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count

from toolkit.tools.formats.dialects import with_text_of
from toolkit.tools.formats.message import Message
from toolkit.tools.formats.read import schema_key, text_given, written_entry
from toolkit.tools.sources.source import Contents, Source
from toolkit.tools.tool import Tool, fingerprint
from toolkit.tools.toolset import Edit, Toolset

_DEFINING = ("definitions", "upload")
_MAX_PREFIX_CHARS = 24
_MAX_NAMES_LISTED = 5


def combine(sources: Sequence[Source], builtin: Toolset | None = None, *, overrides: bool = True) -> Toolset:
    """The tools in the order of their sources. With `overrides=False`, each keeps the text it first had."""
    return Merge(sources, builtin, overrides=overrides).tools


class Merge:
    """The combined tools, and for each source what became of those whose names were in use."""

    def __init__(
        self, sources: Sequence[Source], builtin: Toolset | None = None, *, overrides: bool = True
    ) -> None:
        self.notices: dict[Source, list[Message]] = {source: [] for source in sources}
        self._overrides = overrides
        self._read = {
            source: Contents(builtin)
            if source.kind == "builtin" and builtin is not None
            else source.contents()
            for source in sources
        }
        self._places: dict[str, int] = {}
        self._tools: dict[str, Tool] = {}
        coded = [(each, tool) for each in sources if each.kind not in _DEFINING for tool in self._of(each)]
        for (source, _), tool in zip(coded, with_distinct_names(tool for _, tool in coded), strict=True):
            self._put(source, tool)
        for source in sources:
            if source.kind == "definitions" or source.choices.rewords:
                self._layer(source)
            elif source.kind == "upload":
                self._add_own(source)
        self.tools = Toolset(sorted(self._tools.values(), key=lambda tool: self._places[tool.name]))

    def _of(self, source: Source) -> list[Tool]:
        return [
            tool if tool.id else replace(tool, id=source.id_of(tool)) for tool in self._read[source].tools
        ]

    def _put(self, source: Source, tool: Tool) -> None:
        self._places.setdefault(tool.name, list(self._read).index(source))
        self._tools[tool.name] = tool

    def _note(self, source: Source, key: str, **values: object) -> None:
        self.notices[source].append(Message(key, name=source.label, **values))

    def _add_own(self, source: Source) -> None:
        own = self._of(source)
        taken = {*self._tools, *(tool.name for tool in own)}
        for tool in own:
            other = self._tools.get(tool.name)
            if other and other.id in source.choices.replaces:
                self._note(source, "replaces", tool=tool.name, other=other.source)
            elif other:
                tool = replace(tool, name=_prefixed("my", tool.name, taken))
                taken.add(tool.name)
                self._note(source, "renamed", tool=other.name, other=other.source, new=tool.name)
            self._put(source, tool)

    def _layer(self, source: Source) -> None:
        definitions = self._of(source)
        loaded = [(self._tools[each.name], each) for each in definitions if each.name in self._tools]
        # What `tune` and `export` write must not bring back the tools that their source has dropped.
        repeated = [tool for tool, definition in loaded if _repeats_schema(definition, tool)]
        copies_code = any(tool.function for tool in repeated)
        copies_file = self._are_most_of_a_file(repeated)
        left_out = []
        for definition in definitions:
            if definition.name not in self._tools:
                # What comes from a browser must not reach a function that nobody offered as a tool.
                tool = definition if source.kind == "upload" else _bound(definition, self._read.values())
                if source.kind == "definitions" and (copies_file or (copies_code and not tool.function)):
                    left_out.append(tool.name)
                else:
                    self._put(source, tool)
        if left_out:
            more = "…" if len(left_out) > _MAX_NAMES_LISTED else ""
            self._note(
                source, "left_out", count=len(left_out), tools=", ".join(left_out[:_MAX_NAMES_LISTED]) + more
            )
        for tool, definition in loaded if self._overrides else []:
            if _states_schema(definition, tool) and not _repeats_schema(definition, tool):
                self._note(source, "other_schema", tool=tool.name, other=tool.source)
            self._put(source, replace(_overridden(tool, definition), id=tool.id, reworded_by=source.label))

    def _are_most_of_a_file(self, tools: Sequence[Tool]) -> bool:
        """Two definition files that merely share a few tools are not copies of each other."""
        ids = {tool.id for tool in tools}
        files = (self._of(source) for source in self._read if source.kind == "definitions")
        return any(2 * sum(tool.id in ids for tool in listed) > len(listed) for listed in files)


def with_distinct_names(tools: Iterable[Tool]) -> list[Tool]:
    """The first tool of a name keeps it, and later ones take their source as a prefix."""
    listed = list(tools)
    taken = {tool.name for tool in listed}
    seen = set()
    for index, tool in enumerate(listed):
        if tool.name in seen:
            words = re.findall(r"[A-Za-z0-9]+", tool.source.removesuffix(".py"))
            prefix = "_".join(words)[:_MAX_PREFIX_CHARS] or "other"
            listed[index] = replace(tool, name=_prefixed(prefix, tool.name, taken))
            taken.add(listed[index].name)
        seen.add(tool.name)
    return listed


def _prefixed(prefix: str, name: str, taken: Collection[str]) -> str:
    names = (f"{prefix}{number if number > 1 else ''}_{name}" for number in count(1))
    return next(name for name in names if name not in taken)


def _bound(definition: Tool, read: Iterable[Contents]) -> Tool:
    for contents in read:
        if function := contents.functions.get(definition.name):
            revision = fingerprint([contents.revision, definition.revision])
            return replace(definition, function=function, revision=revision)
    return definition


def _states_schema(definition: Tool, tool: Tool) -> bool:
    """Whether it gives more than text for parameters that the tool has."""
    given = definition.properties.items()
    return any(name not in tool.properties or schema.keys() - {"description"} for name, schema in given)


def _repeats_schema(definition: Tool, tool: Tool) -> bool:
    """Whether it spells out the tool's own parameters, whatever their text."""
    if not schema_key(written_entry(definition)[1]):
        return False
    given, own = ({"properties": each.properties} for each in (definition, tool))
    own = with_text_of(given, own)
    required = [set(each.parameters.get("required") or ()) for each in (definition, tool)]
    return bool(with_text_of(own, given) == own) and required[0] == required[1]


def _overridden(tool: Tool, definition: Tool) -> Tool:
    return replace(
        Edit(text_given(definition).description).apply(tool),
        # The tool still takes what it took, so only the text of its schema changes.
        parameters=with_text_of(definition.parameters, tool.parameters),
        revision=fingerprint([tool.revision, definition.revision]),
    )
