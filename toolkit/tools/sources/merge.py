"""Making one toolset of several sources."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from toolkit.tools.formats.dialects import with_text_of
from toolkit.tools.formats.read import written_entry
from toolkit.tools.sources.source import Contents, Source
from toolkit.tools.tool import Tool, fingerprint
from toolkit.tools.toolset import Toolset

_DEFINING = ("definitions", "upload")
_MAX_PREFIX_CHARS = 24


def combine(sources: Sequence[Source], builtin: Toolset | None = None, *, overrides: bool = True) -> Toolset:
    """The tools in the order of their sources. With `overrides=False`, each keeps the text it first had."""
    read = [
        Contents(builtin) if source.kind == "builtin" and builtin is not None else source.contents()
        for source in sources
    ]
    coded = [
        (place, tool)
        for place, source in enumerate(sources)
        if source.kind not in _DEFINING
        for tool in read[place].tools
    ]
    renamed = with_distinct_names(tool for _, tool in coded)
    tools = {tool.name: tool for tool in renamed}
    places = {tool.name: place for (place, _), tool in zip(coded, renamed, strict=True)}
    for place, source in enumerate(sources):
        if source.kind not in _DEFINING:
            continue
        for tool in read[place].tools:
            places.setdefault(tool.name, place)
            if tool.name not in tools:
                # What comes from a browser must not reach a function that nobody offered as a tool.
                tools[tool.name] = tool if source.kind == "upload" else _bound(tool, read)
            elif overrides:
                tools[tool.name] = _overridden(tools[tool.name], tool)
    return Toolset(sorted(tools.values(), key=lambda tool: places[tool.name]))


def with_distinct_names(tools: Iterable[Tool]) -> list[Tool]:
    """The first tool of a name keeps it, and later ones take their source as a prefix."""
    listed = list(tools)
    taken = {tool.name for tool in listed}
    seen = set()
    for index, tool in enumerate(listed):
        if tool.name in seen:
            words = re.findall(r"[A-Za-z0-9]+", tool.source.removesuffix(".py"))
            prefix = "_".join(words)[:_MAX_PREFIX_CHARS] or "other"
            names = (f"{prefix}{number if number > 1 else ''}_{tool.name}" for number in count(1))
            listed[index] = replace(tool, name=next(name for name in names if name not in taken))
            taken.add(listed[index].name)
        seen.add(tool.name)
    return listed


def _bound(definition: Tool, read: list[Contents]) -> Tool:
    for contents in read:
        if function := contents.functions.get(definition.name):
            revision = fingerprint([contents.revision, definition.revision])
            return replace(definition, function=function, revision=revision)
    return definition


def _overridden(tool: Tool, definition: Tool) -> Tool:
    if tool.function is None and "python" not in tool.extras:
        return definition
    is_described = written_entry(definition)[1].get("description") is not None
    return replace(
        tool,
        description=definition.description if is_described else tool.description,
        # The function still takes what it took, so only the text of its schema changes.
        parameters=with_text_of(definition.parameters, tool.parameters),
        revision=fingerprint([tool.revision, definition.revision]),
    )
