"""`calculate`: a parser for arithmetic as people write it. Nothing is passed to `eval`."""

import decimal
import math
import re
import unicodedata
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
    power,
    square_root,
)
from toolkit.tools.tool import JsonObject, ToolError

MAX_CHARACTERS = 2000
_SIGNIFICANT_DIGITS = 15
_LARGEST_JSON_INTEGER = 2**53

_SUPERSCRIPTS = re.compile("⁻?[⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")
# Applied in order. A word may touch a digit, as in 3x4, but not another letter.
_SPELLINGS = {
    r"^\s*=|(=|等于|是多少)?(多少|几)?\s*\??\s*$|\b(math|np)\.|[$€£¥]": "",
    r"\*\*|(?<![a-z])(raised )?to the power( of)?": "^",
    r"[×✕✖·⋅∗]|乘以?|(?<![a-z])(x|times|multiplied by)(?![a-z])": "*",
    r"[÷∕⁄]|除以|(?<![a-z])divided by": "/",
    r"[−–—]|减去?|(?<![a-z])minus": "-",
    r"加上?|(?<![a-z])plus": "+",
    r"(?<![a-z])per ?cent": "%",
    r"百分之\s*([\d.]+)": r"\1%",
    r"的?\s*([\d.]+)\s*次[方幂]": r"^\1",
    r"根号|(the )?square root of": "√",
    r"的?平方(?!根)|(?<![a-z])squared": "^2",
    r"的?立方(?!根)|(?<![a-z])cubed": "^3",
    r"的平方根": "^0.5",
    r"度|(?<![a-z])deg(rees?)?(?![a-z(])": "°",
    r"[\[{]": "(",
    r"[\]}]": ")",
}
_DECIMALS = r"(?:\.\d*)?(?:e[-+]?\d+)?"
_NUMBER = rf"(?:\d+|(?=\.\d)){_DECIMALS}"
_GROUPED_NUMBER = rf"[1-9]\d{{0,2}}(?:[,_]\d{{3}})+(?!\d){_DECIMALS}"
_SCALES = {"万": 10**4, "亿": 10**8, "thousand": 10**3, "million": 10**6, "billion": 10**9}
# `%` is a remainder before an operand ("10 % 3", "10 % -3"), and otherwise a percentage ("10% - 3").
_REMAINDER = r"%(?=\s*(?!of|mod)[\w(.√])|(?<=\s)%(?=\s*-[\d(.])"


def calculate(expression: str) -> JsonObject:
    if len(expression) > MAX_CHARACTERS:
        raise ToolError(t("builtin.calculate.too_long", limit=MAX_CHARACTERS))
    try:
        return {"expression": expression, **_shown(_Parser(_normalised(expression)).whole())}
    except ZeroDivisionError:
        raise ToolError(t("builtin.calculate.by_zero")) from None
    except OverflowError:
        raise ToolError(t("builtin.calculate.too_large", limit=MAX_DIGITS)) from None
    except ValueError:
        raise ToolError(t("builtin.calculate.undefined")) from None
    except RecursionError:
        raise ToolError(t("builtin.calculate.too_deep")) from None


def _normalised(text: str) -> str:
    # First, since NFKC alone would turn 2³ into 23 and 1½ into 11/2.
    text = _SUPERSCRIPTS.sub(r"^(\g<0>)", text)
    text = _VULGAR_FRACTION.sub(lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text)
    return text.strip()


def _shown(value: Value) -> JsonObject:
    """A JSON number where that is exact, and otherwise a string."""
    if isinstance(value, float):
        return {"result": f"{value + 0.0:.{_SIGNIFICANT_DIGITS}g}", "rounded": True}
    if value.denominator == 1:
        return {"result": int(value) if abs(value) <= _LARGEST_JSON_INTEGER else str(value)}
    if abs(value) < _LARGEST_JSON_INTEGER and Fraction(repr(float(value))) == value:
        return {"result": float(value)}
    whole_digits = len(str(abs(int(value))))
    context = decimal.Context(prec=whole_digits + 50)
    digits = context.divide(value.numerator, value.denominator)
    if not context.flags[decimal.Inexact]:
        return {"result": f"{digits:g}"}
    context.prec = max(_SIGNIFICANT_DIGITS, whole_digits + 4)
    return {"result": f"{context.plus(digits):g}", "rounded": True}


class _Parser:
    """Recursive descent, from the loosest operators to the tightest, computing on the way."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._commas_separate = False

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
        if rest.startswith(","):
            return ToolError(t("builtin.calculate.comma"))
        return ToolError(t("builtin.calculate.unexpected", text=rest[:20]))

    def _sum(self) -> Value:
        total, all_percentages = self._term()
        while sign := self._take("[-+]"):
            value, is_percentage = self._term()
            # As on a pocket calculator, 200 + 10% is 220. But 10% + 20% is 30%.
            if is_percentage and not all_percentages:
                value *= total
            all_percentages &= is_percentage
            total = checked(total + value if sign == "+" else total - value)
        return total

    def _term(self) -> tuple[Value, bool]:
        """A product, and whether it is a bare percentage."""
        start = self._at
        value = self._product()
        return value, bool(re.fullmatch(r"[-\d., ]+%", self._text[start : self._at]))

    def _product(self) -> Value:
        value = self._signed()
        while True:
            if self._take("//"):
                value = Fraction(value // self._signed())
            elif self._take("/"):
                value /= self._signed()
            elif self._take(f"{_REMAINDER}|mod(?:ulo)?"):
                value %= self._signed()
            elif self._take("(?<=% )off(?: of)?"):
                value = (1 - value) * self._signed()
            elif self._take(r"\*|of|的") or self._peek("[(√a-zπ]"):
                value *= self._signed()
            else:
                return value
            value = checked(value)

    def _signed(self) -> Value:
        if sign := self._take("[-+]"):
            return -self._signed() if sign == "-" else self._signed()
        base = self._suffixed()
        return power(base, self._signed()) if self._take(r"\^") else base

    def _suffixed(self) -> Value:
        value = self._atom()
        while not self._peek(_REMAINDER) and (mark := self._take("|".join(["%|°|!(?![!=])", *_SCALES]))):
            if mark == "!":
                value = factorial(value)
            elif mark == "°":
                value = math.radians(value)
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
            return self._bracketed(several=False)[0]
        name = self._take("π|log10|log2|[a-z]+")
        if not name:
            raise self._unexpected()
        return CONSTANTS[name] if name in CONSTANTS else self._call(name)

    def _call(self, name: str) -> Value:
        function = OF_ONE.get(name) or OF_SEVERAL.get(name)
        if function is None:
            names = ", ".join([*OF_ONE, *OF_SEVERAL])
            raise ToolError(t("builtin.calculate.unknown_name", name=name, names=names))
        values = self._bracketed(several=name in OF_SEVERAL) if self._peek(r"\(") else [self._suffixed()]
        try:
            return checked(function(*values))
        except TypeError:
            raise ToolError(t("builtin.calculate.argument_count", name=name, count=len(values))) from None

    def _bracketed(self, *, several: bool) -> list[Value]:
        outer, self._commas_separate = self._commas_separate, several or self._commas_separate
        self._expect(r"\(")
        values, commas = [self._sum()], []
        while several and (comma := self._peek(r",(?: |\d{3}(?!\d))?")):
            commas.append(comma[1])
            self._take(",")
            values.append(self._sum())
        # max(100,200) has two numbers, but max(1,200, 30) and max(1,000) seem to group thousands.
        if any(len(comma) == 4 and (comma[1] == "0" or ", " in commas) for comma in commas):
            raise ToolError(t("builtin.calculate.comma"))
        self._expect(r"\)")
        self._commas_separate = outer
        return values
