"""What an experiment can expect of a trial. Each check reads what really happened."""

import re
from collections.abc import Callable

from toolkit.agent.doctor import diagnose
from toolkit.agent.origins import turn_origins
from toolkit.common.numbers import Numbers, numbers_in
from toolkit.common.words import words
from toolkit.i18n import t
from toolkit.learn.trials import Trial

Condition = Callable[[Trial], bool]

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def has_number(text: str, value: float) -> bool:
    return Numbers(text).has_exactly(numbers_in(str(value))[0])


def both(first: Condition, second: Condition) -> Condition:
    return lambda trial: first(trial) and second(trial)


def never(check: Condition) -> Condition:
    return lambda trial: not check(trial)


def calls_a_tool(trial: Trial) -> bool:
    return bool(trial.turn.steps)


def calls_first(name: str) -> Condition:
    return lambda trial: calls_a_tool(trial) and trial.turn.steps[0].call.name == name


def gets_a_result(trial: Trial) -> bool:
    return any(step.state == "done" for step in trial.turn.steps)


def gets(value: float) -> Condition:
    """A call's result holds this number."""
    return lambda trial: any(has_number(text, value) for text in _results(trial))


def repeats_the_result(trial: Trial) -> bool:
    """The answer has each number of the last result or, if it has none, a word that was not asked."""
    turn = trial.turn
    for text in _results(trial)[-1:]:
        if numbers := numbers_in(text):
            return all(map(Numbers(turn.answer).has_exactly, numbers))
        return bool((set(words(text)) - set(words(turn.prompt))) & set(words(turn.answer)))
    return False


def tells_the_date(trial: Trial) -> bool:
    answer, day = trial.turn.answer, trial.day
    written = {int(digits) for digits in re.findall(r"\d{1,4}", answer)}
    has_month = day.month in written or _MONTHS[day.month - 1] in answer
    return has_month and day.day in written and all(year == day.year for year in written if year > 999)


def calls_two_at_once(trial: Trial) -> bool:
    return any(len(round_.steps) > 1 for round_ in trial.turn.rounds)


def chains_to(name: str) -> Condition:
    """The second call is of this tool, and takes a value from the first one's result."""

    def check(trial: Trial) -> bool:
        arguments = turn_origins(trial.turn).arguments
        return any(
            step.call.name == name and any(origin.call_ids for origin in arguments[step.call.id].values())
            for step in trial.turn.steps[1:2]
        )

    return check


def finds(kind: str) -> Condition:
    """The doctor finds this."""
    return lambda trial: any(finding.kind == kind for finding in diagnose(trial.turn).findings)


def waits_for_approval(trial: Trial) -> bool:
    return any(step.waiting for step in trial.turn.steps)


def uses_protocol(protocol: str) -> Condition:
    return lambda trial: trial.turn.offered is not None and trial.turn.offered.protocol == protocol


def calls_in_the_field(trial: Trial) -> bool:
    """A native call that was written as text is rescued from there, which is not what the lesson shows."""
    notices = [notice for round_ in trial.turn.rounds for notice in round_.notices]
    return uses_protocol("native")(trial) and t("endpoint.recovered") not in notices


def _results(trial: Trial) -> list[str]:
    return [step.result.text for step in trial.turn.steps if step.result and step.result.success]
