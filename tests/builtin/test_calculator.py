import random
from fractions import Fraction

import pytest

from toolkit.tools.builtin.calculator import calculate
from toolkit.tools.tool import ToolError

EXACT = {
    "42 * 7": 294, "0.1+0.2": 0.3, "1/3*3": 1, "15% of 80": 12, "200+10%": 220, "200 - 10%": 180,
    "10%+20%": 0.3, "20% off 80": 64, "10 % 3": 1, "10 % -3": -2, "10% - 3": -2.9, "7 mod 4": 3,
    "1,234.5 + 1,000": 2234.5, "2^10": 1024, "2**3**2": 512, "-2^2": -4, "2^-2": 0.25, "√16 + 1": 5,
    "5!": 120, "（１＋２）×３＝": 9, "12 ÷ 4 = ?": 3, "3x4": 12, "2³": 8, "1½ * 2": 3, "2(3+4)": 14,
    "max(100,200)": 200, "sqrt(1,000,000)": 1000, "round(2.675, 2)": 2.68, "log(1000)": 3, "log(8, 2)": 3,
    "(-8)^(1/3)": -2, "37乘以58": 2146, "250的百分之8": 20, "3万 / 2": 15000, "2 to the power of 16": 65536,
    "math.sqrt(144)": 12, "7 // 2": 3, "1e3": 1000, "floor(√3^2)": 3, "comb(5, 2)": 10, "1^(10^100)": 1,
    "123456789 * 987654321": "121932631112635269", "0.1234567890123456789 * 10": "1.234567890123456789",
    "(98.6°-32)*5/9": 37, "100度*0.56": 56, "180°-45°-60°": 75, "20% (100+50)": 30, "10% off 20% off 100": 72,
    "2 * 10% off 100": 180, "17 % (2+3)": 2, "sum(100,200,300)": 600, "pow(2,10)": 1024, "log2(8)": 3,
    "2000 - 10 - 5": 1985, "round(pi, 2)": 3.14, "round(sin(180°-150°) + cos 60°, 3)": 1, "1/2 of 8": 4,
    "round(180° - degrees(asin(0.5)))": 150, "round(sin(radians(30°)), 2)": 0.5,
}  # fmt: skip


@pytest.mark.parametrize(("expression", "result"), EXACT.items())
def test_exact_results(expression, result):
    assert calculate(expression) == {"expression": expression, "result": result}


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("1/3", "0.333333333333333"),
        ("2π", "6.28318530717959"),
        ("sin(30°)", "0.5"),
        ("sin(pi)", "0"),
        ("round(e^40)", "2.35385266837019e+17"),
        ("floor(1e20*√2)", "1.4142135623731e+20"),
    ],
)
def test_rounded_results_say_so(expression, result):
    assert calculate(expression) == {"expression": expression, "result": result, "rounded": True}


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        *[(text, "too large") for text in ("9**9**9", "99999!", "1e999999999", "0.5^99999", "10^2999*10^9")],
        *[(text, "zero") for text in ("1/0", "5 % 0", "0^-1")],
        *[(text, "not a real") for text in ("sqrt(-1)", "ln(0)", "tan(90°)")],
        *[
            (text, "comma")
            for text in ("1,5 + 2", "max(1,200, 30)", "sum(1,500,2,500)", "max(1,000)", "log(2,500)")
        ],
        *[(text, "two ways") for text in ("log25", "log5(25)", "6/2(1+2)", "1/2π", "20%(100+50)", "sin 2π")],
        *[(text, "date") for text in ("2026-01-31 - 2026-01-01", "31/1/2026 + 30")],
        *[(text, "Degrees") for text in ("sin(90° - 30)", "180° - asin(1)", "sin(30° * pi / 180)")],
        ("e^40 % 10", "cannot be known"),
        ("0x10", "unknown"),
        ("03/04/26", "Cannot read"),
        *[(text, "incomplete") for text in ("", "2 +", "(1")],
        ("1 000", "Cannot read"),
        ("2 + 2 = 5", "Cannot read"),
        ("5 apples", "“apples” is unknown"),
        ("2.5!", "whole number"),
        ("pow(2)", "does not take 1"),
        ("(" * 900 + "1" + ")" * 900, "nested"),
        ("1+" * 2000, "longer"),
    ],
    ids=lambda text: text[:20],
)
def test_errors_name_the_cause(expression, cause):
    with pytest.raises(ToolError, match=cause):
        calculate(expression)


def random_expression(rng, depth):
    if not depth:
        text = f"{rng.randint(1, 10 ** rng.randint(1, 9)):{rng.choice(['', ','])}}"
        text += rng.choice(["", f".{rng.randint(0, 999)}"])
        return text, Fraction(text.replace(",", ""))
    (left, a), (right, b) = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    forms = {
        f"{left} + {right}": a + b,
        f"{left}-{right}": a - b,
        f"{left}×{right}": a * b,
        f"-{left}^2": -a * a,
    }
    if b:
        forms |= {
            f"{left}/{right}": a / b,
            f"{left} % {right}": a % b,
            f"1 + {left} ÷ {right} * 3": 1 + a / b * 3,
        }
    text, value = rng.choice(list(forms.items()))
    return f"({text})", value


def test_agrees_with_exact_fractions():
    rng = random.Random(7)
    for _ in range(1000):
        text, value = random_expression(rng, rng.randint(1, 4))
        answer = calculate(text)
        tolerance = abs(value) / 10**14 if answer.get("rounded") else 0
        assert abs(Fraction(str(answer["result"])) - value) <= tolerance, text
