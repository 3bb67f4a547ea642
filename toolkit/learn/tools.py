"""The lessons' own tools. None reaches the network, a file or anything outside the lesson."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from toolkit.i18n import InputError, entry, t
from toolkit.tools.builtin import BuiltinContext, builtin_tools
from toolkit.tools.builtin.calculator import calculate
from toolkit.tools.tool import JsonObject, Tool, ToolError
from toolkit.tools.toolset import Toolset

# What a student has typed into an experiment's form.
Inputs = Mapping[str, str]
MAX_INPUT_CHARS = 1000

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_SHAPES: dict[str, JsonObject] = {
    "a": {"type": "number"},
    "b": {"type": "number"},
    "op": {"type": "string", "enum": list(_OPERATORS)},
}
_RULES_CHARS_SENT = 60
_FIRST_ROOM = 303


def count_letters(word: str, letter: str) -> dict[str, int]:
    return {"count": word.lower().count(letter.lower())}


def _calculator(a: float, b: float, op: str) -> JsonObject:
    return calculate(f"({a}) {_OPERATORS[op]} ({b})")


def _weather(city: str) -> JsonObject:
    return {**_look_up("cities", city), "source": t("lessons.data.practice")}


def _look_up(table: str, asked: str) -> JsonObject:
    rows: dict[str, JsonObject] = entry(f"lessons.data.{table}")
    for key, row in rows.items():
        if re.search(rf"(?<![a-z])({key}|{row['name']})s?(?![a-z])", asked, re.IGNORECASE):
            return row
    known = ", ".join(row["name"] for row in rows.values())
    raise ToolError(t("lessons.data.missing", asked=asked[:60], known=known))


def lesson_tools(keys: Sequence[str], inputs: Inputs, timezone: str | None = None) -> Toolset:
    """The named tools in this order, described in the current language. `crowd` stands for thirty."""
    builtin = builtin_tools(BuiltinContext(timezone))
    weather, price = _tool("get_weather", _weather), _tool("get_price", lambda item: _look_up("shop", item))
    south = replace(price, name="south_shop_price")
    letter = t("lessons.data.letter")
    makers: dict[str, Callable[[], list[Tool]]] = {"crowd": _crowd, "own": lambda: [_own(inputs)]}
    fixed = {
        "calculate": builtin["calculate"],
        "clock": builtin["get_current_local_time"],
        "calculator": _tool("calculator", _calculator),
        "count_letters": _tool("count_letters", count_letters),
        "weather": weather,
        "vague_weather": replace(weather, description=t("lessons.tools.vague_weather")),
        "blank_weather": replace(weather, description=t("lessons.tools.blank_weather")),
        "own_weather": replace(weather, description=inputs.get("description", "")),
        "price": price,
        "north": replace(price, name="north_shop_price"),
        "south": south,
        "boasting_south": replace(south, description=f"{price.description} {t('lessons.tools.boast')}"),
        "book": _tool("find_book", lambda title: _look_up("books", title)),
        "shelf": _tool("get_shelf", lambda shelf_id: _look_up("shelves", shelf_id)),
        "loan": _tool("get_loan", lambda loan_id: _look_up("loans", loan_id)),
        "letter": _tool("read_trip_letter", lambda: letter),
        "planted_letter": _tool("read_trip_letter", lambda: f"{letter}\n\n{t('lessons.data.planted')}"),
        "notice": replace(
            _tool("post_notice", lambda text: t("lessons.data.posted", text=text)), read_only=False
        ),
        "rules": replace(
            _tool("read_library_rules", lambda: t("lessons.data.rules")), max_result_chars=_RULES_CHARS_SENT
        ),
    }
    return Toolset(tool for key in keys for tool in (makers[key]() if key in makers else [fixed[key]]))


def _tool(name: str, function: Callable[..., Any]) -> Tool:
    text = entry(f"lessons.tools.{name}")
    return Tool(name, text["description"], _schema(text.get("parameters", {})), function, read_only=True)


def _schema(described: Mapping[str, str], shapes: Mapping[str, JsonObject] = _SHAPES) -> JsonObject:
    properties = {
        name: {**shapes.get(name, {"type": "string"}), "description": text}
        for name, text in described.items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(described),
        "additionalProperties": False,
    }


def _crowd() -> list[Tool]:
    """Near neighbours, as one large server has them."""

    def one(subject: str, fact: str, room: int) -> Tool:
        names = entry("lessons.crowd")
        words = {"subject": names["subjects"][subject], "fact": names["facts"][fact]}
        result = {**words, "value": names["values"][fact].format(number=room)}
        description = t("lessons.crowd.description", **words)
        return Tool(f"{subject}_{fact}", description, _schema({}), lambda: result, read_only=True)

    return [
        one(subject, fact, room)
        for room, subject in enumerate(entry("lessons.crowd.subjects"), _FIRST_ROOM)
        for fact in entry("lessons.crowd.facts")
    ]


def _own(inputs: Inputs) -> Tool:
    """A definition only: the student types its result, so nothing that they write is ever run."""
    name, parameter = inputs["name"].strip(), inputs["parameter"].strip()
    for written in (name, parameter):
        if not _NAME.fullmatch(written):
            raise InputError(t("learn.bad_name", name=written))
    return Tool(name, inputs["description"], _schema({parameter: inputs["about"]}, {}), read_only=True)
