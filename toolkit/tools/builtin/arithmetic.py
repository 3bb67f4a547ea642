"""The calculator's operations. A Fraction is exact; a float is the nearest that could be had."""

import math
from collections.abc import Callable
from fractions import Fraction

from toolkit.i18n import t
from toolkit.tools.tool import ToolError

Value = Fraction | float

MAX_DIGITS = 3000
_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))
_MAX_FACTORIAL = 1200
_MAX_EXACT_ROOT = 100
# From here on, the units digit of a float that was worked out cannot be trusted.
_BLURRED = 10**13

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e, "tau": math.tau}


def checked(value: Value) -> Value:
    """The value, unless it is too large to go on with."""
    if isinstance(value, Fraction):
        if _bits(value) <= _MAX_BITS:
            return value
        value = _approximate(value)
    if not math.isfinite(value):
        raise OverflowError
    return value


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _approximate(value: Value) -> float:
    if value and not float(value):
        raise OverflowError
    return float(value)


def power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Fraction):
        if base < 0 and exponent.denominator % 2:
            return power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
        if isinstance(base, Fraction) and base >= 0:
            root = _exact_root(base, exponent.denominator)
            if root is not None and (_bits(root) - 1) * abs(exponent.numerator) <= _MAX_BITS:
                return checked(root**exponent.numerator)
    result = math.pow(_approximate(base), exponent)
    if base and not result:
        raise OverflowError
    return result


def _exact_root(value: Fraction, degree: int) -> Fraction | None:
    if degree > _MAX_EXACT_ROOT:
        return None
    root = Fraction(_whole_root(value.numerator, degree), _whole_root(value.denominator, degree))
    return root if root**degree == value else None


def _whole_root(number: int, degree: int) -> int:
    """Rounded down, by Newton's method."""
    if number < 2 or degree == 1:
        return number
    root = 1 << -(-number.bit_length() // degree)
    while (better := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = better
    return root


def _whole(value: Value, limit: float = math.inf) -> int:
    if value != int(value):
        raise ToolError(t("builtin.calculate.needs_whole", value=f"{float(value):g}"))
    if _is_blurred(value) or not -limit <= value <= limit:
        raise OverflowError
    return int(value)


def factorial(value: Value) -> Value:
    return checked(Fraction(math.factorial(_whole(value, _MAX_FACTORIAL))))


def square_root(value: Value) -> Value:
    return power(value, Fraction(1, 2))


def _settled(value: Value) -> Fraction:
    """Without a float's last-digit noise, so that floor(√3^2) is 3."""
    return value if isinstance(value, Fraction) else Fraction(f"{value:.15g}")


def _to_whole(function: Callable[[Fraction], int]) -> Callable[[Value], Value]:
    """The result is exact, unless the float that it comes from lacks the digits."""
    return lambda value: value if _is_blurred(value) else Fraction(function(_settled(value)))


def _is_blurred(value: Value) -> bool:
    return isinstance(value, float) and abs(value) >= _BLURRED


floor = _to_whole(math.floor)


def remainder(value: Value, divisor: Value) -> Value:
    if _is_blurred(value / divisor):
        raise ToolError(t("builtin.calculate.inexact"))
    return value % divisor


def _round(value: Value, places: Value = Fraction(0)) -> Value:
    """Halves go away from zero, as in school and in spreadsheets."""
    scale = Fraction(10) ** _whole(places, MAX_DIGITS)
    sign = -1 if value < 0 else 1
    nearest = _to_whole(lambda scaled: math.floor(scaled + Fraction(1, 2)))
    return nearest(value * sign * scale) / scale * sign


def _log(value: Value, base: Value = Fraction(10)) -> Value:
    result = math.log(value) / math.log(base)
    if isinstance(base, Fraction) and abs(result) < _MAX_BITS and math.isclose(result, round(result)):
        whole = Fraction(round(result))
        if power(base, whole) == value:
            return whole
    return result


def _wave(function: Callable[[float], float]) -> Callable[[Value], Value]:
    # π is not exact as a float, so sin(π) would be 1.2e-16.
    def at(angle: Value) -> Value:
        result = function(float(angle))
        return 0.0 if abs(result) < min(math.fabs(angle) * 1e-15, 1e-9) else result

    return at


def _tan(angle: Value) -> Value:
    if not (cosine := _wave(math.cos)(angle)):
        raise ValueError
    return _wave(math.sin)(angle) / cosine


def _counting(function: Callable[[int, int], int]) -> Callable[[Value, Value], Value]:
    return lambda total, chosen: Fraction(function(_whole(total, 1e18), _whole(chosen, MAX_DIGITS)))


def _mean(*values: Value) -> Value:
    return sum(values, Fraction(0)) / len(values)


# In the brackets of these, a comma can only be a thousands separator.
OF_ONE: dict[str, Callable[..., Value]] = {
    "sqrt": square_root,
    "cbrt": lambda value: power(value, Fraction(1, 3)),
    "abs": abs,
    "floor": floor,
    "ceil": _to_whole(math.ceil),
    "factorial": factorial,
    "exp": lambda value: power(math.e, value) if value < 0 else math.exp(value),
    "ln": lambda value: math.log(value),
    "lg": _log,
    "log10": _log,
    "log2": lambda value: _log(value, Fraction(2)),
    "sin": _wave(math.sin),
    "cos": _wave(math.cos),
    "tan": _tan,
    **{name: getattr(math, name) for name in ("asin", "acos", "atan", "sinh", "cosh", "tanh")},
    "radians": math.radians,
    "degrees": math.degrees,
}
OF_SEVERAL: dict[str, Callable[..., Value]] = {
    "round": _round,
    "log": _log,
    "pow": power,
    "mod": remainder,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values, Fraction(0)),
    "mean": _mean,
    "avg": _mean,
    "average": _mean,
    "gcd": lambda *values: Fraction(math.gcd(*map(_whole, values))),
    "lcm": lambda *values: Fraction(math.lcm(*map(_whole, values))),
    "comb": _counting(math.comb),
    "perm": _counting(math.perm),
}
