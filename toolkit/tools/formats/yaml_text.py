"""YAML with JSON's values, and with aliases that cannot blow up."""

import re
from typing import Any

import yaml

from toolkit.tools.formats.limits import MAX_DEPTH, MAX_FILE_BYTES, MAX_FILE_MB
from toolkit.tools.formats.message import SourceError

# What a value counts for beside its text, so that many empty ones reach the limit too.
_VALUE_BYTES = 16
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.CSafeLoader):
    """Leaves `no`, `on`, `007`, `12:30` and dates as the text that an enum means by them."""


_Loader.yaml_implicit_resolvers = {
    None: [(f"tag:yaml.org,2002:{tag}", re.compile(rf"({form})\Z")) for tag, form in _PLAIN_SCALARS.items()]
}


def yaml_documents(text: str, name: str) -> list[Any]:
    try:
        _check_size(text, name)
        return list(yaml.load_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SourceError("bad_syntax", name=name, line=line, kind="YAML", error=error.problem) from error
    except SourceError:
        raise
    except Exception as error:  # An explicit tag on the wrong text fails in its constructor's own way.
        raise SourceError("not_json", name=name, error=str(error)) from error


def _check_size(text: str, name: str) -> None:
    """Measure the file as it would be with its aliases written out, before anything is built."""
    total = 0
    anchored: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            total += anchored.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = _VALUE_BYTES + len(event.value)
            total += anchored[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, total))
            # Until it closes, an alias to it would repeat without end.
            anchored[event.anchor] = MAX_FILE_BYTES
            total += _VALUE_BYTES
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            anchored[anchor] = total - start
        if len(open_collections) > MAX_DEPTH:
            raise SourceError("too_deep", name=name, limit=MAX_DEPTH)
        if total > MAX_FILE_BYTES:
            raise SourceError("aliases", name=name, limit=MAX_FILE_MB)
