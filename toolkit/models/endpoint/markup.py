"""Calls that a model wrote into its answer, because the server did not parse them."""

import json
import re
from typing import Any

from toolkit.models.endpoint.calls import Draft
from toolkit.models.endpoint.offer import Offer
from toolkit.models.json_text import after_space, value_at

_TAGS = ("<tool_call>", "<tool_calls>", "<function_call>", "<|tool_call|>", "<|python_tag|>", "[TOOL_CALLS]")
_KEYS = ("name", "arguments", "parameters", "type", "function", "id")
# How markup starts, once its white space is taken out.
OPENINGS = (*_TAGS, "<function=", *(f'{start}"{key}"' for key in _KEYS for start in ("{", "[{")))
_WRAPPER = re.compile(
    "|".join(map(re.escape, _TAGS)) + r"|</(tool_calls?|function_call)>|<\|eo[mt]_id\|>|[,;]"
)
_FUNCTION = re.compile(r"<function=[\"']?([^>\"']+)[\"']?>(.*?)</function>", re.DOTALL)
_PARAMETER = re.compile(r"\s*<parameter=[\"']?([^>\"']+)[\"']?>\n?(.*?)\n?</parameter>\s*", re.DOTALL)
_FENCE = re.compile(r"`{3,}|~{3,}")


def is_in_code(before: str) -> bool:
    """Whether what follows this text is inside a fence or backticks."""
    fence, end = "", 0
    for found in _FENCE.finditer(before):
        if not fence or found[0].startswith(fence):
            fence, end = "" if fence else found[0], found.end()
    return bool(fence) or before[end:].rpartition("\n")[2].count("`") % 2 == 1


def written_calls(markup: str, offer: Offer) -> list[Draft]:
    """The calls, if the text holds nothing but whole calls to offered tools."""
    drafts: list[Draft | None] = []
    position = 0
    while (position := after_space(markup, position)) < len(markup):
        if wrapper := _WRAPPER.match(markup, position):
            position = wrapper.end()
        elif function := _FUNCTION.match(markup, position):
            drafts.append(_from_tags(function[1].strip(), function[2], offer))
            position = function.end()
        elif found := value_at(markup, position):
            value, position = found
            drafts += map(_from_json, value if isinstance(value, list) else [value])
        else:
            return []
    offered = [draft for draft in drafts if draft and offer.has(draft.name)]
    return offered if len(offered) == len(drafts) else []


def _from_json(value: Any) -> Draft | None:
    if not isinstance(value, dict) or not set(value) <= set(_KEYS):
        return None
    if isinstance(value.get("function"), dict):
        return _from_json(value["function"])
    arguments = value.get("arguments", value.get("parameters"))
    return Draft(name=str(value.get("name")), pieces=[json.dumps(arguments)])


def _from_tags(name: str, body: str, offer: Offer) -> Draft | None:
    if not offer.has(name):
        return None
    if _PARAMETER.sub("", body).strip():
        return Draft(name=name, pieces=[body])
    schemas = offer.tools[offer.own_name(name)].properties
    arguments = {key: _typed(text, schemas.get(key, {})) for key, text in _PARAMETER.findall(body)}
    return Draft(name=name, pieces=[json.dumps(arguments)])


def _typed(text: str, schema: dict[str, Any]) -> Any:
    """Tags carry no types, so the schema says whether `007` is text."""
    if any(
        "string" in str(each.get("type")) for each in [schema, *schema.get("anyOf", [])] if each is not True
    ):
        return text
    found = value_at(text.lower() if text in ("True", "False") else text)
    return found[0] if found and found[1] == len(text) else text
