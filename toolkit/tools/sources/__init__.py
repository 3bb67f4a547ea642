"""Where tools come from: Python files, definition files and MCP servers, and the way back out."""

import logging
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from toolkit.i18n import InputError
from toolkit.tools.formats.message import SourceError
from toolkit.tools.formats.write import FORMATS, Exported, export
from toolkit.tools.sources.files import FileSource, definition_contents, read_file
from toolkit.tools.sources.mcp_config import config_servers, url_server
from toolkit.tools.sources.mcp_source import McpSource
from toolkit.tools.sources.merge import Merge, combine
from toolkit.tools.sources.python_file import python_contents
from toolkit.tools.sources.quiet import stdout_to_stderr
from toolkit.tools.sources.source import BuiltinSource, Choices, Source
from toolkit.tools.toolset import Toolset

__all__ = [
    "FORMATS",
    "Exported",
    "Source",
    "combine",
    "definition_source",
    "export",
    "free_label",
    "load_sources",
    "load_tools",
    "mcp_url_source",
    "open_source",
    "patch",
    "stdout_to_stderr",
]


def load_tools(specs: Sequence[str]) -> Toolset:
    """The tools that `--tools` names. Servers stay connected until the program ends."""
    return combine(load_sources(specs))


def load_sources(specs: Sequence[str]) -> list[Source]:
    """Every source, ready for use, or an `InputError` for the first that is broken."""
    with ExitStack() as opened:
        sources = []
        for spec in dict.fromkeys(specs):
            sources.append(open_source(spec))
            opened.callback(sources[-1].close)
        for source in sources:
            source.wait()
            source.tools()
            if problem := source.problem:
                raise InputError(problem)
        _check_each_file_is_used(sources)
        for source, notices in Merge(sources).notices.items():
            for notice in [*source.notices, *notices]:
                logging.getLogger(__name__).warning(notice)
        opened.pop_all()
    return sources


def open_source(spec: str) -> Source:
    """For the command line only, since it may run code. A broken Python file opens with a `problem`."""
    if spec == "builtin":
        return BuiltinSource()
    if "://" in spec:
        return mcp_url_source(spec)
    path = Path(spec).expanduser()
    data = read_file(path)
    path = path.resolve()
    if path.suffix.lower() == ".py":
        with stdout_to_stderr():
            return FileSource(path, "python", partial(python_contents, path)).at(str(path))
    source = FileSource(path, "definitions", lambda _: definition_contents(read_file(path), path.name))
    if source.problem and (servers := config_servers(path, data)):
        return McpSource(path.name, servers).at(str(path))
    return source.at(str(path))


def definition_source(label: str, data: bytes, choices: Choices | None = None) -> Source:
    """Uploaded or pasted definitions. Nothing in them is imported, evaluated or spawned."""
    if label.lower().endswith(".py"):
        raise SourceError("python_refused", name=label)
    contents, choices = definition_contents(data, label), choices or Choices()
    source = Source(label, "upload", replace(contents, tools=contents.tools.without(choices.skipped)))
    source.choices = choices
    return source.at("browser", label)


def mcp_url_source(
    url: str, headers: Mapping[str, str] | None = None, labels: Collection[str] = ()
) -> Source:
    """No variable is expanded, and the headers stay in memory. Its label is none of `labels`."""
    server = url_server(url, headers or {})
    server = replace(server, label=free_label(server.label, "", labels))
    return McpSource(server.label, [server]).at(url.strip())


def free_label(stem: str, suffix: str, taken: Collection[str]) -> str:
    labels = (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(label for label in labels if label not in taken)


def patch(original: Toolset, edited: Toolset) -> Exported:
    """A diff of Python files for `git apply`, after the old and new text of what it cannot change."""
    from toolkit.tools.formats import patch as patching

    return patching.patch(original, edited)


def _check_each_file_is_used(sources: Sequence[Source]) -> None:
    defined = {name for source in sources if source.kind == "definitions" for name in source.tools().names}
    for source in sources:
        if source.kind == "python" and not source.tools() and defined.isdisjoint(source.contents().functions):
            raise SourceError("no_python_tools", name=source.label)
