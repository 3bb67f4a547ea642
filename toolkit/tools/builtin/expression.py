"""The calculator's parser. What can be read in two ways is refused."""

import math
import re
from fractions import Fraction

from toolkit.i18n import t
from toolkit.tools.builtin.arithmetic import (
    CONSTANTS,
    MAX_DIGITS,
    OF_ONE,
    OF_SEVERAL,
    Value,
    checked,
    factorial,
    floor,
    power,
    remainder,
    square_root,
)
from toolkit.tools.tool import ToolError

_DECIMALS = r"(?:\.\d*)?(?:e[-+]?\d+)?"
_NUMBER = rf"(?:0(?!\d)|[1-9]\d*|(?=\.\d)){_DECIMALS}"
_GROUPED_NUMBER = rf"[1-9]\d{{0,2}}(?:[,_]\d{{3}})+(?!\d){_DECIMALS}"
_SCALES = {"万": 10**4, "亿": 10**8, "thousand": 10**3, "million": 10**6, "billion": 10**9}
# `%` is a remainder in "10 % 3", "10%3" and "10 % -3", and a percentage in "10% - 3" and "10% (3 + 4)".
_REMAINDER = r"%(?=(?!of|mod)[\w(.√])|(?<=\s)%(?=\s*(?:(?!of|mod)[\w(.√]|-[\d(.]))"
_IMPLIED_FACTOR = "(?!of|mod)[(√a-zπ]"
_IN_RADIANS = re.compile(r"π|\b(pi|tau|asin|acos|atan|radians)\b|\dpi")
_THOUSANDS = re.compile(r"(?<![\d.]\d\d),\d{3}(?!\d)")
_OF_ANGLES = ("sin", "cos", "tan")


class Parser:
    """Recursive descent, from the loosest operators to the tightest, computing on the way."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._commas_separate = False
        # Only in the argument of sin, cos or tan does ° convert. Elsewhere it is a unit, as in 98.6° - 32.
        self._is_angle = False
        self._degree_marks = 0

    def whole(self) -> Value:
        value = self._sum()
        self._expect("$")
        return value

    def _peek(self, pattern: str) -> re.Match[str] | None:
        return re.compile(rf" ?({pattern})").match(self._text, self._at)

    def _take(self, pattern: str) -> str:
        found = self._peek(pattern)
        self._at = found.end() if found else self._at
        return found[1] if found else ""

    def _expect(self, pattern: str) -> None:
        if not self._peek(pattern):
            raise self._unexpected()
        self._take(pattern)

    def _unexpected(self) -> ToolError:
        rest = self._text[self._at :].strip()
        if not rest:
            return ToolError(t("builtin.calculate.incomplete"))
        if rest.startswith(",") or self._text[: self._at].endswith(","):
            return ToolError(t("builtin.calculate.comma"))
        return ToolError(t("builtin.calculate.unexpected", text=rest[:20]))

    def _two_readings(self, start: int) -> ToolError:
        return ToolError(
            t("builtin.calculate.two_readings", text=self._text[start : self._at + 8].strip()[-40:])
        )

    def _sum(self) -> Value:
        units: set[str] = set()
        total, all_percentages = self._term(units)
        while sign := self._take("[-+]"):
            value, is_percentage = self._term(units)
            # As on a pocket calculator, 200 + 10% is 220. But 10% + 20% is 30%.
            if is_percentage and not all_percentages:
                value *= total
            all_percentages &= is_percentage
            total = checked(total + value if sign == "+" else total - value)
        # 90° - 30 is plain enough, but not under a sine, where 30 would be radians.
        if {"degrees", "plain" if self._is_angle else "radians"} <= units:
            raise ToolError(t("builtin.calculate.mixed_angles"))
        return total

    def _term(self, units: set[str]) -> tuple[Value, bool]:
        """A product, and whether it is a bare percentage. Its unit is added to `units`."""
        start, marks = self._at, self._degree_marks
        value = self._product()
        text, has_degrees = self._text[start : self._at], self._degree_marks > marks
        has_radians = _IN_RADIANS.search(text) and "degrees" not in text
        if has_degrees and has_radians and self._is_angle and not re.search("[-+]", text):
            raise ToolError(t("builtin.calculate.mixed_angles"))
        units.add("degrees" if has_degrees else "radians" if has_radians else "plain")
        return value, bool(re.fullmatch(r"[-\d., ]+%", text))

    def _product(self) -> Value:
        start = self._at
        value = self._signed()
        while True:
            if self._peek(r"(?<! )%\("):
                raise self._two_readings(start)
            if sign := self._take("//?"):
                value = value / self._signed() if sign == "/" else floor(value / self._signed())
                # 6/2(1+2) is 9 to some and 1 to others.
                if self._peek(_IMPLIED_FACTOR):
                    raise self._two_readings(start)
            elif self._take(f"{_REMAINDER}|mod(?:ulo)?"):
                value = remainder(value, self._signed())
            elif self._take(r"\*|of|的") or self._peek(_IMPLIED_FACTOR):
                value *= self._signed()
            else:
                return value
            value = checked(value)

    def _signed(self) -> Value:
        if sign := self._take("[-+]"):
            return -self._signed() if sign == "-" else self._signed()
        base = self._suffixed()
        if self._take("(?:(?<=% )|(?<=%))off(?: of)?"):
            return checked((1 - base) * self._signed())
        return power(base, self._signed()) if self._take(r"\^") else base

    def _suffixed(self) -> Value:
        value = self._atom()
        while not self._peek(_REMAINDER) and (mark := self._take("|".join(["%|°|!(?![!=])", *_SCALES]))):
            if mark == "!":
                value = factorial(value)
            elif mark == "°":
                self._degree_marks += 1
                value = math.radians(value) if self._is_angle else value
            else:
                value = checked(value / 100 if mark == "%" else value * _SCALES[mark])
        return value

    def _atom(self) -> Value:
        if digits := self._take(_NUMBER if self._commas_separate else f"{_GROUPED_NUMBER}|{_NUMBER}"):
            if abs(int(digits.partition("e")[2] or 0)) > MAX_DIGITS:
                raise OverflowError
            return checked(Fraction(digits.replace(",", "")))
        if self._take("√"):
            return square_root(-self._suffixed() if self._take("-") else self._suffixed())
        if self._peek(r"\("):
            return self._bracketed()[0]
        if self._peek(r"log(?!(?:10|2)[^\d.])\d"):
            raise self._two_readings(self._at)
        name = self._take("π|log10|log2|[a-z]+")
        if not name:
            raise self._unexpected()
        return CONSTANTS[name] if name in CONSTANTS else self._call(name)

    def _call(self, name: str) -> Value:
        function = OF_ONE.get(name) or OF_SEVERAL.get(name)
        if function is None:
            names = ", ".join([*OF_ONE, *OF_SEVERAL])
            raise ToolError(t("builtin.calculate.unknown_name", name=name, names=names))
        outer, marks = self._is_angle, self._degree_marks
        self._is_angle = name in _OF_ANGLES or (outer and name != "radians")
        values = self._bracketed(name) if self._peek(r"\(") else [self._bare_argument(name)]
        self._is_angle = outer
        if name in (*_OF_ANGLES, "radians"):
            self._degree_marks = marks
        try:
            return checked(function(*values))
        except TypeError:
            raise ToolError(t("builtin.calculate.argument_count", name=name, count=len(values))) from None

    def _bare_argument(self, name: str) -> Value:
        """As in "ln 2". Where the argument of "sin 2π" ends is unclear."""
        start, value = self._at - len(name), self._suffixed()
        if self._peek(r"[(^π]|pi|e\b"):
            raise self._two_readings(start)
        return value

    def _bracketed(self, function: str = "") -> list[Value]:
        several = function in OF_SEVERAL
        outer, self._commas_separate = self._commas_separate, several or self._commas_separate
        self._expect(r"\(")
        values, commas = [self._sum()], []
        while several and self._take(","):
            commas.append(self._at - 1)
            values.append(self._sum())
        if self._may_be_in_numbers(commas, takes_one=function in ("round", "log")):
            raise ToolError(t("builtin.calculate.comma"))
        self._expect(r"\)")
        self._commas_separate = outer
        return values

    def _may_be_in_numbers(self, commas: list[int], *, takes_one: bool) -> bool:
        """max(100,200) and pow(2,100) have two values, but sum(1,500,2,500) and max(1,5, 2) may too."""
        tight = [at for at in commas if re.fullmatch(r"\d,\d", self._text[at - 1 : at + 2])]
        has_spaced = any(self._text[at + 1] == " " for at in commas)
        groups = [at for at in tight if _THOUSANDS.match(self._text, at)]
        return bool((tight and has_spaced) or (groups and (takes_one or len(commas) > 1)))
