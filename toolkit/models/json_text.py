"""Reading the JSON that a model writes. Nothing is ever completed or repaired."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from toolkit.tools.tool import JsonObject

_SPACE = re.compile(r"\s*")
_OBJECT_START = re.compile(r'\{\s*["}]')
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]', re.DOTALL)
_MAX_FALSE_STARTS = 200


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


_DECODER = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite)


def value_at(text: str, start: int = 0) -> tuple[Any, int] | None:
    """The value that begins at `start`, and where the next thing after it begins."""
    try:
        value, end = _DECODER.raw_decode(text, after_space(text, start))
    except (ValueError, RecursionError):
        return None
    return value, after_space(text, end)


def after_space(text: str, start: int) -> int:
    found = _SPACE.match(text, start)
    return found.end() if found else start


def argument_objects(written: Any, *, decodings: int = 2) -> list[JsonObject] | None:
    """The distinct objects in a call's arguments, or None if anything else is there."""
    if isinstance(written, dict) or written is None:
        return [written or {}]
    if not isinstance(written, str) or not decodings:
        return None
    objects: dict[str, JsonObject] = {}
    position = after_space(written, 0)
    while position < len(written):
        found = value_at(written, position)
        inner = found and argument_objects(found[0], decodings=decodings - 1)
        if not found or not inner:
            return None
        # Some gateways send `{}` as a placeholder before the real arguments.
        objects |= {json.dumps(each, sort_keys=True): each for each in inner if each}
        position = found[1]
    return list(objects.values()) or [{}]


def end_of_brackets(text: str, start: int = 0) -> int | None:
    """Where the bracket at `start` closes, valid JSON or not. None if the text stops first."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if depth <= 0:
            return token.end()
    return None


def stops_midway(text: str) -> bool:
    position = after_space(text, 0)
    while found := value_at(text, position):
        position = found[1]
    rest = text[position:]
    return rest.startswith('"') or (rest.startswith("{") and end_of_brackets(rest) is None)


def find_objects(text: str) -> Iterator[tuple[JsonObject, int]]:
    """Each outermost object in prose or fences, with its position."""
    position = false_starts = 0
    while (start := _OBJECT_START.search(text, position)) and false_starts < _MAX_FALSE_STARTS:
        if found := value_at(text, start.start()):
            yield found[0], start.start()
            position = found[1]
        else:
            false_starts += 1
            position = start.start() + 1


def mended(text: str) -> str:
    """Text that can be saved: a stream may part the two halves of an emoji's escape."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
