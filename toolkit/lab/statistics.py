"""An interval for a share, and the exact test for paired cases."""

import math
from typing import Literal

Verdict = Literal["better", "worse", "unclear"]

SIGNIFICANCE = 0.05
# With fewer changed cases than this, no split of them is significant.
FEWEST_CHANGES = math.floor(math.log2(2 / SIGNIFICANCE)) + 1
_Z = 1.959964


def has_figure(answered: int, failed: int) -> bool:
    """When most requests fail, the few that did not say nothing of the whole."""
    return answered > 0 and answered >= failed


def interval(hits: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    if not total:
        return 0.0, 1.0
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return (centre - reach if hits else 0.0), (centre + reach if hits < total else 1.0)


def p_value(fixed: int, broken: int) -> float:
    """McNemar's exact test, two-sided: how often a fair coin splits the changed cases this unevenly."""
    changed = fixed + broken
    tail, ways = 0, 1
    for count in range(min(fixed, broken) + 1):
        tail += ways
        ways = ways * (changed - count) // (count + 1)
    return min(1.0, 2 * tail / (1 << changed))


def verdict(fixed: int, broken: int) -> Verdict:
    if p_value(fixed, broken) > SIGNIFICANCE:
        return "unclear"
    return "better" if fixed > broken else "worse"
