"""Writing the arguments of a chosen tool."""

import json
import re
from contextlib import suppress
from typing import Any

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.guided.client import Client
from toolkit.models.guided.conversation import Conversation, Outcome, Question, clip
from toolkit.models.guided.grammar import calls_grammar, properties_of
from toolkit.models.guided.memory import tool_slot
from toolkit.tools.schema import argument_problems, plain_schema
from toolkit.tools.tool import JsonObject, Tool, to_json
from toolkit.tools.words import words

_INSTRUCTION = (
    "Write the JSON arguments of a call to the function below. Take the values from what the user says. "
    "Leave out optional parameters that the user does not mention. "
    "If the user asks for several things, list a call for each."
)
_LISTS_THINGS = re.compile(r"\b(and|or|vs|versus|both|each)\b|[,;，；、和与跟及]|[?？].+[?？]", re.IGNORECASE)
_HAN = re.compile("[\u3400-\u9fff]")
_MOST_CALLS = 4
_MAX_TOKENS = 600
_EARLIER_QUESTIONS = 2
_EARLIER_CHARACTERS = 500
_PARAMETER_CHARACTERS = 400


def prompt_for(client: Client, tool: Tool, conversation: Conversation, asked: str = "") -> str:
    """What changes least comes first, so that the most stays read."""
    properties, required = properties_of(plain_schema(tool.parameters))
    parameters = [_describe(name, schema, name in required) for name, schema in properties.items()]
    lines = [
        _INSTRUCTION,
        "",
        f"Function: {tool.name}",
        "Parameters:",
        *parameters,
        tool.note,
        tool.description,
    ]
    messages = [{"role": "system", "content": "\n".join(lines).replace("\n\n\n", "\n")}]
    for question in conversation.earlier[-_EARLIER_QUESTIONS:]:
        messages.append({"role": "user", "content": clip(question.text, _EARLIER_CHARACTERS)})
        messages.append({"role": "assistant", "content": clip(question.answer, _EARLIER_CHARACTERS)})
    current = conversation.current
    parts = [*map(_report, current.outcomes), asked or current.text]
    return client.render([*messages, {"role": "user", "content": "\n\n".join(parts)}])


def fill(client: Client, tool: Tool, conversation: Conversation, asked: str) -> list[JsonObject]:
    """The arguments of each call that `asked`, the question or a clause of it, makes of the tool."""
    schema = plain_schema(tool.parameters)
    properties, required = properties_of(schema)
    if not properties:
        return [{}]
    grammar = calls_grammar(schema, _MOST_CALLS if _LISTS_THINGS.search(asked) else 1)
    text, written = grammar.opening, None
    prompt = prompt_for(client, tool, conversation) + text
    with client.stream(tool_slot(tool.name), prompt, grammar=grammar.rules, n_predict=_MAX_TOKENS) as chunks:
        for chunk in chunks:
            text += chunk["content"]
            # Hanging up at the bracket saves the pass that would only say "end".
            with suppress(ValueError):
                written = json.loads(text)
                break
    if written is None:
        raise ModelError(t("embedded.arguments_cut_off", name=tool.name), "cut_off")

    said = _said(conversation)
    calls: list[JsonObject] = []
    for arguments in written:
        kept = {
            name: value
            for name, value in arguments.items()
            if name in required or _was_asked_for(name, value, properties[name], said)
        }
        if not calls or (kept not in calls and _differs_as_asked(kept, calls[0], asked)):
            calls.append(kept)
    return calls


def can_be_corrected(failure: Outcome, tool: Tool, conversation: Conversation) -> bool:
    """Whether the fault is the model's own: the schema refused the call, or the error quotes its invention.

    To try again after any other failure, such as 1/0, would answer a question that nobody asked.
    """
    if argument_problems(tool.parameters, failure.arguments):
        return True
    invented = _words_of(list(failure.arguments.values())) - set(words(conversation.current.text))
    return tool.read_only and bool(invented & set(words(failure.text)))


def _describe(name: str, schema: JsonObject, is_required: bool) -> str:
    facts = [_shape(schema), "" if is_required else "optional"]
    description = str(schema.get("description") or "")[:_PARAMETER_CHARACTERS]
    return f"- {name} ({', '.join(filter(None, facts))}): {description}".removesuffix(": ")


def _shape(schema: Any) -> str:
    if not isinstance(schema, dict):
        return ""
    if isinstance(schema.get("enum"), list):
        return " | ".join(map(to_json, schema["enum"]))
    if properties := properties_of(schema)[0]:
        return "{" + ", ".join(f"{name}: {_shape(child)}" for name, child in properties.items()) + "}"
    if isinstance(options := schema.get("anyOf") or schema.get("oneOf"), list):
        return " | ".join(shape for shape in map(_shape, options) if shape != "null")
    return f"[{_shape(schema['items'])}]" if "items" in schema else str(schema.get("type", ""))


def _report(outcome: Outcome) -> str:
    if outcome.success:
        return f"Result of {outcome.name}:\n{outcome.text}"
    return f"The call {outcome.name}({to_json(outcome.arguments)}) was wrong: {outcome.text}"


def _said(conversation: Conversation) -> str:
    questions: list[Question] = [*conversation.earlier[-_EARLIER_QUESTIONS:], conversation.current]
    results = [outcome.text for outcome in conversation.current.outcomes if outcome.success]
    return "\n".join([question.text for question in questions] + results)


def _was_asked_for(name: str, value: Any, schema: JsonObject, said: str) -> bool:
    """Whether an optional value comes from the user. Small models fill in whatever they are shown."""
    if value is None or value in ("", [], {}) or value == schema.get("default"):
        return False
    if isinstance(value, bool):
        return _is_traceable(name, said)
    return _is_traceable(value, said)


def _differs_as_asked(arguments: JsonObject, first: JsonObject, asked: str) -> bool:
    return all(_is_traceable(value, asked) for name, value in arguments.items() if value != first.get(name))


def _is_traceable(value: Any, said: str) -> bool:
    # A translation shares no words with its source, so it has to be trusted.
    is_translated = _HAN.search(said) and isinstance(value, str) and not _HAN.search(value)
    return bool(is_translated or _words_of(value) & set(words(said)))


def _words_of(value: Any) -> set[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {word for item in value for word in _words_of(item)}
    return set(words(str(value)))
