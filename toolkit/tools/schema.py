"""Checking arguments against a JSON Schema, and making a schema plain."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from toolkit.i18n import t
from toolkit.tools.tool import JsonObject

if TYPE_CHECKING:
    from jsonschema import ValidationError

_PATTERN_SECONDS = 1.0
_MAX_PROBLEMS = 5
_MAX_PROBLEM_CHARS = 300
# References that each name the next twice would double the schema at every level.
_MAX_INLINED_REFERENCES = 2000
_DATA_KEYWORDS = {"default", "enum", "const", "examples"}
_NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas"}


def argument_problems(schema: JsonObject, arguments: JsonObject) -> list[str]:
    """Why the arguments do not fit the schema; empty when they do."""
    return [
        ": ".join(filter(None, [".".join(map(str, error.path)), error.message[-_MAX_PROBLEM_CHARS:]]))
        for error in schema_errors(schema, arguments)[:_MAX_PROBLEMS]
    ]


def schema_errors(schema: JsonObject, arguments: JsonObject) -> list["ValidationError"]:
    from jsonschema import Draft202012Validator, ValidationError, validators
    from referencing import Registry

    dialect = _with_javascript_patterns(validators.validator_for(schema, Draft202012Validator))
    try:
        # With an empty registry, a remote `$ref` is an error and not a download.
        return list(dialect(schema, registry=Registry()).iter_errors(arguments))
    except Exception as error:  # A broken schema fails in many ways, endless recursion among them.
        cause = f"{type(error).__name__}: {error}"[: _MAX_PROBLEM_CHARS // 2]
        return [ValidationError(t("tools.bad_schema", error=cause))]


@cache
def _with_javascript_patterns(dialect: Any) -> Any:
    """Patterns are JavaScript's, which `re` reads only in part. Unreadable ones are left to the tool."""
    from jsonschema import ValidationError, validators

    def check_pattern(validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
        import regex

        with suppress(regex.error):
            if isinstance(value, str) and not regex.search(pattern, value, timeout=_PATTERN_SECONDS):
                yield ValidationError(f"{value!r} does not match {pattern!r}")

    def check_if_readable(keyword: str, *arguments: Any) -> Iterator[ValidationError]:
        with suppress(re.error):
            yield from dialect.VALIDATORS[keyword](*arguments)

    checks = {
        name: partial(check_if_readable, name) for name in ("patternProperties", "additionalProperties")
    }
    return validators.extend(dialect, {"pattern": check_pattern, **checks})  # type: ignore[no-untyped-call]


def plain_schema(schema: JsonObject, *, drop: frozenset[str] = frozenset()) -> JsonObject:
    """The schema with local references inlined and the `drop` keywords left out.

    A recursive or remote reference becomes "any value", so validate against the original.
    """
    budget = _MAX_INLINED_REFERENCES
    left_out = drop | {"$ref", "$defs", "definitions"}

    def visit(node: Any, open_references: frozenset[str]) -> Any:
        nonlocal budget
        if isinstance(node, list):
            return [visit(item, open_references) for item in node]
        if not isinstance(node, dict):
            return node
        plain: JsonObject = {}
        reference = node.get("$ref")
        if isinstance(reference, str) and reference not in open_references and budget > 0:
            budget -= 1
            plain = visit(_local_target(schema, reference), open_references | {reference})
        for keyword, value in node.items():
            if keyword in left_out:
                continue
            if keyword in _NAMED_SCHEMAS and isinstance(value, dict):
                plain[keyword] = {name: visit(child, open_references) for name, child in value.items()}
            else:
                plain[keyword] = value if keyword in _DATA_KEYWORDS else visit(value, open_references)
        return plain

    result: JsonObject = visit(schema, frozenset({"#"}))
    return result


def described_places(schema: JsonObject) -> dict[str, JsonObject]:
    """Each parameter's own schema object, at any depth, under a name such as `edits[].text`.

    A definition that several parameters share has its places under the first of them.
    """
    places: dict[str, JsonObject] = {}
    followed = {"#"}
    waiting = deque([("", schema)])
    while waiting:
        path, node = waiting.popleft()
        properties, reference = _held(node, "properties", dict), node.get("$ref")
        children = {f"{path}.{name}" if path else name: child for name, child in properties.items()}
        for name, child in (children | {f"{path}[]": node.get("items")}).items():
            if isinstance(child, dict):
                places.setdefault(name, child)
                waiting.append((name, child))
        parts = [part for keyword in ("allOf", "anyOf", "oneOf") for part in _held(node, keyword, list)]
        if isinstance(reference, str) and reference not in followed:
            followed.add(reference)
            parts.append(_local_target(schema, reference))
        waiting += [(path, part) for part in parts if isinstance(part, dict)]
    return places


def _held(node: JsonObject, keyword: str, shape: type) -> Any:
    return node[keyword] if isinstance(node.get(keyword), shape) else shape()


def _local_target(schema: JsonObject, reference: str) -> JsonObject:
    if not reference.startswith("#/"):
        return {}
    node: Any = schema
    for name in reference[2:].split("/"):
        node = node.get(name.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}
