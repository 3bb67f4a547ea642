"""Whether a call's arguments are those that a case wants."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

from toolkit.i18n import InputError, t
from toolkit.tools.tool import JsonObject, to_json

Given = TypeVar("Given")
Wanted = TypeVar("Wanted")

# An object with one of these as its only key is a rule for a value. Each takes an operand of this type.
_MATCHERS: dict[str, type] = {"$exact": object, "$pattern": str, "$any_order": list, "$absent": bool}
_FORMULA = re.compile(r"(?![/*])(?:[a-z]\w*+ ?\(|(?:\d[\d.]*+|pi|[a-z])(?! ?\w)|[-+*/^%×÷=<>!(), ])++")
_IDLE_SPACE = re.compile(r"(?<=,) | (?=[\u3400-\u9fff])(?<=\w )|(?<=[\u3400-\u9fff]) (?=\w)")


def matches(given: object, wanted: object) -> bool:
    """Further keys are allowed. Texts may differ in letter case, and in spacing that means nothing."""
    match _matcher(wanted):
        case "$exact", value:
            return _is_equal(given, value)
        case "$pattern", pattern:
            text = given if isinstance(given, str) else to_json(given)
            return given is not None and re.search(pattern, text) is not None
        case "$any_order", items:
            return isinstance(given, list) and len(given) == len(items) and can_pair(items, given, matches)
        case "$absent", is_absent:
            return (given is None) is is_absent
    if isinstance(given, dict) and isinstance(wanted, dict):
        return not unmet(given, wanted)
    if isinstance(given, list) and isinstance(wanted, list):
        return len(given) == len(wanted) and all(map(matches, given, wanted))
    if isinstance(given, str) and isinstance(wanted, str):
        return _plain(given) == _plain(wanted)
    return _is_equal(given, wanted)


def unmet(given: JsonObject, wanted: JsonObject) -> JsonObject:
    """The wanted values that the arguments lack."""
    if _matcher(wanted):
        return {} if matches(given, wanted) else wanted
    return {key: value for key, value in wanted.items() if not matches(given.get(key), value)}


def can_pair(wanted: Sequence[Wanted], given: Sequence[Given], fits: Callable[[Given, Wanted], bool]) -> bool:
    """Whether each wanted item can have a given one of its own."""
    holders: dict[int, int] = {}

    def place(wish: int, tried: set[int]) -> bool:
        for at, item in enumerate(given):
            if at not in tried and fits(item, wanted[wish]):
                tried.add(at)
                if at not in holders or place(holders[at], tried):
                    holders[at] = wish
                    return True
        return False

    return all(place(wish, set()) for wish in range(len(wanted)))


def check_matchers(wanted: object) -> None:
    """Raises `InputError` for a rule that is misspelt or cannot be used."""
    if isinstance(wanted, list):
        for item in wanted:
            check_matchers(item)
    elif matcher := _matcher(wanted):
        name, operand = matcher
        if not isinstance(operand, _MATCHERS[name]):
            raise InputError(t("lab.cases.bad_operand", name=name, value=to_json(operand)[:60]))
        if name == "$pattern":
            try:
                re.compile(str(operand))
            except re.error as error:
                raise InputError(t("lab.cases.bad_pattern", pattern=operand, error=error)) from error
        elif name == "$any_order":
            check_matchers(operand)
    elif isinstance(wanted, dict):
        for key in wanted:
            if key.startswith("$") and (near := get_close_matches(key, _MATCHERS, 1, 0.8)):
                raise InputError(t("lab.cases.bad_matcher", name=key, nearest=near[0]))
        check_matchers(list(wanted.values()))


def is_plain(wanted: object) -> bool:
    """It is a value, not a rule for one."""
    return not any(f'"{name}"' in to_json(wanted) for name in _MATCHERS)


def _matcher(wanted: object) -> tuple[str, Any] | None:
    if isinstance(wanted, dict) and len(wanted) == 1 and wanted.keys() <= _MATCHERS.keys():
        return next(iter(wanted.items()))
    return None


def _is_equal(given: object, wanted: object) -> bool:
    """As in JSON, where true is not 1."""
    if isinstance(given, dict) and isinstance(wanted, dict):
        return given.keys() == wanted.keys() and all(_is_equal(given[key], wanted[key]) for key in given)
    if isinstance(given, list) and isinstance(wanted, list):
        return len(given) == len(wanted) and all(map(_is_equal, given, wanted))
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)


def _plain(text: str) -> str:
    """Line breaks and indentation stay. Other spaces go only where they cannot part two words."""
    lines = unicodedata.normalize("NFKC", text).casefold().strip().splitlines()
    text = "\n".join(re.sub(r"(?<=\S)\s+", " ", line.rstrip()) for line in lines)
    return text.replace(" ", "") if _FORMULA.fullmatch(text) else _IDLE_SPACE.sub("", text)
