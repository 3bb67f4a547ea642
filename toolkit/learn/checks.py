"""What an experiment can expect of a run. Each check reads what really happened."""

from collections.abc import Callable

from toolkit.agent.doctor import diagnose
from toolkit.agent.doctor_numbers import numbers_in, with_small_numbers
from toolkit.learn.runs import Run

Check = Callable[[Run], bool]

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def has_number(text: str, value: int) -> bool:
    return any(value in number.readings for number in numbers_in(with_small_numbers(text)))


def both(first: Check, second: Check) -> Check:
    return lambda run: first(run) and second(run)


def never(check: Check) -> Check:
    return lambda run: not check(run)


def calls_a_tool(run: Run) -> bool:
    return bool(run.turn.steps)


def calls_first(name: str) -> Check:
    return lambda run: calls_a_tool(run) and run.turn.steps[0].call.name == name


def gets_a_result(run: Run) -> bool:
    return any(step.state == "done" for step in run.turn.steps)


def answers_from_result(run: Run) -> bool:
    return diagnose(run.turn).checks["grounded"] == "passed"


def answers(value: int) -> Check:
    return lambda run: has_number(run.turn.answer, value)


def one_call_gives(value: int) -> Check:
    def check(run: Run) -> bool:
        results = [step.result for step in run.turn.steps if step.result and step.result.success]
        return len(results) == 1 and has_number(str(results[0].data["result"]), value)

    return check


def tells_the_date(run: Run) -> bool:
    answer, day = run.turn.answer, run.day
    has_month = has_number(answer, day.month) or _MONTHS[day.month - 1] in answer
    return has_month and has_number(answer, day.day)


def calls_two_at_once(run: Run) -> bool:
    return any(len(round_.steps) > 1 for round_ in run.turn.rounds)


def chains(run: Run) -> bool:
    """A later round's arguments hold a number that only the first round's result could have told."""
    first, *later = run.turn.rounds
    told = {n.readings[0] for step in first.steps if step.result for n in numbers_in(step.result.text)}
    told -= {number.readings[0] for number in numbers_in(run.turn.prompt)}
    arguments = " ".join(str(step.call.arguments) for round_ in later for step in round_.steps)
    return any(number.readings[0] in told for number in numbers_in(arguments))


def finds(kind: str) -> Check:
    """The doctor finds this."""
    return lambda run: any(finding.kind == kind for finding in diagnose(run.turn).findings)


def waits_for_approval(run: Run) -> bool:
    return any(step.waiting for step in run.turn.steps)


def uses_protocol(protocol: str) -> Check:
    return lambda run: run.turn.offered is not None and run.turn.offered.protocol == protocol
