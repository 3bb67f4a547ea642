"""Writing the arguments of a chosen tool."""

import json
from typing import Any

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.guided.client import Client, inert, is_looping
from toolkit.models.guided.conversation import Conversation, TurnView, clip
from toolkit.models.guided.grammar import Grammar, calls_grammar, properties_of
from toolkit.models.guided.memory import tool_slot
from toolkit.tools.origins import argument_origins
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject, Tool, to_json

_INSTRUCTION = (
    "Write the JSON arguments for the request, in the form that each parameter asks for. "
    "Give an optional one only if the request states its value. Write one line for each call that it needs."
)
_EXAMPLES = """Function: find_berth
- harbour (string, optional): The harbour's town. Leave out for the home harbour.
- arrival (string, optional): The time, as HH:MM.
- nights (integer, optional, default 1): How many nights.
- power (boolean, optional): Whether it needs electricity.
Find a free berth.

Request: I need two weeks in Cork from noon, with a socket.
JSON: {"harbour": "Cork", "arrival": "12:00", "nights": 14, "power": true}

Request: Is there room to moor?
JSON: {}

Request: Any room in Brest or in Kiel?
JSON: {"harbour": "Brest"}
JSON: {"harbour": "Kiel"}

---
"""
_CUE = "JSON:"
_MOST_CALLS = 4
_MAX_TOKENS = 600
_EARLIER_TURNS = 2
_EARLIER_CHARACTERS = 500
_PARAMETER_CHARACTERS = 400


def lead(client: Client, tool: Tool) -> str:
    """The start of the tool's prompts. The description is edited most, so it comes late."""
    properties, required = properties_of(plain_schema(tool.parameters))
    parameters = [_describe(name, schema, name in required) for name, schema in properties.items()]
    facts, _, examples = tool.note.partition("\n\n")
    lines = filter(None, [f"Function: {tool.name}", *parameters, facts, tool.description])
    opening = client.render([{"role": "user", "content": _INSTRUCTION}])
    return opening + _EXAMPLES + inert("\n".join(lines) + f"\n\n{examples}".rstrip()) + "\n\n"


def write(client: Client, tool: Tool, conversation: Conversation) -> list[JsonObject]:
    """The arguments of each call that the question makes of the tool."""
    properties, required = properties_of(plain_schema(tool.parameters))
    if not properties:
        return [{}]
    earlier = "".join(
        f"{_turn(turn, tool, _EARLIER_CHARACTERS)}Reply: {clip(turn.answer, _EARLIER_CHARACTERS)}\n\n"
        for turn in conversation.earlier[-_EARLIER_TURNS:]
    )
    client.begin(tool_slot(tool.name), start := lead(client, tool))
    prompt = start + inert(f"{earlier}{_turn(conversation.current, tool)}{_CUE}")
    written = _decode(client, tool, prompt, calls_grammar(properties, required, _CUE, _MOST_CALLS))
    return [_without_filler(arguments, tool, required, conversation) for arguments in written]


def _without_filler(
    arguments: JsonObject, tool: Tool, required: list[str], conversation: Conversation
) -> JsonObject:
    origins = argument_origins(tool.definition, arguments, conversation.sources)
    return {
        name: value
        for name, value in arguments.items()
        if name in required or not (value in (None, "", []) or origins[name].invented_identifiers)
    }


def _decode(client: Client, tool: Tool, prompt: str, grammar: Grammar) -> list[JsonObject]:
    text, slot = grammar.opening, tool_slot(tool.name)
    with client.stream(slot, prompt + text, grammar=grammar.rules, n_predict=_MAX_TOKENS) as chunks:
        for chunk in chunks:
            text += chunk["content"]
            # Hanging up at the blank line saves the pass that would only say "end".
            if text.endswith("\n\n") or is_looping(text):
                break
    *lines, _ = text.replace("\n\n", "\n").split("\n")
    if not lines:
        raise ModelError(t("embedded.arguments_cut_off", name=tool.name), "cut_off")
    return [json.loads(line.removeprefix(_CUE)) for line in lines]


def _turn(turn: TurnView, tool: Tool, most_characters: int | None = None) -> str:
    text = ""
    for step in turn.steps:
        if step.success:  # On one line, or the model would copy only the first.
            result = " ".join(clip(step.text, most_characters).split())
            text += f"Result of {step.name}, for the request to use: {result}\n"
    # Last, so that it is fresh when the model picks one of several rows.
    text += f"Request: {clip(turn.question, most_characters)}\n"
    for step in turn.standing_steps:
        if step.name == tool.name:
            text += f"{_CUE} {clip(to_json(step.arguments), most_characters)}\n"
            text += "" if step.success else step.report(most_characters)
    return text


def _describe(name: str, schema: JsonObject, is_required: bool) -> str:
    default = f"default {to_json(schema['default'])}" if schema.get("default") is not None else ""
    facts = [_shape(schema), "" if is_required else "optional", default]
    return f"- {name} ({', '.join(filter(None, facts))}): {_description(schema)}".removesuffix(": ")


def _description(schema: JsonObject) -> str:
    return str(schema.get("description") or "")[:_PARAMETER_CHARACTERS]


def _shape(schema: Any) -> str:
    if not isinstance(schema, dict):
        return ""
    if isinstance(schema.get("enum"), list):
        return " | ".join(map(to_json, schema["enum"]))
    properties, required = properties_of(schema)
    if properties:
        members = (_describe(name, child, name in required)[2:] for name, child in properties.items())
        return "{" + "; ".join(members) + "}"
    if isinstance(options := schema.get("anyOf") or schema.get("oneOf"), list):
        return " | ".join(shape for shape in map(_shape, options) if shape != "null")
    return f"[{_shape(schema['items'])}]" if "items" in schema else str(schema.get("type", ""))
