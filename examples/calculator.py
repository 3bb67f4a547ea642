"""A calculator that parses no expression: the model picks the operation from an enum.

toolglass ask "What is 42 times 7?" --tools examples/calculator.py
"""

import operator
from decimal import Decimal
from typing import Literal

from toolkit import ToolError, tool

OPERATIONS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
}


@tool(read_only=True)
def calculator(a: float, b: float, op: Literal["add", "subtract", "multiply", "divide"]) -> float:
    """Add, subtract, multiply or divide two numbers.

    Args:
        a: The first number.
        b: The second number.
        op: What to do with them.
    """
    if op == "divide" and b == 0:
        raise ToolError("Cannot divide by zero.")
    # Through decimals, 0.1 + 0.2 is 0.3.
    result = OPERATIONS[op](Decimal(str(a)), Decimal(str(b)))
    return int(result) if result == int(result) else float(result)
