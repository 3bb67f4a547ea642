"""Whether a model's calls are what a case expects."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from toolkit.lab.cases import Case
from toolkit.models.events import Routed
from toolkit.tools.tool import JsonObject, ToolCall

Outcome = Literal["correct", "wrong_tool", "false_call", "missed_call", "wrong_arguments", "lost", "error"]


@dataclass(frozen=True)
class Result:
    """How one case went. With repeats, it is correct if most of them were."""

    case: Case
    outcome: Outcome
    routed: tuple[str, ...] = ()
    # Of each call, where the case checks them.
    arguments: tuple[JsonObject, ...] = ()
    error: str = ""
    right_attempts: int = 0
    # The repeats did not all go the same way.
    unsteady: bool = False
    # Of a right first choice, where the model gives scores.
    probability: float | None = None

    @property
    def is_correct(self) -> bool:
        return self.outcome == "correct"

    @property
    def aim(self) -> tuple[str, ...]:
        """The acceptable set of calls that is nearest to what the model did."""
        return min(self.case.options, key=lambda option: len(set(option) ^ set(self.routed)))


def score(
    case: Case, calls: Sequence[ToolCall], lost: Collection[str] = (), scores: Routed | None = None
) -> Result:
    """`lost` are the case's tools that the shortlist did not offer."""
    matched = [calls[:1] if len(option) == 1 else calls for option in case.options if _meets(option, calls)]
    counted = matched[0] if matched else calls[:1] if case.first_call_decides else calls
    outcome: Outcome
    if matched:
        outcome = "correct" if _has_arguments(case, counted) else "wrong_arguments"
    elif all(any(name in lost for name in option) for option in case.options):
        outcome = "lost"
    elif not case.names:
        outcome = "false_call"
    elif not calls or any({call.name for call in calls} <= set(option) for option in case.options):
        outcome = "missed_call"
    else:
        outcome = "wrong_tool"
    arguments = tuple(call.arguments for call in counted) if case.arguments else ()
    routed = tuple(call.name for call in counted)
    right = int(outcome == "correct")
    return Result(
        case, outcome, routed, arguments, right_attempts=right, probability=_probability(case, scores)
    )


def over_repeats(attempts: Sequence[Result]) -> Result:
    """One result for a case. A failed repeat makes it an error, since the rest may not be typical."""
    if failed := next((attempt for attempt in attempts if attempt.outcome == "error"), None):
        return failed
    right = [attempt for attempt in attempts if attempt.is_correct]
    side = right if 2 * len(right) > len(attempts) else [a for a in attempts if not a.is_correct]
    [(routed, _)] = Counter(attempt.routed for attempt in side).most_common(1)
    typical = next(attempt for attempt in side if attempt.routed == routed)
    unsteady = len({(attempt.outcome, tuple(sorted(attempt.routed))) for attempt in attempts}) > 1
    return replace(typical, right_attempts=len(right), unsteady=unsteady)


def _probability(case: Case, scores: Routed | None) -> float | None:
    if scores is None or not case.first_call_decides:
        return None
    return sum(
        scores.probabilities.get(option[0], 0) if option else scores.no_tool for option in set(case.options)
    )


def _meets(option: Sequence[str], calls: Sequence[ToolCall]) -> bool:
    names = [call.name for call in calls]
    if len(option) == 1:
        return names[:1] == list(option)
    return set(names) == set(option) and Counter(option) <= Counter(names)


def _has_arguments(case: Case, calls: Sequence[ToolCall]) -> bool:
    def assign(wanted: list[JsonObject], free: list[ToolCall]) -> bool:
        return not wanted or any(
            _contains(call.arguments, wanted[0]) and assign(wanted[1:], [c for c in free if c is not call])
            for call in free
        )

    return not case.arguments or not calls or assign(case.wanted_arguments, list(calls))


def _contains(given: object, wanted: object) -> bool:
    """Further keys are allowed, and texts may differ in letter case and spacing."""
    if isinstance(given, dict) and isinstance(wanted, dict):
        return all(_contains(given.get(key), value) for key, value in wanted.items())
    if isinstance(given, list) and isinstance(wanted, list):
        return len(given) == len(wanted) and all(map(_contains, given, wanted))
    if isinstance(given, str) and isinstance(wanted, str):
        return _plain(given) == _plain(wanted)
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
