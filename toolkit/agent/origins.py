"""The origins of a turn's arguments, and of the figures in its answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from toolkit.agent.turn import Round, Step, Turn
from toolkit.common.numbers import Numbers, stated_numbers
from toolkit.tools.origins import Origin, Part, Sources, argument_origins, figure_origin
from toolkit.tools.passage import leaves
from toolkit.tools.tool import JsonObject

_EARLIER_TURNS_READ = 10
_MAX_FIGURES = 500


@dataclass
class TurnOrigins:
    # By call id, then by argument.
    arguments: dict[str, dict[str, Origin]] = field(default_factory=dict)
    # By where each starts in the answer. Empty until the answer is complete.
    figures: dict[int, Part] = field(default_factory=dict)


_found: WeakKeyDictionary[Turn, tuple[object, TurnOrigins]] = WeakKeyDictionary()


def turn_origins(turn: Turn, chat: Sequence[Turn] = ()) -> TurnOrigins:
    """A value may also come from the turns of `chat` that are before this one."""
    rounds = [round_ for round_ in turn.rounds if round_.reply]
    state = (len(rounds), [step.decision for step in turn.steps])
    if turn not in _found or _found[turn][0] != state:
        earlier = chat[: chat.index(turn)] if turn in chat else chat
        _found[turn] = state, _origins(turn, rounds, earlier[-_EARLIER_TURNS_READ:])
    return _found[turn][1]


def news(step: Step) -> Any:
    """What the model read of a result, less any echo of its own arguments."""
    result = step.result
    if result is None or not result.success:
        return None
    return result.text[: result.max_chars] if result.is_cut else _without(step.call.arguments, result.data)


def _origins(turn: Turn, rounds: Sequence[Round], earlier: Sequence[Turn]) -> TurnOrigins:
    history = [
        text for each in reversed(earlier) for text in (each.prompt, *map(_read, each.steps), each.answer)
    ]
    history.append(turn.offered.system_prompt if turn.offered else "")
    found, question = TurnOrigins(), " ; ".join([turn.prompt, *turn.files])
    results: dict[str, str] = {}
    for round_ in rounds:
        sources = Sources(question, list(history), dict(results))
        for step in round_.steps:
            arguments = step.call.arguments
            origins = argument_origins(round_.definition(step.call.name) or {}, arguments, sources)
            for name in step.edited:  # It is the user's own word now.
                origins[name] = Origin(
                    "question", tuple(part for part in origins[name].parts if part.call_id)
                )
                history += leaves(arguments[name])
            found.arguments[step.call.id] = origins
            results[step.call.id] = _read(step)
            for identifier in (each for origin in origins.values() for each in origin.invented_identifiers):
                results[step.call.id] = results[step.call.id].replace(identifier, " ")
        if not round_.steps:
            found.figures = dict(_figures(turn, sources, found))
    return found


def _figures(turn: Turn, sources: Sources, found: TurnOrigins) -> Iterator[tuple[int, Part]]:
    about = {step.call.id: " ; ".join(_about(step)) for step in turn.steps}
    sources = replace(sources, results={id: f"{text} ; {about[id]}" for id, text in sources.results.items()})
    parts = [part for call in found.arguments.values() for origin in call.values() for part in origin.parts]
    # Such as the 32 in a sum for Fahrenheit. Without a call, every figure is from the model's memory.
    derived = Numbers(" ; ".join(part.text for part in parts if not part.invented))
    for number in stated_numbers(turn.answer)[:_MAX_FIGURES]:
        part = figure_origin(number, sources)
        is_calm = not turn.steps or derived.has_exactly(number)
        yield number.start, replace(part, invented=None) if is_calm else part


def _read(step: Step) -> str:
    return "" if (told := news(step)) is None else " ; ".join(leaves(told))


def _about(step: Step) -> Iterator[str]:
    """What an answer may also say of a result: its error, where it was cut, and its lists' lengths."""
    if (result := step.result) is None:
        return
    if result.is_cut:
        yield from (str(result.max_chars), str(len(result.text)))
    elif result.success:
        fields = result.data.values() if isinstance(result.data, dict) else [result.data]
        yield from (str(len(each)) for each in fields if isinstance(each, list))
    else:
        yield result.text


def _without(arguments: JsonObject, data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    texts = [value for value in arguments.values() if isinstance(value, str)]
    return {
        name: value
        for name, value in data.items()
        if value not in texts and (name not in arguments or arguments[name] != value)
    }
