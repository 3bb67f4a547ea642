"""Mending a schema that a provider would refuse. `flaws.py` says who refuses what."""

import re
from collections.abc import Mapping

from toolkit.tools.formats.dialects import map_children
from toolkit.tools.formats.flaws import BOUNDS, CHOICES, IDENTIFIER, NOT_AT_ROOT, is_readable, lacks_items
from toolkit.tools.tool import JsonObject, fingerprint


def mended(schema: JsonObject) -> JsonObject:
    """A schema without references, in a form that takes all that the original does, and perhaps more."""
    return _mended_node(_object_root(schema), "")


def plain_property_names(schema: JsonObject) -> dict[str, str]:
    """A stand-in for each top-level name that a provider refuses."""
    return {
        name: f"{re.sub(r'^[^A-Za-z]+|[^A-Za-z0-9_]', '', name)[:56]}_{fingerprint(name)[:6]}"
        for name in _object_root(schema)["properties"]
        if not IDENTIFIER.fullmatch(name)
    }


def with_property_names(schema: JsonObject, names: Mapping[str, str]) -> JsonObject:
    """The model still reads the real name, in the description."""
    properties = {
        name: {**child, "description": f"{name}: {child.get('description', '')}"} if name in names else child
        for name, child in schema["properties"].items()
    }
    renamed = {**schema, "properties": with_keys(properties, names)}
    if "required" in schema:
        renamed["required"] = [names.get(name, name) for name in schema["required"]]
    return renamed


def with_keys(table: JsonObject, names: Mapping[str, str]) -> JsonObject:
    return {names.get(key, key): value for key, value in table.items()}


def _mended_node(schema: JsonObject, _step: str) -> JsonObject:
    node = map_children(schema, _mended_node)
    if properties := node.get("properties"):
        node["properties"] = {
            name: each if isinstance(each, dict) else {} for name, each in properties.items()
        }
    if lacks_items(node):
        # Older drafts write a tuple as a list under `items`.
        if isinstance(node.get("items"), list):
            node["prefixItems"] = node["items"]
        members = [each for each in node.get("prefixItems", ()) if isinstance(each, dict)]
        distinct = list({fingerprint(each): each for each in members}.values())
        node["items"] = {"anyOf": distinct} if len(distinct) > 1 else next(iter(distinct), {})
    for exclusive, bound in BOUNDS.items():
        # They also mark a bound as exclusive with a flag beside it.
        if isinstance(node.get(exclusive), bool) and node.pop(exclusive) and bound in node:
            node[exclusive] = node.pop(bound)
    if not is_readable(node.get("pattern", "")):
        hint = f"Pattern: {node.pop('pattern')}"
        node["description"] = " ".join(filter(None, [node.get("description"), hint]))
    if not all(map(is_readable, node.get("patternProperties", ()))):
        del node["patternProperties"]
        node.pop("additionalProperties", None)
    return node


def _object_root(schema: JsonObject) -> JsonObject:
    """The properties of alternatives are offered side by side."""
    root = {keyword: value for keyword, value in schema.items() if keyword not in NOT_AT_ROOT}
    properties: JsonObject = {}
    for keyword in CHOICES:
        for branch in root.pop(keyword, None) or []:
            if isinstance(branch, dict):
                for name, child in _object_root(branch)["properties"].items():
                    known = properties.get(name, child)
                    properties[name] = child if known == child else {"anyOf": [known, child]}
                if keyword == "allOf" and branch.get("required"):
                    root["required"] = list(dict.fromkeys([*root.get("required", []), *branch["required"]]))
    return {**root, "type": "object", "properties": properties | (schema.get("properties") or {})}
