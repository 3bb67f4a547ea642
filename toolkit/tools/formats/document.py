"""A JSON, JSON Lines or YAML file, or a literal from code, as plain data, within limits."""

import json
import re
import textwrap
from contextlib import suppress
from typing import Any

from toolkit.common.text import decode_text
from toolkit.tools.formats.limits import MAX_DEPTH, MAX_FILE_BYTES, MAX_FILE_MB
from toolkit.tools.formats.literals import (
    JAVASCRIPT,
    MAX_JSON5_CHARS,
    PYTHON,
    javascript_document,
    python_documents,
)
from toolkit.tools.formats.message import SourceError

_CODE_FENCE = re.compile(r"```\w*(\n.*)```", re.DOTALL)
_BLANK = re.compile(r"\s*")


def file_text(data: bytes, name: str) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise SourceError("too_large", name=name, limit=MAX_FILE_MB)
    return decode_text(data, name)


def read_documents(data: bytes, name: str) -> list[Any]:
    """Each top-level value of the file."""
    text = file_text(data, name)
    if fenced := _CODE_FENCE.fullmatch(text.strip()):
        text = fenced[1]
    text, is_yaml = textwrap.dedent(text), name.lower().endswith((".yaml", ".yml"))
    # Broken JSON is not retried as YAML, which would read a comment as part of a key.
    if text.lstrip().startswith(("{", "[", "//", "/*")) and not is_yaml:
        documents = _json_documents(text, name)
    elif JAVASCRIPT.match(text) and not is_yaml:
        documents = [javascript_document(text, name)]
    elif PYTHON.search(text) and not is_yaml:
        documents = python_documents(text, name)
    else:
        from toolkit.tools.formats.yaml_text import yaml_documents

        documents = yaml_documents(text, name)
    return [plain_json(document, name) for document in documents if document is not None]


def plain_json(value: Any, name: str) -> Any:
    """A copy that holds only what JSON can carry, and is shallow enough to walk."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = {id(node): node for node in level if isinstance(node, dict | list | tuple)}
        level = [
            child
            for node in containers.values()
            for child in (node.values() if isinstance(node, dict) else node)
        ]
    if containers:
        raise SourceError("too_deep", name=name, limit=MAX_DEPTH)
    try:
        return json.loads(json.dumps(value, ensure_ascii=False, allow_nan=False).encode())
    except (TypeError, ValueError) as error:
        raise SourceError("not_json", name=name, error=str(error)) from error


def _json_documents(text: str, name: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False)
    documents = []
    position = 0
    try:
        while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
            document, position = decoder.raw_decode(text, blank.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        if not documents and len(text) <= MAX_JSON5_CHARS:
            with suppress(SourceError):
                return python_documents(text, name)
            return [javascript_document(text, name)]
        raise SourceError("bad_syntax", name=name, line=error.lineno, kind="JSON", error=error.msg) from error
    except RecursionError as error:
        raise SourceError("too_deep", name=name, limit=MAX_DEPTH) from error
    except ValueError as error:
        raise SourceError("not_json", name=name, error=str(error)) from error
    return documents
