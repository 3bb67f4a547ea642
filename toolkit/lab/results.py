"""How a case went."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Literal, NamedTuple

from toolkit.agent.events import Event
from toolkit.lab.cases import Case
from toolkit.tools.tool import JsonObject

Outcome = Literal[
    "correct",
    "wrong_tool",
    "missed_call",
    "false_call",
    "wrong_arguments",
    "forbidden",
    "wrong_answer",
    "lost",
    "not_offered",
    "error",
]


class Choice(NamedTuple):
    """At one point of a case: the tools that should have been called, and those that were."""

    aim: tuple[str, ...]
    routed: tuple[str, ...]


@dataclass(frozen=True)
class Mistake:
    """The first wrong step."""

    # Both count from 0. There is no position when the reply lacks a call, or its answer is wrong.
    round: int = 0
    position: int | None = None
    # The wanted arguments that the call lacks, and why the loop refuses it.
    unmet: JsonObject = field(default_factory=dict)
    refusal: str = ""
    # A tool that was called up to this step, and for which the case gives no result.
    no_result: str = ""


@dataclass(frozen=True)
class Metrics:
    """What some attempts took, added up."""

    attempts: int = 0
    rounds: int = 0
    invalid_calls: int = 0
    extra_calls: int = 0
    # Calls that ran only after a value was converted, such as "50" to 50.
    converted_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # Replies that came with no count of tokens, so that theirs are estimates.
    uncounted: int = 0
    seconds: float = 0.0
    cached: int = 0
    # When the oldest cached reply was received.
    oldest: float | None = None

    @classmethod
    def total(cls, parts: Iterable["Metrics"]) -> "Metrics":
        listed = list(parts)
        sums = {name: sum(map(attrgetter(name), listed)) for name in _ADDED_UP}
        return cls(**sums, oldest=min((part.oldest for part in listed if part.oldest), default=None))


_ADDED_UP = [each.name for each in fields(Metrics) if each.name != "oldest"]


@dataclass(frozen=True)
class Result:
    """With repeats, a case is correct if most of them were."""

    case: Case
    outcome: Outcome
    # The calls that count: every one in a task, and else those of the first reply that decide.
    routed: tuple[str, ...] = ()
    # Of each of those calls, where the case checks them.
    arguments: tuple[JsonObject, ...] = ()
    error: str = ""
    right_attempts: int = 0
    # The repeats did not all go the same way.
    unsteady: bool = False
    # Of a right first choice, where the model gives scores.
    probability: float | None = None
    # One for each stage that was met, then one for any wrong turn.
    choices: tuple[Choice, ...] = ()
    mistake: Mistake | None = None
    # Of a task or a wrong attempt: the turn from its first round on, and the tools offered, if not all were.
    events: tuple[Event, ...] = field(default=(), compare=False)
    shortlist: tuple[str, ...] = ()
    metrics: Metrics = field(default=Metrics(), compare=False)

    @property
    def is_correct(self) -> bool:
        return self.outcome == "correct"

    @property
    def choice(self) -> Choice:
        """The last one, which in a wrong attempt is where it went astray."""
        return self.choices[-1] if self.choices else Choice((), ())


def over_repeats(attempts: Sequence[Result]) -> Result:
    """One result for a case. A failed repeat makes it an error, since the rest may not be typical."""
    if len(attempts) == 1:
        return attempts[0]
    metrics = Metrics.total(attempt.metrics for attempt in attempts)
    if failed := next((attempt for attempt in attempts if attempt.outcome == "error"), None):
        return replace(failed, metrics=metrics)
    right = [attempt for attempt in attempts if attempt.is_correct]
    side = right if 2 * len(right) > len(attempts) else [a for a in attempts if not a.is_correct]
    [(routed, _)] = Counter(attempt.routed for attempt in side).most_common(1)
    typical = next(attempt for attempt in side if attempt.routed == routed)
    unsteady = len({(attempt.outcome, tuple(sorted(attempt.routed))) for attempt in attempts}) > 1
    return replace(typical, right_attempts=len(right), unsteady=unsteady, metrics=metrics)
