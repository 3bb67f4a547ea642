"""Finding the tools in a definition file, whichever provider it was written for."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from toolkit.tools.formats.dialects import json_schema
from toolkit.tools.formats.message import Message, SourceError
from toolkit.tools.schema import described_places
from toolkit.tools.tool import JsonObject, Tool, fingerprint
from toolkit.tools.toolset import Edit

MAX_TOOLS = 5000
MAX_NAME_CHARS = 128
MAX_DESCRIPTION_CHARS = 100_000

# Each key under which a tool may hold its schema, and the format that the key gives away.
SCHEMA_KEYS = {
    "inputSchema": "mcp",
    "input_schema": "anthropic",
    "parametersJsonSchema": "gemini",
    "parameters_json_schema": "gemini",
    "parameters": None,
}
# The format of a function object with nothing round it, as in OpenAI's older `functions` and in BFCL.
BARE = "function"
_GEMINI_LISTS = ("functionDeclarations", "function_declarations")
_CONTAINERS = (*_GEMINI_LISTS, "tools", "functions", "function", "result")
_MISTAKEN_SCHEMA_KEYS = {"parameter", "params", "arguments", "args", "schema", "properties"}
# What else a request body may hold that changes a model's choice.
_REQUEST_KEYS = (
    *("messages", "input", "contents", "system", "instructions", "systemInstruction", "system_instruction"),
    *("temperature", "tool_choice"),
)
_KNOWN_KEYS = {key.lower().replace("_", ""): key for key in ("description", *SCHEMA_KEYS)}


@dataclass
class Definitions:
    tools: list[Tool] = field(default_factory=list)
    # What was passed over, and why.
    notices: list[Message] = field(default_factory=list)


def server_table(document: Any) -> JsonObject | None:
    """The servers of an `mcpServers` config, or of VS Code's `servers`; None for any other document."""
    if not isinstance(document, dict):
        return None
    table = document.get("mcpServers", document.get("servers"))
    return table if isinstance(table, dict) else None


def read_definitions(documents: list[Any], name: str) -> Definitions:
    if any(server_table(document) is not None for document in documents):
        raise SourceError("config_refused", name=name)
    found = Definitions()
    by_name: dict[str, Tool] = {}
    for number, (entry, format_name) in enumerate(_entries(documents, BARE, name, found.notices), 1):
        if number > MAX_TOOLS:
            raise SourceError("too_many", name=name, limit=MAX_TOOLS)
        try:
            tool = read_tool(entry, format_name, name)
        except SourceError as error:
            which = str(entry.get("name") or f"#{number}")[:MAX_NAME_CHARS]
            raise SourceError("in_tool", name=name, tool=which, error=error) from error
        if by_name.setdefault(tool.name, tool).revision != tool.revision:
            raise SourceError("duplicate", name=name, tool=tool.name)
    if not by_name:
        raise SourceError("no_definitions", name=name)
    found.tools = list(by_name.values())
    found.notices = list({str(notice): notice for notice in found.notices}.values())
    return found


def _entries(node: Any, within: str, name: str, notices: list[Message]) -> Iterator[tuple[JsonObject, str]]:
    """Each function object under `node`, with its format."""
    if isinstance(node, list):
        for item in node:
            yield from _entries(item, within, name, notices)
        return
    if not isinstance(node, dict):
        raise SourceError("no_definitions", name=name)
    if node.get("nextCursor"):
        notices.append(Message("partial_list", name=name))
    containers = [key for key in _CONTAINERS if isinstance(node.get(key), dict | list)]
    kind = node.get("type")
    if isinstance(node.get("function"), dict):
        beside = {key: value for key, value in node.items() if key not in ("type", "function")}
        # Under this key, fields that sit beside the function object find their way back on export.
        yield {**node["function"], **({"function": beside} if beside else {})}, "openai"
    elif any(key in node for key in SCHEMA_KEYS) and ("name" in node or not containers):
        yield node, _format_of(node, within)
    elif containers:
        if unused := [key for key in _REQUEST_KEYS if node.get(key) is not None]:
            notices.append(Message("request_body", name=name, keys=", ".join(unused)))
        for key in containers:
            yield from _entries(node[key], "gemini" if key in _GEMINI_LISTS else within, name, notices)
    elif kind == "function" or (kind is None and ("description" in node or "name" in node)):
        yield node, _format_of(node, within)
    else:
        what = str(kind or ", ".join(node))[:MAX_NAME_CHARS]
        notices.append(Message("not_a_function", name=name, what=ascii(what)))


def _format_of(entry: JsonObject, within: str) -> str:
    telling = next((SCHEMA_KEYS[key] for key in SCHEMA_KEYS if key in entry), None)
    return telling or ("responses" if entry.get("type") == "function" else within)


def schema_key(entry: JsonObject) -> str | None:
    return next((key for key in SCHEMA_KEYS if entry.get(key) is not None), None)


def read_tool(entry: JsonObject, format_name: str, source: str) -> Tool:
    """One function object as a tool. It keeps the object as written, for export in the same format."""
    name, description = entry.get("name"), entry.get("description")
    if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= MAX_NAME_CHARS):
        raise SourceError("bad_name", limit=MAX_NAME_CHARS)
    if not isinstance(description, str | None) or len(description or "") > MAX_DESCRIPTION_CHARS:
        raise SourceError("bad_description", limit=MAX_DESCRIPTION_CHARS)
    key = schema_key(entry)
    for written in entry.keys() - {"description", *SCHEMA_KEYS}:
        meant = _KNOWN_KEYS.get(written.strip().lower().replace("_", ""))
        if meant or (key is None and written in _MISTAKEN_SCHEMA_KEYS):
            raise SourceError("misspelt_key", written=written, meant=meant or "parameters")
    return Tool(
        name=name.strip(),
        description=description or "",
        parameters=json_schema(entry[key] if key else None),
        source=source,
        revision=fingerprint(entry),
        extras={format_name: entry},
    )


def written_entry(tool: Tool) -> tuple[str | None, JsonObject]:
    """The format and the function object that a tool was read from, if it was read from one."""
    return next(((key, entry) for key, entry in tool.extras.items() if key != "python"), (None, {}))


def is_strict(tool: Tool) -> bool:
    """Whether its definition asks for a provider's strict mode."""
    return bool(written_entry(tool)[1].get("strict"))


def text_given(definition: Tool) -> Edit:
    """The texts that a definition spells out. One that it leaves out is not an empty one."""
    given = {
        name: str(each["description"])
        for name, each in described_places(definition.parameters).items()
        if "description" in each
    }
    return Edit(written_entry(definition)[1].get("description"), given)
