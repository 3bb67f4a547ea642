"""Writing the arguments of a chosen tool."""

import json
from contextlib import suppress
from typing import Any

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.guided import wording
from toolkit.models.guided.client import Client, inert, is_looping
from toolkit.models.guided.conversation import Conversation, Outcome, Question, clip
from toolkit.models.guided.grammar import Grammar, calls_grammar, properties_of
from toolkit.models.guided.grounding import Said, words_of
from toolkit.models.guided.memory import tool_slot
from toolkit.tools.schema import argument_problems, plain_schema
from toolkit.tools.tool import JsonObject, Tool, to_json
from toolkit.tools.words import is_chinese

_INSTRUCTION = "Write the JSON arguments for each request. Leave out optional ones that it does not mention."
_MOST_CALLS = 4
_MAX_TOKENS = 600
_EARLIER_QUESTIONS = 2
_EARLIER_CHARACTERS = 800
_PARAMETER_CHARACTERS = 400


def lead(client: Client, tool: Tool) -> str:
    """The start of the tool's prompts. The description is edited most, so it comes last."""
    properties, required = properties_of(plain_schema(tool.parameters))
    parameters = [_describe(name, schema, name in required) for name, schema in properties.items()]
    lines = filter(None, [f"Function: {tool.name}", *parameters, tool.note, tool.description])
    return client.render(
        [{"role": "system", "content": _INSTRUCTION}, {"role": "user", "content": "\n".join(lines)}]
    )


def fill(client: Client, tool: Tool, conversation: Conversation, asked: str) -> list[JsonObject]:
    """The arguments of each call that `asked`, the question or a clause of it, makes of the tool."""
    properties, required = properties_of(plain_schema(tool.parameters))
    if not properties:
        return [{}]
    question, earlier = conversation.current, conversation.earlier[-_EARLIER_QUESTIONS:]
    if earlier and wording.is_follow_up(question.text):
        return _fill(client, tool, question, asked, earlier)
    # Earlier turns cost time and tempt the model to copy, so they are read only when a value is missing.
    calls = _fill(client, tool, question, asked, [])
    said = Said(client, question.text)
    if earlier and not question.rounds and required and not any(said.mentions(calls[0][n]) for n in required):
        return _fill(client, tool, question, asked, earlier)
    return calls


def can_be_corrected(failure: Outcome, tool: Tool, question: Question) -> bool:
    """Whether the fault is the model's own: the schema refused the call, or the error quotes its invention.

    To try again after any other failure, such as 1/0, would answer a question that nobody asked.
    """
    if argument_problems(tool.parameters, failure.arguments):
        return True
    invented = words_of(failure.arguments) - words_of(question.text)
    return tool.read_only and bool(invented & words_of(failure.text))


def _fill(
    client: Client, tool: Tool, question: Question, asked: str, earlier: list[Question]
) -> list[JsonObject]:
    properties, required = properties_of(plain_schema(tool.parameters))
    request = _request(tool, question, asked, earlier)
    results = [outcome.text for outcome in question.outcomes if outcome.success]
    said = Said(client, question.text, "\n".join([request, *(before.text for before in earlier), *results]))
    narrowed = {n: schema if n in required else said.narrowed(schema) for n, schema in properties.items()}
    offered = {n: schema for n, schema in narrowed.items() if n in required or said.may_ask_for(n, schema)}
    if not offered:
        return [{}]
    grammar = calls_grammar(offered, required, _MOST_CALLS if wording.lists_things(asked) else 1)
    history = "".join(_earlier(before, tool) for before in earlier)
    reports = "".join(map(_report, question.outcomes))
    start = lead(client, tool)
    client.begin(tool_slot(tool.name), start)
    prompt = start + inert(f"{history}Request: {request}\n{reports}JSON: ")

    calls: list[JsonObject] = []
    for written in _decode(client, tool, prompt, grammar):
        kept = {n: v for n, v in written.items() if n in required or said.asks_for(n, v, properties[n])}
        news = [value for name, value in kept.items() if calls and value != calls[0].get(name)]
        if not calls or (news and kept not in calls and all(map(Said(client, asked).mentions, news))):
            calls.append(kept)
    return calls


def _decode(client: Client, tool: Tool, prompt: str, grammar: Grammar) -> list[JsonObject]:
    text, slot = grammar.opening, tool_slot(tool.name)
    with client.stream(slot, prompt + text, grammar=grammar.rules, n_predict=_MAX_TOKENS) as chunks:
        for chunk in chunks:
            text += chunk["content"]
            # Hanging up at the last bracket saves the pass that would only say "end".
            with suppress(ValueError):
                written = json.loads(text)
                return written if isinstance(written, list) else [written]
            if is_looping(text):
                break
    raise ModelError(t("embedded.arguments_cut_off", name=tool.name), "cut_off")


def _request(tool: Tool, question: Question, asked: str, earlier: list[Question]) -> str:
    # The whole question is shown, since a clause may lean on its neighbour for a value.
    last = next((before.outcomes[-1] for before in [question, *earlier[-1:]] if before.outcomes), None)
    if last and last.success and last.name == tool.name and not question.rounds:
        return wording.continued(question.text, to_json(last.arguments), last.text)
    return question.text


def _earlier(question: Question, tool: Tool) -> str:
    own = [outcome.arguments for outcome in question.outcomes if outcome.name == tool.name]
    call = f"JSON: {clip(to_json(own[-1]), _EARLIER_CHARACTERS)}\n" if own else ""
    text, answer = clip(question.text, _EARLIER_CHARACTERS), clip(question.answer, _EARLIER_CHARACTERS)
    return f"Request: {text}\n{call}Reply: {answer}\n\n"


def _report(outcome: Outcome) -> str:
    if outcome.success and is_chinese(outcome.text):
        # Beside Chinese text, the model copies the tool's name instead of the text.
        return f"Content to put in the arguments:\n{outcome.text}\n"
    if outcome.success:
        return f"{outcome.name} has given this, to be used in full:\n{outcome.text}\n"
    return f"A wrong try: {to_json(outcome.arguments)}\nError: {outcome.text}\n"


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
