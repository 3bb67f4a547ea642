"""Tools as every provider takes them: plain names and plain schemas."""

import re

from toolkit.models.endpoint.quirks import Quirk
from toolkit.tools.formats.portable import mended, plain_property_names, with_keys, with_property_names
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject, Tool, fingerprint
from toolkit.tools.toolset import Toolset

MAX_DESCRIPTION_CHARS = 1024
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
# Arguments are still validated against the whole schema.
_UNUSUAL_KEYWORDS = frozenset(
    "additionalProperties const contains default dependentRequired dependentSchemas deprecated "  # noqa: SIM905
    "else examples exclusiveMaximum exclusiveMinimum format if multipleOf not patternProperties "
    "prefixItems propertyNames readOnly then title unevaluatedProperties uniqueItems writeOnly".split()
)
_METADATA_KEYWORDS = frozenset({"$schema", "$id", "$comment"})


class Offer:
    def __init__(self, tools: Toolset) -> None:
        self.tools = tools
        self.by_wire_name = {tool.name: tool for tool in tools if _PLAIN_NAME.fullmatch(tool.name)}
        self._wire_names = {name: name for name in self.by_wire_name}
        for tool in tools:
            if tool.name not in self._wire_names:
                self._wire_names[tool.name] = self.wire_name(tool.name)
                self.by_wire_name[self._wire_names[tool.name]] = tool
        self._functions: dict[frozenset[Quirk], list[JsonObject]] = {}
        self._property_names: dict[str, dict[str, str]] = {}

    def wire_name(self, name: str) -> str:
        """Also for a name in the history that is not on offer now."""
        if known := self._wire_names.get(name):
            return known
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
        if not plain[:1].isalpha():
            plain = f"tool_{plain.lstrip('_')}"
        if len(plain) > 64 or plain in self.by_wire_name or not name.isascii():
            plain = f"{plain[:55].rstrip('_')}_{fingerprint(name)[:8]}"
        return plain

    def own_name(self, written: str) -> str:
        """The tool's real name. A near match stays as it is, and is refused as unknown."""
        name = written.partition("<|")[0].strip()
        return self.by_wire_name[name].name if name in self.by_wire_name else name

    def has(self, written: str) -> bool:
        return self.own_name(written) in self.tools

    def could_grow(self, written: str) -> bool:
        """Whether this may be just the start of an offered name."""
        return any(name != written and name.startswith(written) for name in self.by_wire_name)

    def functions(self, quirks: frozenset[Quirk]) -> list[JsonObject]:
        if quirks not in self._functions:
            self._functions[quirks] = [self._function(tool, quirks) for tool in self.tools]
        return self._functions[quirks]

    def wire_arguments(self, name: str, arguments: JsonObject) -> JsonObject:
        """An earlier call's arguments, under the stand-ins of their names."""
        wire: JsonObject = with_keys(arguments, self._stand_ins(name))
        return wire

    def own_arguments(self, name: str, arguments: JsonObject) -> JsonObject:
        return with_keys(arguments, {wire: real for real, wire in self._stand_ins(name).items()})

    def _stand_ins(self, name: str) -> dict[str, str]:
        if name not in self._property_names and (tool := self.tools.get(name)):
            self._property_names[name] = plain_property_names(plain_schema(tool.parameters))
        return self._property_names.get(name, {})

    def _function(self, tool: Tool, quirks: frozenset[Quirk]) -> JsonObject:
        description = tool.definition["description"]
        if not tool.name.isascii():
            description = f"{tool.name}: {description}"
        if Quirk.SHORT_DESCRIPTIONS in quirks:
            description = description[:MAX_DESCRIPTION_CHARS]
        is_bare = Quirk.BARE_SCHEMAS in quirks
        schema = mended(plain_schema(tool.parameters, drop=_METADATA_KEYWORDS))
        parameters = (
            _without_type_beside_choices(plain_schema(schema, drop=_UNUSUAL_KEYWORDS)) if is_bare else schema
        )
        if Quirk.PLAIN_PROPERTY_NAMES in quirks:
            parameters = with_property_names(parameters, self._stand_ins(tool.name))
        return {"name": self.wire_name(tool.name), "description": description, "parameters": parameters}


def _without_type_beside_choices(schema: JsonObject) -> JsonObject:
    def visit(node: object) -> object:
        return _without_type_beside_choices(node) if isinstance(node, dict) else node

    plain = dict(schema)
    if isinstance(plain.get("properties"), dict):
        plain["properties"] = {name: visit(child) for name, child in plain["properties"].items()}
    if "items" in plain:
        plain["items"] = visit(plain["items"]) or {"type": "string"}  # Gemini takes `{}` for missing.
    if isinstance(plain.get("anyOf"), list):
        shared = {"type": plain.pop("type")} if "type" in plain else {}
        plain["anyOf"] = [visit(shared | each if isinstance(each, dict) else each) for each in plain["anyOf"]]
    return plain
