"""The dialects in which people write a parameter schema, to and from JSON Schema."""

import json
import re
from collections.abc import Callable
from typing import Any

from toolkit.tools.formats.message import SourceError
from toolkit.tools.tool import JsonObject

_SPELLINGS = {
    "object": "dict hashmap map",
    "array": "list tuple set arraylist",
    "string": "str char",
    "integer": "int long",
    "number": "float double",
    "boolean": "bool",
    "null": "none",
    "any": "type_unspecified",
}
_TYPES = {word: name for name, others in _SPELLINGS.items() for word in [name, *others.split()]} | {"": "any"}
_COUNTS = {f"{end}{what}" for end in ("min", "max") for what in ("Items", "Length", "Properties")}
_NUMBERS = _COUNTS | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?")
# Google's Python SDK writes its keywords in snake case.
_SNAKE_CASE = {"any_of": "anyOf"} | {f"{word[:3]}_{word[3:].lower()}": word for word in _COUNTS}
_NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_SCHEMAS = {"items", "prefixItems", "additionalProperties", "propertyNames", "contains"}
_SCHEMAS |= {"anyOf", "oneOf", "allOf", "not", "if", "then", "else"}
_SHAPES = {"properties": dict, "required": list, "enum": list, "description": str, "anyOf": list}
_GEMINI_KEYWORDS = _COUNTS | {"type", "format", "title", "description", "nullable", "enum", "default"}
_GEMINI_KEYWORDS |= {"items", "properties", "required", "anyOf", "pattern", "minimum", "maximum", "example"}


def json_schema(schema: Any) -> JsonObject:
    """A tool's parameters as standard JSON Schema. A standard one comes back equal."""
    if not isinstance(schema, dict | None):
        raise SourceError("not_object_schema")
    if not schema:
        return {"type": "object", "properties": {}}
    standard = _standard(schema, "parameters")
    # Parameters listed with no `properties` round them would silently be no parameters at all.
    is_bare = not standard.keys() & {"type", "$ref", *_NAMED_SCHEMAS, *_SCHEMAS}
    if is_bare or standard.setdefault("type", "object") != "object":
        raise SourceError("not_object_schema")
    return standard


def _standard(written: JsonObject, place: str) -> JsonObject:
    schema = {
        _SNAKE_CASE.get(keyword, keyword): value
        for keyword, value in written.items()
        if value is not None or keyword in ("default", "const")
    }
    if isinstance(schema.get("required"), bool):
        del schema["required"]
    for keyword, shape in _SHAPES.items():
        if keyword in schema and not isinstance(schema[keyword], shape):
            raise SourceError("bad_keyword", place=place, keyword=keyword)
    if not all(isinstance(name, str) for name in schema.get("required", [])):
        raise SourceError("bad_keyword", place=place, keyword="required")
    for name, child in schema.get("properties", {}).items():
        if not isinstance(child, dict | bool):
            raise SourceError("bad_keyword", place=f"{place}.properties", keyword=name)
        if isinstance(child, dict) and child.get("required") is True:
            schema["required"] = list(dict.fromkeys([*schema.get("required", []), name]))
    for keyword in _NUMBERS & schema.keys():
        # Gemini writes its counts as text.
        if isinstance(schema[keyword], str) and _NUMBER.fullmatch(schema[keyword]):
            schema[keyword] = json.loads(schema[keyword])
        if not isinstance(schema[keyword], int | float):
            raise SourceError("bad_keyword", place=place, keyword=keyword)
    if "type" in schema:
        _standardise_type(schema, place)
    return map_children(schema, lambda child, step: _standard(child, f"{place}.{step}"))


def _standardise_type(schema: JsonObject, place: str) -> None:
    is_list = isinstance(schema["type"], list)
    names = []
    for word in schema["type"] if is_list else [schema["type"]]:
        if str(word).lower() not in _TYPES:
            raise SourceError("bad_type", place=place, type=str(word)[:80])
        names.append(_TYPES[str(word).lower()])
    if schema.pop("nullable", False) is True and "null" not in names:
        names.append("null")
    if "any" in names or not names:
        del schema["type"]
    else:
        schema["type"] = names if is_list or len(names) > 1 else names[0]


def map_children(schema: JsonObject, change: Callable[[JsonObject, str], JsonObject]) -> JsonObject:
    def visit(node: Any, step: str) -> Any:
        if isinstance(node, list):
            return [visit(item, step) for item in node]
        return change(node, step) if isinstance(node, dict) else node

    mapped = dict(schema)
    for keyword, value in schema.items():
        if keyword in _NAMED_SCHEMAS and isinstance(value, dict):
            mapped[keyword] = {name: visit(child, name) for name, child in value.items()}
        elif keyword in _SCHEMAS:
            mapped[keyword] = visit(value, keyword)
    return mapped


def gemini_schema(schema: JsonObject) -> tuple[JsonObject, set[str]]:
    """The schema in Gemini's subset of OpenAPI, and the keywords that it could not keep."""
    lost: set[str] = set()

    def convert(node: JsonObject, _step: str = "") -> JsonObject:
        lost.update(node.keys() - _GEMINI_KEYWORDS)
        kept = {keyword: value for keyword, value in node.items() if keyword in _GEMINI_KEYWORDS}
        kind = kept.get("type")
        if isinstance(kind, list) and len(kind) == 2 and kind[1] == "null":
            kind, kept["nullable"] = kind[0], True
        if isinstance(kind, str):
            kept["type"] = kind.upper()
        elif kind or "anyOf" not in kept:
            lost.add("type")
        if (kind == "object" and not kept.get("properties")) or (kind == "array" and not kept.get("items")):
            lost.add("type")
        if not all(isinstance(choice, str) for choice in kept.get("enum", [])):
            lost.add("enum")
        children = [kept.get("items", {}), *kept.get("properties", {}).values(), *kept.get("anyOf", [])]
        if node.get("additionalProperties") or not all(isinstance(child, dict) for child in children):
            lost.add("properties")
        return map_children(kept, convert)

    return convert(schema), lost


def with_text_of(other: Any, schema: Any) -> Any:
    """`schema`, with the descriptions that `other` has in the same places."""
    if isinstance(schema, list) and isinstance(other, list) and len(schema) == len(other):
        return [with_text_of(*pair) for pair in zip(other, schema, strict=True)]
    if not (isinstance(schema, dict) and isinstance(other, dict)):
        return schema
    merged = dict(schema)
    for keyword in schema.keys() & other.keys():
        if keyword in _SCHEMAS:
            merged[keyword] = with_text_of(other[keyword], schema[keyword])
        elif keyword in _NAMED_SCHEMAS and all(isinstance(side[keyword], dict) for side in (schema, other)):
            merged[keyword] = {
                name: with_text_of(other[keyword].get(name), child) for name, child in schema[keyword].items()
            }
    if "description" in other:
        merged["description"] = other["description"]
    return merged


def descriptions(schema: JsonObject) -> dict[tuple[str, ...], str]:
    """Every description in the schema, by the names that lead to it."""
    found: dict[tuple[str, ...], str] = {}

    def visit(node: JsonObject, path: tuple[str, ...]) -> JsonObject:
        if "description" in node:
            found[path] = "\n".join(filter(None, [found.get(path), str(node["description"])]))
        return map_children(node, lambda child, step: visit(child, (*path, step)))

    visit(schema, ())
    return found
