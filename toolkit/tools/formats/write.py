"""Writing tools in a provider's format."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from toolkit.i18n import InputError, t
from toolkit.tools.formats.dialects import gemini_schema, json_schema, with_text_of
from toolkit.tools.formats.flaws import REFUSED_BY, Flaw, flaws
from toolkit.tools.formats.read import SCHEMA_KEYS, is_strict, schema_key, written_entry
from toolkit.tools.tool import JsonObject, Tool

FORMATS = ("openai", "responses", "anthropic", "gemini", "mcp")

_SCHEMA_KEY = {"anthropic": "input_schema", "mcp": "inputSchema"}
_PROVIDERS = {"openai": "OpenAI", "responses": "OpenAI", "anthropic": "Anthropic", "gemini": "Gemini"}
_HAVE_STRICT = {"openai", "responses", "anthropic"}
_CARRIED = {"type", "name", "description", *SCHEMA_KEYS}
# Losing these changes no call that a model would make, so they do not force `parametersJsonSchema`.
_MINOR_KEYWORDS = {"additionalProperties", "$schema"}
_NAME_RULES = {"gemini": r"[A-Za-z_][\w.:-]{0,63}", "mcp": r"[\w.-]{1,128}", "anthropic": r"[\w-]{1,128}"}
_OPENAI_NAME_RULE = r"[\w-]{1,64}"
_MAX_NAMES_LISTED = 5


@dataclass(frozen=True)
class Exported:
    text: str
    # One translated line for each thing that the text could not carry.
    dropped: list[str]
    file_name: str
    mime: str


def export(tools: Iterable[Tool], format: str) -> Exported:
    if format not in FORMATS:
        raise InputError(t("export.unknown_format", format=format, formats=", ".join(FORMATS)))
    entries = []
    losers: dict[str, list[str]] = defaultdict(list)
    misnamed, flawed = [], []
    for tool in tools:
        entry, lost = write_tool(tool, format)
        entries.append(entry)
        for field in sorted(lost):
            losers[field].append(tool.name)
        if not re.fullmatch(_NAME_RULES.get(format, _OPENAI_NAME_RULE), tool.name, re.ASCII):
            misnamed.append(tool.name)
        flawed += [t("export.flawed", tool=tool.name, flaw=flaw) for flaw in _refused(tool, entry, format)]
    fields: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for field, names in losers.items():
        fields[tuple(names)].append(f"“{field}”")
    dropped = [
        t("export.dropped", fields=", ".join(lost), tools=_listed(names)) for names, lost in fields.items()
    ]
    if misnamed:
        dropped.append(t("export.misnamed", format=format, tools=_listed(misnamed)))
    document = {"gemini": [{"functionDeclarations": entries}], "mcp": {"tools": entries}}.get(format, entries)
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    return Exported(text, dropped + flawed, f"tools.{format}.json", "application/json")


def write_tool(tool: Tool, format: str) -> tuple[JsonObject, set[str]]:
    """One tool's entry, and the fields that the format has no place for."""
    written_format, written = written_entry(tool)
    if written_format == format:
        entry, lost = _as_written(tool, written, format), set[str]()
    else:
        entry, lost = _translated(tool, written, format)
    if format == "openai":
        beside = entry.pop("function", {})
        entry = {"type": "function", "function": entry, **beside}
    return entry, lost


def _refused(tool: Tool, entry: JsonObject, format: str) -> list[Flaw]:
    """What the format's provider would refuse. An MCP client may use any provider."""
    if "parametersJsonSchema" in entry:  # In this field Gemini takes JSON Schema as it is.
        return []
    provider = _PROVIDERS.get(format)
    found = flaws(tool.parameters, strict=is_strict(tool) and format in _HAVE_STRICT)
    return [flaw for flaw in found if provider in (None, *REFUSED_BY[flaw.kind])]


def _as_written(tool: Tool, written: JsonObject, format: str) -> JsonObject:
    entry = {**written, "name": tool.name}
    if tool.description != (written.get("description") or ""):
        entry["description"] = tool.description
    key = schema_key(written)
    schema = written[key] if key else None
    if json_schema(schema) != tool.parameters:
        # An edit changes text alone, so the schema can stay in its author's dialect.
        reworded = with_text_of(tool.parameters, schema)
        is_enough = json_schema(reworded) == tool.parameters
        entry[key or _SCHEMA_KEY.get(format, "parameters")] = reworded if is_enough else tool.parameters
    return entry


def _translated(tool: Tool, written: JsonObject, format: str) -> tuple[JsonObject, set[str]]:
    entry: JsonObject = {"name": tool.name, "description": tool.description}
    lost = {key for key, value in written.items() if value is not None} - _CARRIED - {"function"}
    lost |= set(written.get("function") or ())
    if format == "gemini":
        schema, keywords = gemini_schema(tool.parameters)
        if not tool.properties and tool.parameters.keys() <= {"type", "properties", "required"}:
            pass  # Gemini refuses an object with no properties.
        elif keywords <= _MINOR_KEYWORDS:
            entry["parameters"] = schema
            lost |= keywords
        else:
            entry["parametersJsonSchema"] = tool.parameters
    else:
        entry[_SCHEMA_KEY.get(format, "parameters")] = tool.parameters
    if written.get("strict") and format in _HAVE_STRICT:
        entry["strict"] = True
    if "strict" in entry or not written.get("strict"):
        lost.discard("strict")
    if format == "responses":
        # Left unsaid, this API would make the schema strict, and with it every parameter required.
        entry = {"type": "function", **entry, "strict": "strict" in entry}
    if format == "mcp" and tool.read_only:
        entry["annotations"] = {"readOnlyHint": True}
    return entry, lost


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_MAX_NAMES_LISTED])
    rest = len(names) - _MAX_NAMES_LISTED
    return t("export.and_more", names=shown, count=rest) if rest > 0 else shown
