"""`calculate`: arithmetic as people write it. Nothing is passed to `eval`."""

import decimal
import re
import unicodedata
from fractions import Fraction

from toolkit.i18n import t
from toolkit.tools.builtin.arithmetic import MAX_DIGITS, Value
from toolkit.tools.builtin.expression import Parser
from toolkit.tools.tool import JsonObject, ToolError

MAX_CHARACTERS = 2000
_SIGNIFICANT_DIGITS = 15
_LARGEST_JSON_INTEGER = 2**53

_SUPERSCRIPTS = re.compile("⁻?[⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")
_DATE = re.compile(
    r"(?<![\d.])(?:(?:19|20)\d\d([-/])[01]?\d\1[0-3]?\d|[0-3]?\d([-/])[0-3]?\d\2(?:19|20)\d\d)(?![\d.])"
)
# Applied in order. A word may touch a digit, as in 3x4, but not another letter.
_SPELLINGS = {
    r"^\s*=|(=|等于|是多少)?(多少|几)?\s*\??\s*$|\b(math|np)\.|[$€£¥]": "",
    r"\*\*|(?<![a-z])(raised )?to the power( of)?": "^",
    r"[×✕✖·⋅∗]|乘以?|(?<![a-z])((?<!\b0)x|times|multiplied by)(?![a-z])": "*",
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


def calculate(expression: str) -> JsonObject:
    if len(expression) > MAX_CHARACTERS:
        raise ToolError(t("builtin.calculate.too_long", limit=MAX_CHARACTERS))
    try:
        return {"expression": expression, **_shown(Parser(_normalised(expression)).whole())}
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
    if date := _DATE.search(text):
        raise ToolError(t("builtin.calculate.date", text=date[0]))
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
