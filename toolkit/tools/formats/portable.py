"""Valid JSON Schemas that a provider refuses, failing the whole request: finding them, and mending them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from toolkit.i18n import t
from toolkit.tools.formats.dialects import map_children
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject, fingerprint

REFUSED_BY = {
    "no_items": ("OpenAI", "Gemini"),
    "root_choice": ("OpenAI", "Anthropic"),
    "pattern": ("OpenAI",),
    "property_name": ("Anthropic",),
}
_CHOICES = ("allOf", "anyOf", "oneOf")
_PLAIN_PROPERTY = re.compile(r"[A-Za-z0-9_.-]{1,64}")


@dataclass(frozen=True)
class Flaw:
    kind: str
    # The parameter, or for the root the keyword.
    place: str

    def __str__(self) -> str:
        return t(f"export.flaw.{self.kind}", place=self.place, providers=", ".join(REFUSED_BY[self.kind]))


def flaws(schema: JsonObject) -> list[Flaw]:
    schema = plain_schema(schema)
    found = [Flaw("root_choice", keyword) for keyword in _CHOICES if keyword in schema]
    for path, node in _nodes(schema, ()):
        place = ".".join(path) or "parameters"
        if _lacks_items(node):
            found.append(Flaw("no_items", place))
        if not all(map(_is_readable, [node.get("pattern", ""), *node.get("patternProperties", ())])):
            found.append(Flaw("pattern", place))
    found += [Flaw("property_name", name) for name in plain_property_names(schema)]
    return list(dict.fromkeys(found))


def mended(schema: JsonObject) -> JsonObject:
    """A schema without references, in a form that takes all that the original does, and perhaps more."""
    return _mended_node(_object_root(schema), "")


def plain_property_names(schema: JsonObject) -> dict[str, str]:
    """A stand-in for each name that Anthropic refuses."""
    names = dict.fromkeys(name for _, node in _nodes(schema, ()) for name in node.get("properties") or ())
    return {
        name: f"{re.sub(r'[^A-Za-z0-9_.-]', '', name)[:56]}_{fingerprint(name)[:6]}"
        for name in names
        if not _PLAIN_PROPERTY.fullmatch(name)
    }


def with_property_names(schema: JsonObject, names: Mapping[str, str]) -> JsonObject:
    """The model still reads the real name, in the description."""
    schema = map_children(schema, lambda child, _: with_property_names(child, names))
    if schema.get("properties"):
        schema["properties"] = {
            names.get(name, name): {**child, "description": f"{name}: {child.get('description', '')}"}
            if name in names and isinstance(child, dict)
            else child
            for name, child in schema["properties"].items()
        }
    if schema.get("required"):
        schema["required"] = [names.get(name, name) for name in schema["required"]]
    return schema


def with_keys(value: Any, names: Mapping[str, str]) -> Any:
    """Arguments under other names."""
    if isinstance(value, dict):
        return {names.get(key, key): with_keys(item, names) for key, item in value.items()}
    return [with_keys(item, names) for item in value] if isinstance(value, list) else value


def _nodes(schema: JsonObject, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], JsonObject]]:
    yield path, schema
    children: list[tuple[JsonObject, str]] = []

    def note(child: JsonObject, step: str) -> JsonObject:
        children.append((child, step))
        return child

    map_children(schema, note)
    for child, step in children:
        yield from _nodes(child, path if step in _CHOICES else (*path, step))


def _lacks_items(node: JsonObject) -> bool:
    kind = node.get("type")
    return "array" in (kind if isinstance(kind, list) else [kind]) and not isinstance(node.get("items"), dict)


def _is_readable(pattern: object) -> bool:
    """OpenAI compiles patterns with Python's `re`."""
    try:
        return bool(re.compile(str(pattern)))
    except (re.error, OverflowError, RecursionError):
        return False


def _mended_node(schema: JsonObject, _step: str) -> JsonObject:
    node = map_children(schema, _mended_node)
    if _lacks_items(node):
        # Older drafts write a tuple as a list under `items`.
        if isinstance(node.get("items"), list):
            node["prefixItems"] = node["items"]
        members = [each for each in node.get("prefixItems", ()) if isinstance(each, dict)]
        distinct = list({fingerprint(each): each for each in members}.values())
        node["items"] = {"anyOf": distinct} if len(distinct) > 1 else next(iter(distinct), {})
    if not _is_readable(node.get("pattern", "")):
        hint = f"Pattern: {node.pop('pattern')}"
        node["description"] = " ".join(filter(None, [node.get("description"), hint]))
    if not all(map(_is_readable, node.get("patternProperties", ()))):
        del node["patternProperties"]
        node.pop("additionalProperties", None)
    return node


def _object_root(schema: JsonObject) -> JsonObject:
    """The properties of alternatives are offered side by side."""
    root = {**schema, "type": "object"}
    properties: JsonObject = {}
    for keyword in _CHOICES:
        for branch in root.pop(keyword, None) or []:
            if isinstance(branch, dict):
                for name, child in _object_root(branch)["properties"].items():
                    known = properties.get(name, child)
                    properties[name] = child if known == child else {"anyOf": [known, child]}
                if keyword == "allOf" and branch.get("required"):
                    root["required"] = list(dict.fromkeys([*root.get("required", []), *branch["required"]]))
    return {**root, "properties": properties | (schema.get("properties") or {})}
