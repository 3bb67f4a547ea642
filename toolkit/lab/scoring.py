"""Whether a turn is what a case expects, and where it first went wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from toolkit.agent.turn import Turn
from toolkit.lab.answers import says
from toolkit.lab.arguments import can_pair, unmet
from toolkit.lab.cases import Case, Option, Stage
from toolkit.lab.results import Choice, Metrics, Mistake, Outcome, Result
from toolkit.models.events import Routed
from toolkit.tools.execute import refusal
from toolkit.tools.tool import JsonObject, ToolCall
from toolkit.tools.toolset import Toolset


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: JsonObject
    round: int
    position: int
    # Why it does not fit its tool. It is not looked into where only the name counts.
    refusal: str
    is_converted: bool


@dataclass(frozen=True)
class _Miss:
    outcome: Outcome
    choice: Choice | None
    mistake: Mistake
    # The stage that was not met.
    stage: Stage = ((),)


def score(case: Case, turn: Turn, tools: Toolset) -> Result | None:
    """The result as soon as it is known, and None while the turn's next rounds could change it."""
    calls = [
        _checked(call, number, position, tools, case)
        for number, round_ in enumerate(turn.rounds)
        for position, call in enumerate(round_.reply.calls if round_.reply else ())
    ]
    last = len(turn.rounds) - 1
    is_over = turn.finished is not None or not turn.rounds[-1].steps
    met, miss = _sequence(case, calls, last) if case.is_sequence else _first_reply(case, calls)
    is_settled = miss is not None and not (case.is_sequence and miss.outcome != "false_call")
    if banned := next((call for call in calls if call.name in case.forbidden), None):
        place = Mistake(banned.round, banned.position)
        miss, is_settled = _Miss("forbidden", Choice((), (banned.name,)), place), True
    if not (is_over or is_settled or (miss is None and not case.runs_to_the_end)):
        return None
    if miss is None and case.answer and (turn.rounds[-1].steps or not says(turn.answer, case.answer)):
        miss = _Miss("wrong_answer", None, Mistake(last))

    is_first_enough = not case.is_task and (case.most_calls <= 1 or any(len(each) == 1 for each in met))
    counted = calls[:1] if is_first_enough else calls
    choices = [Choice(option, option) for option in met] + ([miss.choice] if miss and miss.choice else [])
    valid = Counter(call.name for call in calls if not call.refusal)
    extra = valid - Counter(case.names if miss else chain(*met))
    return Result(
        case,
        _outcome(miss, turn, tools) if miss else "correct",
        routed=tuple(call.name for call in counted),
        arguments=tuple(call.arguments for call in counted) if case.arguments else (),
        right_attempts=int(miss is None),
        probability=_probability(case, turn.rounds[0].routed),
        choices=tuple(choices),
        mistake=miss.mistake if miss else None,
        metrics=Metrics(
            invalid_calls=len(calls) - valid.total(),
            extra_calls=0 if case.is_choice else extra.total(),
            converted_calls=sum(call.is_converted for call in calls),
        ),
    )


def _checked(call: ToolCall, round_: int, position: int, tools: Toolset, case: Case) -> _Call:
    refused = None if case.is_choice else refusal(call, tools)
    return _Call(
        call.name, call.arguments, round_, position, refused.text if refused else "", bool(call.conversions)
    )


def _first_reply(case: Case, calls: Sequence[_Call]) -> tuple[list[Option], _Miss | None]:
    """Where one tool is expected, the first call decides. Several must all be there, with no other."""
    [stage], first = case.stages, [call for call in calls if call.round == 0]
    names = [call.name for call in first]
    for option in stage:
        deciding = first[:1] if len(option) == 1 else first
        made = Counter(call.name for call in deciding)
        if made.keys() == set(option) and Counter(option) <= made:
            wanted = case.wanted_arguments[: len(option)]
            if not case.arguments or _is_met(option, wanted, deciding):
                return [option], None
            return [], _miss((option,), wanted, deciding, 0)
    routed = tuple(names[:1] if case.most_calls <= 1 else names)
    aim = min(stage, key=lambda option: len(set(option) ^ set(routed)))
    is_short = any(set(names) <= set(option) for option in stage)
    outcome: Outcome = "false_call" if not case.names else "missed_call" if is_short else "wrong_tool"
    position = next((call.position for call in first if call.name not in aim), None)
    return [], _Miss(outcome, Choice(aim, routed), Mistake(0, position), stage)


def _sequence(case: Case, calls: Sequence[_Call], last_round: int) -> tuple[list[Option], _Miss | None]:
    """Each stage is met as early as it can be. Other calls may come between them."""
    met: list[Option] = []
    objects = iter(case.wanted_arguments)
    for number, stage in enumerate(case.stages, 1):
        wanted = list(islice(objects, max(map(len, stage))))
        if stage == ((),) and number == len(case.stages) and calls:
            place = Mistake(calls[0].round, calls[0].position)
            return met, _Miss("false_call", Choice((), (calls[0].name,)), place)
        ways = ((end, option) for end in range(len(calls) + 1) for option in stage)
        found = next((way for way in ways if _is_met(way[1], wanted, calls[: way[0]])), None)
        if found is None:
            return met, _miss(stage, wanted, calls, last_round)
        calls = calls[found[0] :]
        met.append(found[1])
    return met, None


def _is_met(option: Option, wanted: Sequence[JsonObject], calls: Sequence[_Call]) -> bool:
    """Each name has a valid call of its own, and so has each wanted object."""
    valid = [call for call in calls if call.name in option and not call.refusal]
    has_names = Counter(option) <= Counter(call.name for call in valid)
    return has_names and can_pair(wanted[: len(option)], valid, _has_arguments)


def _has_arguments(call: _Call, wanted: JsonObject) -> bool:
    return not unmet(call.arguments, wanted)


def _miss(stage: Stage, wanted: Sequence[JsonObject], calls: Sequence[_Call], last_round: int) -> _Miss:
    """Why these calls do not meet a stage: the right tool was called wrongly, or another was, or none."""
    aim = min(stage, key=lambda option: len(set(option) - {call.name for call in calls}))
    own = [call for call in calls if call.name in aim]
    lacking = [each for each in wanted if not any(_has_arguments(call, each) for call in own)]
    has_all_names = Counter(aim) <= Counter(call.name for call in own)
    spare = [c for c in own if c.refusal or not any(each and _has_arguments(c, each) for each in wanted)]
    if own and (has_all_names or any(call.refusal for call in own)):
        call = min(spare or own[-1:], key=lambda call: not call.refusal)
        nearest = min((unmet(call.arguments, each) for each in lacking), key=len, default={})
        place = Mistake(call.round, call.position, nearest, call.refusal)
        return _Miss("wrong_arguments", Choice(aim, aim), place, stage)
    if other := next((call for call in calls if call.name not in aim), None):
        return _Miss("wrong_tool", Choice(aim, (other.name,)), Mistake(other.round, other.position), stage)
    return _Miss("missed_call", Choice(aim, tuple(call.name for call in own)), Mistake(last_round), stage)


def _outcome(miss: _Miss, turn: Turn, tools: Toolset) -> Outcome:
    """A model cannot call what it was not shown."""
    shown = {definition["name"] for definition in turn.rounds[miss.mistake.round].offered.definitions}
    if any(shown.issuperset(option) for option in miss.stage):
        return miss.outcome
    return "lost" if any(all(name in tools for name in option) for option in miss.stage) else "not_offered"


def _probability(case: Case, scores: Routed | None) -> float | None:
    if scores is None or not case.is_choice:
        return None
    no_call = scores.no_tool + scores.ask
    return sum(
        scores.probabilities.get(option[0], 0) if option else no_call for option in set(case.stages[0])
    )
