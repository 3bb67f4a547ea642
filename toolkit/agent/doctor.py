"""Three checks on a finished turn, from its events: a tool was chosen, it ran, and the answer used it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakKeyDictionary

from toolkit.agent.doctor_missed import call_written_as_text, likely_tool
from toolkit.agent.origins import TurnOrigins, news, turn_origins
from toolkit.agent.result_view import is_empty
from toolkit.agent.turn import Step, Turn
from toolkit.i18n import t
from toolkit.tools.numbers import Numbers, numbers_in, spelt_numbers, stated_numbers
from toolkit.tools.passage import leaves
from toolkit.tools.words import one_line, words

Check = Literal["chosen", "ran", "grounded"]
State = Literal["passed", "failed", "skipped"]

_KINDS: dict[Check, tuple[str, ...]] = {
    "chosen": (
        "key",
        "no_call",
        "call_as_text",
        "unknown_tool",
        "bad_json",
        "bad_arguments",
        "unusable",
        "invented",
    ),
    "ran": ("error", "tool_key", "timeout", "unknown", "repeated", "rounds", "empty"),
    "grounded": ("cut", "shortened", "unsupported", "ignored"),
}
_ABOUT_A_KEY = re.compile(
    r"api[ _-]?key|unauthori[sz]ed|(?:http|status|error)\D{0,8}401\b|密钥"
    r"|KeyError: '\w*(?:key|token|secret)'",
    re.IGNORECASE,
)
# Such an answer can follow from a result without repeating any of it.
_YES_OR_NO = re.compile(
    r"\W*(?:(?:yes|no)\s*(?:[,.!]|$)|(?:是的?|不是?|不?会|不用|没有)[，。！])", re.IGNORECASE
)
_MAX_NUMBERS_NAMED = 5
_MAX_ERROR_CHARS = 200


@dataclass(frozen=True)
class Finding:
    """Put into words only when shown, so that it follows the reader's language."""

    kind: str
    details: dict[str, object] = field(default_factory=dict)

    @property
    def cause(self) -> str:
        return t(f"doctor.{self.kind}.cause", **self.details)

    @property
    def fix(self) -> str:
        return t(f"doctor.{self.kind}.fix", **self.details)


@dataclass(frozen=True)
class Diagnosis:
    checks: dict[Check, State]
    findings: list[Finding]


_diagnoses: WeakKeyDictionary[Turn, Diagnosis] = WeakKeyDictionary()


def diagnose(turn: Turn, chat: Sequence[Turn] = ()) -> Diagnosis:
    """The checks of a finished turn. An answer may also rest on the turns of `chat` that came before it."""
    if turn not in _diagnoses:
        earlier = chat[: chat.index(turn)] if turn in chat else chat
        _diagnoses[turn] = _diagnosis(turn, earlier)
    return _diagnoses[turn]


def _diagnosis(turn: Turn, earlier: Sequence[Turn]) -> Diagnosis:
    origins = turn_origins(turn, earlier)
    in_steps = filter(None, map(_in_step, turn.steps))
    found = [*_in_ending(turn), *_in_arguments(turn, origins), *in_steps, *_in_answer(turn, earlier, origins)]
    findings = list({(each.kind, each.details.get("name")): each for each in found}.values())
    has_result = any(step.state == "done" for step in turn.steps)
    reached = {
        "chosen": bool(turn.steps),
        "ran": has_result,
        "grounded": has_result and turn.status == "done",
    }
    checks: dict[Check, State] = {}
    for check, kinds in _KINDS.items():
        has_failed = any(finding.kind in kinds for finding in findings)
        checks[check] = "failed" if has_failed else "passed" if reached[check] else "skipped"
    return Diagnosis(checks, findings)


def _in_ending(turn: Turn) -> Iterator[Finding]:
    cause = turn.finished.cause if turn.finished else None
    if cause == "key":
        yield Finding("key")
    elif cause == "rounds":
        yield Finding("rounds", {"rounds": len(turn.rounds)})
    elif cause == "other" and turn.rounds:
        last = turn.rounds[-1]
        if last.offered.protocol == "prompted" and last.notices and last.text + "".join(last.begun):
            yield Finding("unusable")
    if any(round_.fit.results_shortened for round_ in turn.rounds):
        yield Finding("shortened")


def _in_arguments(turn: Turn, origins: TurnOrigins) -> Iterator[Finding]:
    for step in turn.steps:
        if values := [
            each for origin in origins.arguments[step.call.id].values() for each in origin.invented
        ]:
            yield Finding("invented", {"name": step.call.name, "values": _listed(values)})


def _listed(values: Sequence[str]) -> str:
    return one_line(", ".join(list(dict.fromkeys(values))[:_MAX_NUMBERS_NAMED]), _MAX_ERROR_CHARS)


def _in_step(step: Step) -> Finding | None:
    result, name = step.result, step.call.name
    if result is None or result.cause in ("denied", "stopped"):
        return None  # The user's own choice is no fault.
    if result.success:
        sizes = {"name": name, "sent": result.max_chars, "total": len(result.text)}
        return Finding("cut", sizes) if result.is_cut else None
    kind = result.cause or "error"
    error = one_line(result.text, _MAX_ERROR_CHARS)
    is_about_a_key = kind == "error" and _ABOUT_A_KEY.search(error)
    return Finding("tool_key" if is_about_a_key else kind, {"name": name, "error": error})


def _in_answer(turn: Turn, earlier: Sequence[Turn], origins: TurnOrigins) -> Iterator[Finding]:
    if turn.status != "done" or not turn.rounds:
        return
    figures = origins.figures.values()
    if turn.steps:
        if unsupported := [part.text for part in figures if part.invented]:
            yield Finding("unsupported", {"numbers": _listed(unsupported)})
        if is_empty(turn.steps[-1]):
            yield Finding("empty", {"name": turn.steps[-1].call.name})
        elif name := _ignored_tool(turn):
            yield Finding("ignored", {"name": name})
    elif name := call_written_as_text(turn.rounds[0]):
        yield Finding("call_as_text", {"name": name})
    elif name := likely_tool(turn.prompt, turn.rounds[0]):
        # No new call is needed to repeat figures that the tool gave earlier.
        was_used = any(step.call.name == name for before in earlier for step in before.steps)
        if not (was_used and figures and all(part.kind != "model" for part in figures)):
            yield Finding("no_call", {"name": name})


def _ignored_tool(turn: Turn) -> str | None:
    """The last tool that looked something up, if the answer has none of the news in any result."""
    step = turn.steps[-1]
    if step.state != "done" or (step.started and not step.started.read_only) or _YES_OR_NO.match(turn.answer):
        return None
    text = " ; ".join(leaves([news(each) or "" for each in turn.steps], with_keys=False))
    asked, told = Numbers(turn.prompt), Numbers(text)
    said = [*stated_numbers(turn.answer), *numbers_in(str(list(spelt_numbers(turn.answer))))]
    if any(number in told and number not in asked for number in said):
        return None
    new_words = {word for word in set(words(text)) - set(words(turn.prompt)) if not word.isdigit()}
    is_translated = any(word.isascii() for word in new_words) and not _is_mostly_ascii(turn.answer)
    if is_translated or new_words & set(words(turn.answer)):
        return None
    # Words can be paraphrased, so only a result with a figure in it is surely missed.
    return step.call.name if any(number not in asked for number in stated_numbers(text)) else None


def _is_mostly_ascii(text: str) -> bool:
    return 2 * len(text.encode("ascii", "ignore")) >= len(text)
