"""Finding the numbers in a text, and telling whether one is another, reworded."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

_SCALES = {"k": 3, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "千": 3, "万": 4, "亿": 8}
_GROUP_MARK = r"(?:,|\{,\}|\\,)"  # The last two are LaTeX's.
_NUMBER = re.compile(
    rf"(?P<digits>(?:\d{{1,3}}(?:{_GROUP_MARK}\d{{3}}){{1,333}}(?!\d)|\d{{1,999}})(?:\.\d{{1,999}})?)"
    r"(?:(?:e| ?[x×*] ?10\^)(?P<exponent>[-+]?\d{1,4})(?!\d))?"
    r"(?: ?(?P<unit>[%％千万亿]|(?:percent|k|thousand|million|billion|trillion)(?![a-z])))?",
    re.IGNORECASE,
)
# As much of Europe writes them: 1.284,5 and 1 284,5.
_CONTINENTAL = re.compile(r"(?<![\d.,])(\d{1,3}(?:[. \u00a0\u202f]\d{3}){1,9}|\d{1,30})(?:,(\d{1,9}))?(?!\d)")
_CLOCK_HOUR = re.compile(r"(?<![\d:])([01]\d|2[0-3]):[0-5]\d")
_CELL = re.compile(r"(?<![\d.])\d{1,3}(?=,)|(?<=,)\d{3}(?:\.\d{1,9})?(?!\d)")
_LIST_MARKER = re.compile(r"^[ \t*#(]*\d{1,2}(?:[.)](?!\d)|、)", re.MULTILINE)
# A hash or a UUID: hexadecimal, with a letter that cannot be an exponent's.
_HASH = re.compile(r"(?<![\da-z-])(?=[\de-]{0,64}[a-df][\da-f-])[\da-f-]{7,128}(?![\da-z])", re.IGNORECASE)

_UP_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ADDED = {
    **{name: value for value, name in enumerate(_UP_TO_NINETEEN.split())},
    **{name: 10 * tens for tens, name in enumerate(_TENS.split(), 2)},
    **{name: value for value, name in enumerate("零一二三四五六七八九")},
    **{"两": 2, "twice": 2},
}
_MULTIPLIED = {"dozen": 12, "十": 10, "hundred": 100, "百": 100} | {
    name: 10**power for name, power in _SCALES.items() if name != "k"
}
_NUMBER_WORD = "|".join(rf"\b{name}\b" if name.isascii() else name for name in _ADDED | _MULTIPLIED)
_SPELT = re.compile(rf"(?:(?:{_NUMBER_WORD})[ -]?(?:(?<=hundred )and )?){{1,20}}")


@dataclass(frozen=True)
class Number:
    """Without its sign, since a dash is as often a range or a date."""

    written: str
    start: int
    # What it may stand for: 25% is 25 or 0.25. Each keeps the precision that it was written with.
    readings: tuple[Decimal, ...]


def numbers_in(text: str) -> list[Number]:
    found = []
    for match in _NUMBER.finditer(text):
        digits, exponent = re.sub(_GROUP_MARK, "", match["digits"]), int(match["exponent"] or 0)
        unit = (match["unit"] or "").lower()
        shift = -2 if unit in ("%", "％", "percent") else _SCALES.get(unit, 0)
        readings = tuple(Decimal(f"{digits}e{exponent + each}") for each in {0, shift})
        found.append(Number(match[0], match.start(), readings))
    return found


def stated_numbers(answer: str) -> list[Number]:
    """The numbers that an answer claims. Those that count off a list are not, nor a hash's digits."""
    answer = _HASH.sub(_blank, answer)
    unlisted, markers = _LIST_MARKER.subn(_blank, answer)
    return numbers_in(unlisted if markers > 1 else answer)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def spelt_numbers(text: str) -> Iterator[int]:
    """The whole numbers that a text gives in English or Chinese words."""
    for phrase in _SPELT.findall(text.lower()):
        terms: list[int] = []
        for word in re.findall(_NUMBER_WORD, phrase):
            if word in _ADDED:
                terms.append(_ADDED[word])
                continue
            factor, smaller = _MULTIPLIED[word], 0
            while terms and terms[-1] < factor:
                smaller += terms.pop()
            terms.append((smaller or 1) * factor)
        yield sum(terms)


class Numbers:
    """The numbers of a text, however it writes them."""

    def __init__(self, text: str) -> None:
        values = {reading for number in numbers_in(text) for reading in number.readings}
        values.update(map(Decimal, spelt_numbers(text)))
        for whole, decimals in _CONTINENTAL.findall(text):
            values.add(Decimal(re.sub(r"\D", "", whole) + "." + decimals))
        # 15:04 is also 3:04 pm, and 120,340 may be two numbers.
        values.update(Decimal(int(hour) % 12 or 12) for hour in _CLOCK_HOUR.findall(text))
        values.update(map(Decimal, _CELL.findall(text)))
        self._values = sorted(values)

    def __contains__(self, number: Number) -> bool:
        """Whether it is one of them, perhaps rounded."""
        return any(map(self._has_one_that_rounds_to, number.readings))

    def has_exactly(self, number: Number) -> bool:
        return any(reading in self._neighbours(reading) for reading in number.readings)

    def _neighbours(self, reading: Decimal) -> list[Decimal]:
        position = bisect_left(self._values, reading)
        return self._values[max(position - 1, 0) : position + 1]

    def _has_one_that_rounds_to(self, reading: Decimal) -> bool:
        place = int(reading.as_tuple().exponent)
        half = Decimal(f"5e{place - 1}")
        # Decimals may also be cut off, as when 0.666… is given as 0.66.
        above = 2 * half if place < 0 else half
        gaps = (value - reading for value in self._neighbours(reading))
        return any(abs(gap) <= half or 0 < gap < above for gap in gaps)
