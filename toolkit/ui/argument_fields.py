"""The box that each parameter gets in a form, and its value as the text in that box."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject, Tool, to_json

Box = Literal["addresses", "line", "text", "lines", "choice", "number", "json"]

# The last word in the name of a parameter that holds no line break.
_ONE_LINE = re.compile(r"(?:^|[_-])(?:subject|title|name|id|path|url|city|timezone|topic|expression)$", re.I)
_ADDRESS = re.compile(r"(?:[^<>@]*<)?[^\s@<>]+@[^\s@<>.]+(?:\.[^\s@<>.]+)+>?")
_ADDRESS_LIST_ITEM = re.compile(r'(?:"[^"]*"|[^,;，；、])+')


@dataclass(frozen=True)
class Field:
    name: str
    schema: JsonObject
    box: Box
    is_required: bool

    @property
    def choices(self) -> list[str]:
        return [self.text(each) for each in self.schema.get("enum") or (True, False)]

    def text(self, value: Any) -> str:
        if self.box == "lines":
            return "\n".join(value)
        if self.box == "json":
            return json.dumps(value, ensure_ascii=False, indent=2)
        return value if isinstance(value, str) else to_json(value)

    def value(self, text: str) -> Any:
        """Text that does not fit stays text, for the schema's check to name."""
        if self.box == "lines":
            return [line for line in text.splitlines() if line.strip()]
        if self.box in ("number", "json", "choice") and text not in (self.schema.get("enum") or ()):
            with suppress(ValueError, RecursionError):
                return json.loads(text, parse_constant=str)
        return text

    def bad_addresses(self, text: str) -> list[str]:
        items = [item.strip() for item in _ADDRESS_LIST_ITEM.findall(text)] if self.box == "addresses" else []
        return [item for item in items if item and not _ADDRESS.fullmatch(item)]


def fields(tool: Tool, arguments: JsonObject) -> list[Field]:
    """One for each parameter, and for each argument that the schema does not name."""
    parameters = plain_schema(tool.parameters)
    properties, required = parameters.get("properties") or {}, parameters.get("required") or ()
    schemas = {name: _without_null(properties.get(name)) for name in {**properties, **arguments}}
    return [
        Field(name, schema, _box(tool, name, schema, arguments), name in required)
        for name, schema in schemas.items()
    ]


def _without_null(schema: Any) -> JsonObject:
    """An optional value's own schema."""
    if not isinstance(schema, dict):
        return {}
    options = [each for each in schema.get("anyOf") or () if each != {"type": "null"}]
    if len(options) == 1 and isinstance(options[0], dict):
        return {**schema, **options[0]}
    types = (
        [each for each in schema["type"] if each != "null"] if isinstance(schema.get("type"), list) else []
    )
    return {**schema, "type": types[0]} if len(types) == 1 else schema


def _box(tool: Tool, name: str, schema: JsonObject, arguments: JsonObject) -> Box:
    kind, value = schema.get("type"), arguments.get(name)
    if name in arguments and value is None:
        return "json"
    if schema.get("enum") or kind == "boolean":
        return "choice"
    if kind in ("integer", "number"):
        return "number"
    if kind == "array" and schema.get("items") == {"type": "string"}:
        is_plain = isinstance(value, list) and all(
            isinstance(each, str) and "\n" not in each for each in value
        )
        return "lines" if value is None or is_plain else "json"
    if not (isinstance(value, str) or (kind == "string" and value is None)):
        return "json"
    is_recipient = name in ("to", "cc", "bcc") and "mail" in tool.name.lower()
    if is_recipient or schema.get("format") == "email":
        return "addresses"
    is_one_line = "format" in schema or "pattern" in schema or _ONE_LINE.search(name)
    return "line" if is_one_line and "\n" not in (value or "") else "text"
