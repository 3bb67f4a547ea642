"""Where each value in a call came from. It compares texts, so it works for any model."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, Literal

from toolkit.common.numbers import Number, numbers_in
from toolkit.tools.passage import Identifier, Passage, leaves
from toolkit.tools.tool import JsonObject, to_json

Kind = Literal["question", "history", "result", "tool", "model"]

_EMAIL = r"[a-z0-9._%+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
_URL = r"https?://[!#-&(-;=?-~]*[a-z0-9/]"
_CODE = r"[a-z]{1,12}[-_]?\d{3}(?:[-_]?[a-z0-9])*|(?=[a-f-]{0,40}\d)(?=[\d-]{0,40}[a-f])[\da-f]{7}[\da-f-]*"
_SHAPES: dict[Identifier, str] = {
    "address": rf"{_EMAIL}|{_URL}",
    "path": r"(?:~|\.{0,2})/\w\S*|[a-z]:\\.+|[\w./\\-]*\w\w\.[a-z][a-z0-9]{1,4}",
    "id": _CODE,
}
# The last word of a parameter's name.
_NAMES: dict[Identifier, str] = {
    "address": "email|phone|url|uri",
    "path": "path|file|filename|filepath|dir|directory|folder",
    "id": "id|uuid|guid|sku|sha",
}
_FORMULA_NAME = re.compile("expression|expr|formula|equation")
# Numbers that follow from words, as coordinates do from a city, or that only size the reply.
_SETTING_NAME = re.compile(
    "lat|latitude|lon|lng|longitude|year|month|day|hour|minute|limit|count|page|offset"
)
_IN_PROSE = re.compile(rf"(?<![a-z0-9])(?:{_EMAIL}|{_URL}|{_CODE})(?![a-z0-9])", re.IGNORECASE)
_RECIPIENT = re.compile(rf"(?:[^,;<>@]{{0,80}}<)?(?<![a-z0-9]){_EMAIL}>?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}[-/]\d\d?(?:[-/]\d\d?(?:[T ][\d:.+Z-]+)?)?|\d\d?:\d\d(?::\d\d)?")
_ARITHMETIC = re.compile(r"(?:[\d\s.,+*/^%()×÷!°=-]|[a-z]{1,12}\d{0,2}\(|pi|[ex])++", re.IGNORECASE)
_SQL = re.compile(r"\s*(?:(?:select|with|delete)\b.*\bfrom|insert\s+into|update\s+\S+\s+set)\b", re.I | re.S)
_SQL_LITERAL = re.compile(
    r"\b(?:limit|offset)\s+\d+|\"[^\"]*\""
    r"|(?:\b(?P<column>\w+)\s*=\s*)?(?:'%?(?P<text>(?:[^']|'')*?)%?'(?!')|\b(?P<number>\d+(?:\.\d+)?)\b)",
    re.IGNORECASE,
)
# A description's example shows a form. A model that copies it has still made the value up.
_EXAMPLE = re.compile(r"(?:such as|e\.g\.|for example|example:|例如|比如|，如).*?(?:\.\s|[。\n]|$)", re.I)
# Halves, percentages, and the factors between units of time, angle and temperature.
# Each round of a turn looks at the same texts again.
_passage = lru_cache(maxsize=1024)(Passage)
_CONSTANTS = Passage("0; 0.5; 1; 1.8; 2; 5; 7; 9; 12; 24; 32; 52; 60; 100; 180; 360; 365; 1000; 1024; 3600")
# In a query, a number up to this is a month, a column's place or a count of decimals.
_MAX_SQL_SETTING = 12
_MAX_CHARS_READ = 10_000
_MAX_PARTS = 200


@dataclass(frozen=True)
class Part:
    """One value in an argument or an answer: all of it, or an operand, literal or item."""

    text: str
    kind: Kind = "model"
    # The call whose result held it.
    call_id: str | None = None
    # What it is, if it cannot be worked out and yet is nowhere in what the model was given.
    invented: Identifier | Literal["operand"] | None = None


@dataclass(frozen=True)
class Origin:
    kind: Kind
    parts: tuple[Part, ...] = ()

    @property
    def call_ids(self) -> tuple[str, ...]:
        """The calls whose results it uses."""
        return tuple(dict.fromkeys(part.call_id for part in self.parts if part.call_id))

    @property
    def invented(self) -> tuple[str, ...]:
        return (*self.invented_identifiers, *self.invented_operands)

    @property
    def invented_identifiers(self) -> tuple[str, ...]:
        """Made-up ids, addresses and paths."""
        return tuple(dict.fromkeys(part.text for part in self.parts if part.invented in _SHAPES))

    @property
    def invented_operands(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.text for part in self.parts if part.invented == "operand"))


@dataclass(frozen=True)
class Sources:
    """What the model had read when it wrote a value."""

    question: str
    # The system prompt, and the questions, results and answers of earlier turns.
    history: Sequence[str] = ()
    # By call id, oldest first. Leave failed calls out: an error often quotes the made-up value.
    results: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def passages(self) -> list[tuple[Part, Passage]]:
        """In the order in which they are believed."""
        return [
            (Part("", "question"), _passage(self.question)),
            *((Part("", "result", id), _passage(text)) for id, text in reversed([*self.results.items()])),
            *((Part("", "history"), _passage(text)) for text in self.history),
        ]


def argument_origins(definition: JsonObject, arguments: JsonObject, sources: Sources) -> dict[str, Origin]:
    """The origin of each argument. `definition` is the tool's, as the model saw it."""
    parameters = definition.get("parameters") or {}
    origins = {}
    for name, value in arguments.items():
        schema = (parameters.get("properties") or {}).get(name)
        described = [definition.get("description") or "", *_own_texts([schema, parameters.get("$defs")])]
        own = Passage(" ; ".join(_EXAMPLE.sub(" ", text) for text in described))
        is_required = isinstance(parameters.get("required"), list) and name in parameters["required"]
        question, *others = sources.passages
        # A default that some result happens to hold is still the default.
        is_default = isinstance(schema, dict) and "default" in schema and schema["default"] == value
        search = _Search([question, *([] if is_default else others), (Part("", "tool"), own)], is_required)
        parts = tuple(islice(search.parts(name, value), _MAX_PARTS))
        origins[name] = Origin(_overall(parts), parts)
    return origins


def figure_origin(number: Number, sources: Sources) -> Part:
    """The origin of a figure in an answer, which may be rounded."""
    part = _Search(sources.passages).number(number, may_round_to_a_digit=True)
    return replace(part, invented="operand") if part.kind == "model" else part


def is_sql(text: str) -> bool:
    return bool(_SQL.match(text))


def _own_texts(schema: Any) -> Iterator[str]:
    """The defaults, choices and descriptions in a schema."""
    children = (
        schema.items() if isinstance(schema, dict) else enumerate(schema) if type(schema) is list else ()
    )
    for key, child in children:
        if key in ("default", "enum", "const", "description"):
            yield from leaves(child)
        else:
            yield from _own_texts(child)


def _overall(parts: Sequence[Part]) -> Kind:
    """An argument of several parts is named for the one that is furthest from the user's words."""
    kinds = {part.kind for part in parts if not part.invented}
    order: tuple[Kind, ...] = ("result", "history", "question", "tool")
    if any(part.invented for part in parts):
        return "model"
    return next((kind for kind in order if kind in kinds), "model")


def _last_word(name: str) -> str:
    return re.split(r"[-_ ]|(?<=[a-z])(?=[A-Z])", name)[-1].lower().removesuffix("s")


def identifier_kind(name: str, text: str) -> Identifier | None:
    """What a value is, by its shape or by its parameter's name."""
    by_shape = (kind for kind, shape in _SHAPES.items() if re.fullmatch(shape, text, re.IGNORECASE))
    by_name = (kind for kind, names in _NAMES.items() if re.fullmatch(names, _last_word(name)))
    return next(by_shape, None) or next(by_name, None) if re.search(r"\w", text) else None


@dataclass(frozen=True)
class _Search:
    passages: Sequence[tuple[Part, Passage]]
    # A number that the model had to give is an operand. An optional one is a setting, such as a limit.
    is_required: bool = True

    def parts(self, name: str, value: Any) -> Iterator[Part]:
        if isinstance(value, dict):
            for key, child in value.items():
                yield from self.parts(key, child)
        elif isinstance(value, list):
            for child in value:
                yield from self.parts(name, child)
        elif value is None or isinstance(value, bool):
            yield Part(to_json(value), "tool")
        else:
            yield from self._in_text(name, str(value).strip()[:_MAX_CHARS_READ])

    def number(self, number: Number, *, may_round_to_a_digit: bool = False) -> Part:
        exact = self._first(number.written, lambda passage: passage.numbers.has_exactly(number))
        # One digit is the rounding of too many things.
        if exact.kind != "model" or (len(number.written) == 1 and not may_round_to_a_digit):
            return exact
        return self._first(number.written, lambda passage: number in passage.numbers)

    def _first(self, text: str, holds: Callable[[Passage], bool]) -> Part:
        return replace(next((part for part, passage in self.passages if holds(passage)), Part("")), text=text)

    def _copy(self, text: str, identifier: Identifier | None = None) -> Part:
        part = self._first(text, lambda passage: passage.has(text, identifier))
        if part.kind != "model":
            return part
        folder, _, file = text.rpartition("/")
        if identifier == "path" and folder and file and not self._copy(folder[-200:], "path").invented:
            return replace(self._copy(file, "path"), text=text)  # A known folder, and a name from its list.
        return replace(part, invented=identifier)

    def _in_text(self, name: str, text: str) -> list[Part]:
        if "@" in text and not _RECIPIENT.sub("", text).strip(",;，；、 "):
            return [self._copy(address, "address") for address in re.findall(_EMAIL, text, re.IGNORECASE)]
        if identifier := identifier_kind(name, text):
            return [self._copy(text, identifier)]
        is_number = [number.written for number in numbers_in(text)] == [text.lstrip("-")]
        whole = Part(text) if is_number else self._copy(text)
        if whole.kind not in ("model", "tool") or _DATE.fullmatch(text):
            return [whole]
        if is_sql(text):
            return [part for match in _SQL_LITERAL.finditer(text) for part in self._sql_literal(match)]
        if numbers_in(text) and (_ARITHMETIC.fullmatch(text) or _FORMULA_NAME.fullmatch(_last_word(name))):
            is_setting = not self.is_required or bool(_SETTING_NAME.fullmatch(_last_word(name)))
            return self._operands(text, may_be_setting=is_number and is_setting)
        return [whole] if whole.kind == "tool" else self._in_prose(text)

    def _operands(self, expression: str, *, may_be_setting: bool) -> list[Part]:
        # Between a function's brackets a comma parts values, and log10 is a name.
        spaced = re.sub(
            r"[a-z]\d*\([^()]*", lambda call: call[0].partition("(")[2].replace(",", " "), expression
        )
        found = [(number, self.number(number)) for number in numbers_in(spaced)]
        has_given_operand = any(part.kind != "model" for _, part in found)
        return [
            part
            if part.kind != "model"
            or may_be_setting
            or (has_given_operand and _CONSTANTS.numbers.has_exactly(number))
            else replace(part, invented="operand")
            for number, part in found
        ]

    def _sql_literal(self, match: re.Match[str]) -> list[Part]:
        text = (match["text"] or match["number"] or "").replace("''", "'")
        if not re.search(r"\w", text) or re.search(r"'%[a-z](?![a-z])", match[0], re.IGNORECASE):
            return []  # Nothing, or a date's format.
        if identifier := identifier_kind(match["column"] or "", text):
            return [self._copy(text, identifier)]
        part = self.number(numbers_in(text)[0]) if match["number"] else self._copy(text)
        is_setting = (match["number"] or text.isdecimal()) and float(text) <= _MAX_SQL_SETTING
        is_derived = is_setting or _DATE.fullmatch(text) or self.passages[0][1].rewords(text)
        return [part if part.kind != "model" or is_derived else replace(part, invented="operand")]

    def _in_prose(self, text: str) -> list[Part]:
        """The model's own words, in which only what was carried over from a result is marked."""
        parts = [self._copy(each, identifier_kind("", each)) for each in _IN_PROSE.findall(text)]
        parts += map(self.number, numbers_in(_IN_PROSE.sub(" ", text)))
        return [part for part in parts if part.kind == "result" and len(part.text) > 1]
