"""Finding the numbers in a text, and telling whether one is another, reworded."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

_SCALES = {"k": 3, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "千": 3, "万": 4, "亿": 8}
_NUMBER = re.compile(
    r"(?P<digits>(?:\d{1,3}(?:,\d{3}){1,333}(?!\d)|\d{1,999})(?:\.\d{1,999})?)"
    r"(?:(?:e| ?[x×*] ?10\^)(?P<exponent>[-+]?\d{1,4})(?!\d))?"
    r"(?: ?(?P<unit>%|percent\b|[千万亿]|(?:k|thousand|million|billion|trillion)\b))?",
    re.ASCII | re.IGNORECASE,
)
_CLOCK_HOUR = re.compile(r"(?<![\d:])([01]\d|2[0-3]):[0-5]\d")
_CELL = re.compile(r"(?<![\d.])\d{1,3}(?=,)|(?<=,)\d{3}(?:\.\d{1,9})?(?!\d)", re.ASCII)
_LIST_MARKER = re.compile(r"^[ \t*#(]*\d{1,2}(?:[.)](?!\d)|、)", re.MULTILINE)
_LATEX_COMMA = re.compile(r"\{,\}|\\,")
_SPELT = (
    "zero|零", "one", "two|twice|二|两", "three|三", "four|四", "five|五",
    "six|六", "seven|七", "eight|八", "nine|九", "ten|十",
)  # fmt: skip


@dataclass(frozen=True)
class Number:
    """Without its sign, since a dash is as often a range or a date."""

    written: str
    # What it may stand for: 25% is 25 or 0.25. Each keeps the precision that it was written with.
    readings: tuple[Decimal, ...]


def numbers_in(text: str) -> list[Number]:
    found = []
    for match in _NUMBER.finditer(_LATEX_COMMA.sub(",", unicodedata.normalize("NFKC", text))):
        digits, exponent = match["digits"].replace(",", ""), int(match["exponent"] or 0)
        unit = (match["unit"] or "").lower()
        shift = -2 if unit in ("%", "percent") else _SCALES.get(unit, 0)
        readings = tuple(Decimal(f"{digits}e{exponent + each}") for each in {0, shift})
        found.append(Number(match[0], readings))
    return found


def with_small_numbers(text: str) -> str:
    """The text, followed in digits by the numbers up to ten that it spells out."""
    found = set(re.findall(r"[a-z]+|\w", text.lower()))
    return " ; ".join([text, *(str(n) for n, names in enumerate(_SPELT) if found & set(names.split("|")))])


def stated_numbers(answer: str) -> list[Number]:
    """The numbers that an answer claims, which those that only count off a list are not."""
    unlisted, markers = _LIST_MARKER.subn("", answer)
    return numbers_in(unlisted if markers > 1 else answer)


class Sources:
    """The numbers of some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = "\n".join(texts)
        values = {reading for number in numbers_in(text) for reading in number.readings}
        # 15:04 is also 3:04 pm, and [120,340] may be two numbers.
        values.update(Decimal(int(hour) % 12 or 12) for hour in _CLOCK_HOUR.findall(text))
        values.update(Decimal(cell) for cell in _CELL.findall(text))
        self._values = sorted(values)

    def __contains__(self, number: Number) -> bool:
        return any(map(self._has_one_that_rounds_to, number.readings))

    def _has_one_that_rounds_to(self, reading: Decimal) -> bool:
        place = int(reading.as_tuple().exponent)
        position = bisect_left(self._values, reading)
        neighbours = self._values[max(position - 1, 0) : position + 1]
        half = Decimal(f"5e{place - 1}")
        # Decimals may also be cut off, as when 0.666… is given as 0.66.
        above = 2 * half if place < 0 else half
        return any(abs(value - reading) <= half or 0 < value - reading < above for value in neighbours)
