"""Writing the arguments of a chosen tool."""

import json
from typing import Any

from toolkit.common.words import words
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.guided.client import Client, inert, is_looping
from toolkit.models.guided.conversation import Conversation, TurnView, clip, is_id
from toolkit.models.guided.grammar import Grammar, calls_grammar, properties_of
from toolkit.models.guided.memory import tool_slot
from toolkit.models.guided.scoring import starts
from toolkit.tools.origins import argument_origins
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject, Tool, to_json

_INSTRUCTION = (
    "Write the JSON arguments for the request, in the form that each parameter asks for. "
    "Give an optional one only if the request states its value, and null for a required one that it lacks. "
    "Write one line for each call that it needs."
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

Function: search_boats
- query (string)
Search the boats by name.

Request: How long is the Petrel's mast?
JSON: {"query": "Petrel"}

Function: pay_fee
- licence_no (string)
- euros (number)
Pay a harbour fee.

Request: Pay 40 for the Orca.
JSON: {"licence_no": null, "euros": 40}

---
"""
_CUE = "JSON:"
_MOST_CALLS = 4
_MAX_TOKENS = 600
_EARLIER_TURNS = 2
_EARLIER_CHARACTERS = 500
_PARAMETER_CHARACTERS = 400
# The model seldom prefers null to a guess, but it gives a value that it is sure of far less than this.
_LEAST_SHARE_OF_NULL = 0.04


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
    grammar = calls_grammar(properties, required, _CUE, _MOST_CALLS)
    written = _decode(client, tool, _prompt(client, tool, conversation), grammar)
    return [_without_filler(arguments, tool, required, conversation) for arguments in written]


def guessed(client: Client, tool: Tool, conversation: Conversation, arguments: JsonObject) -> list[str]:
    """The required values that nobody gave, and for which the model nearly wrote null."""
    _, required = properties_of(plain_schema(tool.parameters))
    origins = argument_origins(tool.definition, arguments, conversation.sources)
    asked, names = set(words(conversation.current.question)), list(arguments)

    def is_guess(name: str) -> bool:
        if origins[name].kind != "model" or asked & set(words(str(arguments[name]))):
            return False
        before = {each: arguments[each] for each in names[: names.index(name)]}
        line = f"{_CUE} {to_json(before | {name: None}).removesuffix(' null}')}"
        text = _prompt(client, tool, conversation).removesuffix(_CUE)
        return starts(client, text, line, ["null"], tool_slot(tool.name))["null"] > _LEAST_SHARE_OF_NULL

    # From the last, since looking at one makes the engine forget what follows it.
    return [name for name in reversed(names) if name in required and is_guess(name)][::-1]


def _prompt(client: Client, tool: Tool, conversation: Conversation) -> str:
    earlier = "".join(
        f"{_turn(turn, tool, _EARLIER_CHARACTERS)}Reply: {clip(turn.answer, _EARLIER_CHARACTERS)}\n\n"
        for turn in conversation.earlier[-_EARLIER_TURNS:]
    )
    client.begin(tool_slot(tool.name), start := lead(client, tool))
    return start + inert(f"{earlier}{_turn(conversation.current, tool)}{_CUE}")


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
            # A result may call its id only "id", and then the call says of which kind the id is.
            ids = "".join(f" with {key} {value}" for key, value in step.arguments.items() if is_id(key))
            text += f"Result of {step.name}{ids}, for the request to use: {result}\n"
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
