"""A case from a turn that really happened."""

from collections.abc import Sequence
from dataclasses import replace

from toolkit.agent.history import turn_messages
from toolkit.agent.turn import Step, Turn
from toolkit.common.words import is_chinese
from toolkit.lab.canned import canned
from toolkit.lab.cases import Case, expectation
from toolkit.models.messages import openai_message
from toolkit.tools.tool import JsonObject, to_json

# The loop refused these calls, so they are no part of the task.
_REFUSALS = ("unknown_tool", "bad_json", "bad_arguments", "repeated")
_EARLIER_TURNS_KEPT = 50


def case_of_turn(turn: Turn, earlier: Sequence[Turn]) -> Case:
    """It expects the turn's calls, round by round, and gives them the results that they got."""
    history = [
        openai_message(message)
        for before in earlier[-_EARLIER_TURNS_KEPT:]
        for message in turn_messages(before)
    ]
    seen = " ".join([turn.prompt, *(message["content"] or "" for message in history)])
    stages, arguments, results = [], [], dict[str, list[tuple[JsonObject, Step]]]()
    for round_ in turn.rounds:
        steps = [step for step in round_.steps if _is_needed(step, turn)]
        for step in steps:
            arguments.append(_checked(step.call.arguments, seen))
            results.setdefault(step.call.name, []).append((arguments[-1], step))
        if steps:
            stages.append([[step.call.name for step in steps]])
        seen += " ".join(step.result.text for step in round_.steps if step.result)
    returned = {
        name: [(a, step.result) for a, step in calls if step.result] for name, calls in results.items()
    }
    return Case(
        turn.prompt,
        expectation(*stages or [[[]]]),
        (arguments if len(arguments) > 1 else arguments[0]) if any(arguments) else None,
        results={name: canned(pairs) for name, pairs in returned.items() if pairs},
        history=history,
    )


def cases_of_chat(turns: Sequence[Turn]) -> list[Case]:
    """A case for each turn that ended well, with the system prompt and tools that it had."""
    return [
        replace(
            case_of_turn(turn, turns[:at]),
            system=turn.offered.system_prompt,
            tools=list(turn.offered.definitions),
            row=at + 1,
        )
        for at, turn in enumerate(turns)
        if turn.status == "done" and turn.offered
    ]


def _is_needed(step: Step, turn: Turn) -> bool:
    """Not a call that was refused, nor one that failed before the same tool was called with success."""
    if step.call.unparsed is not None or (step.result and step.result.cause in _REFUSALS):
        return False
    later = turn.steps[turn.steps.index(step) + 1 :]
    return step.state != "failed" or not any(
        s.call.name == step.call.name and s.state == "done" for s in later
    )


def _checked(arguments: JsonObject, seen: str) -> JsonObject:
    """Prose that the model composed, such as a mail's body, would never be written the same way again."""

    def is_composed(value: object) -> bool:
        if isinstance(value, dict | list):
            return any(map(is_composed, value.values() if isinstance(value, dict) else value))
        is_prose = isinstance(value, str) and (len(value.split()) > 1 or is_chinese(value))
        return is_prose and not any(
            text.casefold() in seen.casefold() for text in (str(value), to_json(value))
        )

    return {name: value for name, value in arguments.items() if not is_composed(value)}
