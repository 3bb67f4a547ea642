"""Signs that a turn in which nothing failed still went astray. Each gives what it saw, if anything."""

import re
from collections.abc import Sequence

from toolkit.agent.origins import TurnOrigins, news
from toolkit.agent.result_view import split
from toolkit.agent.turn import Step, Turn
from toolkit.common.numbers import Numbers, numbers_in, spelt_numbers, stated_numbers
from toolkit.common.words import is_chinese, words
from toolkit.tools.origins import is_sql
from toolkit.tools.passage import Passage, leaves

# Such an answer can follow from a result without repeating any of it.
_YES_OR_NO = re.compile(
    r"\W*(?:(?:yes|no)\s*(?:[,.!]|$)|(?:是的?|不是?|不?会|不用|没有)[，。！])", re.IGNORECASE
)


def unsure_call(turn: Turn) -> tuple[str, float] | None:
    """A tool that the model called though it thought that less likely than not, and the probability."""
    for round_ in turn.rounds:
        if round_.routed and round_.steps and round_.offered.protocol != "word-match":
            name = round_.steps[0].call.name
            if (share := round_.routed.probabilities.get(name, 0.0)) < 0.5:
                return name, share
    return None


def unasked_filters(step: Step, origins: TurnOrigins, questions: Sequence[str]) -> list[str]:
    """A query's conditions that come from the tool's list of values. One alone may reword the question."""
    queries = [
        name for name, value in step.call.arguments.items() if isinstance(value, str) and is_sql(value)
    ]
    parts = [part for name in queries for part in origins.arguments[step.call.id][name].parts]
    texts = [part for part in parts if not part.text[0].isdigit()]
    asked = set(words(" ".join(questions)))
    unasked = [part.text for part in texts if part.kind == "tool" and asked.isdisjoint(words(part.text))]
    return unasked if len(texts) > 1 else []


def unused_figures(turn: Turn, origins: TurnOrigins) -> list[str]:
    """The figures of the question that reached no call, where others did."""
    given = Numbers(" ; ".join(leaves([step.call.arguments for step in turn.steps], with_keys=False)))
    parts = [part for call in origins.arguments.values() for each in call.values() for part in each.parts]
    is_a_sum = sum(part.kind == "question" and part.text[0].isdigit() for part in parts) > 1
    if not is_a_sum or _YES_OR_NO.match(turn.answer):
        return []
    return [number.written for number in stated_numbers(turn.prompt) if number not in given]


def ignored_tool(turn: Turn, origins: TurnOrigins) -> str | None:
    """A lookup whose news is neither in the answer nor in a later call."""
    if _YES_OR_NO.match(turn.answer):
        return None
    used = {id for call in origins.arguments.values() for each in call.values() for id in each.call_ids}
    acts = [place for place, step in enumerate(turn.steps) if step.started and not step.started.read_only]
    # What was read before an action may have served only that action.
    for step in turn.steps[acts[-1] + 1 if acts else 0 :]:
        if step.state == "done" and step.call.id not in used and _is_missed(step, turn):
            return step.call.name
    return None


def rows_left_out(turn: Turn) -> list[str]:
    """The rest of a small table, when the answer lists some of its rows by name."""
    result, answer = turn.steps[-1].result, Passage(turn.answer)
    for table in split(result.data)[1] if result and result.success else []:
        for names in zip(*table.rows, strict=True) if table.is_small else []:
            is_naming = len(set(names)) == len(names) and not any(map(numbers_in, names))
            left_out = [name for name in names if not answer.has(name)]
            if is_naming and len(names) - len(left_out) > 1:
                return left_out
    return []


def is_in_another_language(turn: Turn) -> bool:
    return (
        is_chinese(turn.prompt)
        and bool(re.search("[a-z]+ [a-z]+ ", turn.answer))
        and not is_chinese(turn.answer)
    )


def _is_missed(step: Step, turn: Turn) -> bool:
    text = " ; ".join(leaves(news(step), with_keys=False))
    asked, told = Numbers(turn.prompt), Numbers(text)
    said = [*stated_numbers(turn.answer), *numbers_in(str(list(spelt_numbers(turn.answer))))]
    if any(number in told and number not in asked for number in said):
        return False
    new_words = {word for word in set(words(text)) - set(words(turn.prompt)) if not word.isdigit()}
    is_translated = any(word.isascii() for word in new_words) and is_chinese(turn.answer)
    if is_translated or new_words & set(words(turn.answer)):
        return False
    # Words can be paraphrased, so only a result with a figure in it is surely missed.
    return any(number not in asked for number in stated_numbers(text))
