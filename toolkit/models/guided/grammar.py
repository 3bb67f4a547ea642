"""A JSON Schema as a llama.cpp grammar for compact JSON.

llama.cpp's own converter cannot start halfway through an object, which is what lets the forced start of the
arguments be read with the prompt. Patterns, formats and wide ranges are left to the agent's validation.
"""

from dataclasses import dataclass
from typing import Any

from toolkit.tools.tool import JsonObject, to_json

_PRIMITIVES = r"""
string ::= "\"" ([^"\\\x00-\x1F] | "\\" ["\\/nrt])* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,19})
number ::= integer ("." [0-9]{1,15})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" (any (", " any)*)? "]"
object ::= "{" (string ": " any (", " string ": " any)*)? "}"
any ::= string | number | boolean | null | array | object
"""
_SIMPLE_TYPES = ("string", "integer", "number", "boolean", "null")
_MAX_DEPTH = 12
_MAX_LISTED_INTEGERS = 200
_MAX_COUNTED_ITEMS = 50


@dataclass(frozen=True)
class Grammar:
    # How every valid text starts. It goes in the prompt, and `rules` describe the rest.
    opening: str
    rules: str


def calls_grammar(
    properties: dict[str, JsonObject], required: list[str], cue: str, most_calls: int
) -> Grammar:
    """For what follows `cue`: a line of arguments for each call, and a blank line.

    The schemas have no references.
    Text is cut only where tokens part. The opening stops before a space, since past the quote it would split
    a token such as `"/`. And a model that may not join the last bracket to the line's end rambles on instead.
    """
    rules = _Rules()
    needed, optional = rules.members({"properties": properties, "required": required}, 0)
    whole = rules.add(f'" {{" ({_inside(needed, optional)}){"" if needed else "?"} "}}\\n"')
    opening, first = "", whole
    if needed:
        (name, value), *others = needed
        opening, first = f" {{{to_json(name)}:", f'" " {value} {_following(others, optional)} "}}\\n"'
    return Grammar(opening, rules.text(f'{first} ({_literal(cue)} {whole}){{0,{most_calls - 1}}} "\\n"'))


_Members = list[tuple[str, str]]


class _Rules:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def add(self, body: str) -> str:
        return self._names.setdefault(body, f"r{len(self._names)}")

    def text(self, root: str) -> str:
        lines = [f"root ::= {root}", *(f"{name} ::= {body}" for body, name in self._names.items())]
        return "\n".join(lines) + _PRIMITIVES

    def members(self, schema: JsonObject, depth: int) -> tuple[_Members, _Members]:
        """The name and rule of each required property, and of each optional one."""
        properties, required = properties_of(schema)
        rules = [(name, self.value(child, depth + 1)) for name, child in properties.items()]
        return [r for r in rules if r[0] in required], [r for r in rules if r[0] not in required]

    def value(self, schema: Any, depth: int) -> str:
        if not isinstance(schema, dict) or depth > _MAX_DEPTH:
            return "any"
        schema = _merged(schema)
        if choices := _choices(schema):
            return self.add(" | ".join(_literal(to_json(choice)) for choice in choices))
        kind = schema.get("type") or ("object" if "properties" in schema else None)
        options = schema.get("anyOf") or schema.get("oneOf")
        if isinstance(options, list) and "properties" not in schema:
            shared = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
            return self._either([shared | o if isinstance(o, dict) else {} for o in options], depth)
        if isinstance(kind, list):
            return self._either([schema | {"type": one} for one in kind], depth)
        if kind == "array":
            item = self.value(schema.get("items"), depth + 1)
            most = schema.get("maxItems")
            more = f"{{0,{most - 1}}}" if isinstance(most, int) and 0 < most <= _MAX_COUNTED_ITEMS else "*"
            return self.add(f'"[" ({item} (", " {item}){more}){"" if schema.get("minItems") else "?"} "]"')
        if kind == "object":
            required, optional = self.members(schema, depth)
            if not required and not optional:
                return "object"
            return self.add(f'"{{" ({_inside(required, optional)}){"" if required else "?"} "}}"')
        return str(kind) if kind in _SIMPLE_TYPES else "any"

    def _either(self, schemas: list[JsonObject], depth: int) -> str:
        return self.add(" | ".join(self.value(schema, depth + 1) for schema in schemas))


def properties_of(schema: JsonObject) -> tuple[dict[str, JsonObject], list[str]]:
    """The schema of each property, the required ones first, and the names of those."""
    schema = _merged(schema)
    found, names = schema.get("properties"), schema.get("required")
    required = [name for name in names if isinstance(name, str)] if isinstance(names, list) else []
    listed = found if isinstance(found, dict) else {}
    ordered = sorted(dict.fromkeys([*listed, *required]), key=lambda name: name not in required)
    return {name: listed[name] if isinstance(listed.get(name), dict) else {} for name in ordered}, required


def _merged(schema: JsonObject) -> JsonObject:
    merged = {key: value for key, value in schema.items() if key != "allOf"}
    for part in schema["allOf"] if isinstance(schema.get("allOf"), list) else []:
        for key, value in _merged(part).items() if isinstance(part, dict) else ():
            before = merged.setdefault(key, value)
            if key == "properties" and isinstance(before, dict) and isinstance(value, dict):
                merged[key] = before | value
            elif key == "required" and isinstance(before, list) and isinstance(value, list):
                merged[key] = before + value
    return merged


def _choices(schema: JsonObject) -> list[Any]:
    if "const" in schema:
        return [schema["const"]]
    if isinstance(schema.get("enum"), list):
        return list(schema["enum"])
    low, high = schema.get("minimum"), schema.get("maximum")
    if schema.get("type") == "integer" and isinstance(low, int) and isinstance(high, int):
        return list(range(low, high + 1)) if high - low < _MAX_LISTED_INTEGERS else []
    return []


def _inside(required: _Members, optional: _Members) -> str:
    """At least one member of an object."""
    if required:
        return f"{_member(*required[0])} {_following(required[1:], optional)}"
    return f"{_any_of(optional)} {_following([], optional)}"


def _following(required: _Members, optional: _Members) -> str:
    """Optional members come in any order: a model that skipped one would put its value under the next."""
    parts = [f'", " {_member(*member)}' for member in required]
    return " ".join(parts + [f'(", " {_any_of(optional)}){{0,{len(optional)}}}'] * bool(optional))


def _any_of(members: _Members) -> str:
    return f"({' | '.join(_member(*member) for member in members)})"


def _member(name: str, rule: str) -> str:
    return f"{_literal(to_json(name) + ': ')} {rule}"


def _literal(json_text: str) -> str:
    # A grammar's strings escape quotes and backslashes as JSON's do.
    return to_json(json_text)
