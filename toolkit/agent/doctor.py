"""Three checks on a finished turn, from its events: a tool was chosen, it ran, and the answer used it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakKeyDictionary

from toolkit.agent import doctor_doubts as doubts
from toolkit.agent.doctor_missed import (
    asks_the_user,
    call_written_as_text,
    likely_tool,
    might_look_up,
    pleads_no_access,
)
from toolkit.agent.origins import TurnOrigins, turn_origins
from toolkit.agent.result_view import is_empty
from toolkit.agent.turn import Step, Turn
from toolkit.common.words import one_line
from toolkit.i18n import t

Check = Literal["chosen", "ran", "grounded"]
State = Literal["passed", "failed", "skipped"]

_KINDS: dict[Check, tuple[str, ...]] = {
    "chosen": (
        *("key", "no_call", "no_access", "asked_for_id", "call_as_text", "unknown_tool", "unsure"),
        *("bad_json", "bad_arguments", "unusable", "invented", "unasked", "unused"),
    ),
    "ran": ("error", "tool_key", "timeout", "unknown", "repeated", "rounds", "empty"),
    "grounded": ("cut", "shortened", "unsupported", "ignored", "left_out", "language"),
}
_ABOUT_A_KEY = re.compile(
    r"api[ _-]?key|unauthori[sz]ed|(?:http|status|error)\D{0,8}401\b|密钥"
    r"|KeyError: '\w*(?:key|token|secret)'",
    re.IGNORECASE,
)
_MAX_VALUES_NAMED = 5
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
    found = [*_in_ending(turn), *_in_calls(turn, earlier, origins), *in_steps]
    if turn.status == "done" and turn.rounds:
        found += _in_answer(turn, origins) if turn.steps else _without_a_call(turn, earlier, origins)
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


def _in_calls(turn: Turn, earlier: Sequence[Turn], origins: TurnOrigins) -> Iterator[Finding]:
    if unsure := doubts.unsure_call(turn):
        yield Finding("unsure", {"name": unsure[0], "share": unsure[1]})
    for step in turn.steps:
        if values := [
            each for origin in origins.arguments[step.call.id].values() for each in origin.invented
        ]:
            yield Finding("invented", {"name": step.call.name, "values": _listed(values)})
        if values := doubts.unasked_filters(step, origins, [each.prompt for each in (*earlier[-1:], turn)]):
            yield Finding("unasked", {"name": step.call.name, "values": _listed(values)})


def _listed(values: Sequence[str]) -> str:
    return one_line(", ".join(list(dict.fromkeys(values))[:_MAX_VALUES_NAMED]), _MAX_ERROR_CHARS)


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


def _in_answer(turn: Turn, origins: TurnOrigins) -> Iterator[Finding]:
    if unsupported := [part.text for part in origins.figures.values() if part.invented]:
        yield Finding("unsupported", {"numbers": _listed(unsupported)})
    if is_empty(turn.steps[-1]):
        yield Finding("empty", {"name": turn.steps[-1].call.name})
    elif name := doubts.ignored_tool(turn, origins):
        yield Finding("ignored", {"name": name})
    elif rows := doubts.rows_left_out(turn):
        yield Finding("left_out", {"values": _listed(rows)})
    if figures := doubts.unused_figures(turn, origins):
        yield Finding("unused", {"values": _listed(figures)})
    if doubts.is_in_another_language(turn):
        yield Finding("language")


def _without_a_call(turn: Turn, earlier: Sequence[Turn], origins: TurnOrigins) -> Iterator[Finding]:
    round_, figures = turn.rounds[0], origins.figures.values()
    if name := call_written_as_text(round_):
        yield Finding("call_as_text", {"name": name})
    elif name := likely_tool(turn.prompt, round_):
        # No new call is needed to repeat figures that the tool gave earlier.
        was_used = any(step.call.name == name for before in earlier for step in before.steps)
        if asks_the_user(round_):
            if might_look_up(turn.prompt, round_, name):
                yield Finding("asked_for_id", {"name": name})
        elif not (was_used and figures and all(part.kind != "model" for part in figures)):
            yield Finding("no_call", {"name": name})
    elif pleads_no_access(round_):
        yield Finding("no_access")
