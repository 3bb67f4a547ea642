"""Turns as a JSON file that opens again with no model."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from toolkit.agent.events import (
    Asked,
    Decision,
    Event,
    Finished,
    Offered,
    RoundBegun,
    ToolFinished,
    ToolStarted,
    Waiting,
    decode,
    encode,
)
from toolkit.agent.loop import end
from toolkit.agent.turn import Turn
from toolkit.common.text import decode_text
from toolkit.i18n import InputError, t
from toolkit.models.events import CallBegun, ReasoningDelta, Reply, TextDelta
from toolkit.tools.tool import JsonObject, new_call_id

FORMAT = "toolglass-transcript"
VERSION = 1
MAX_TRANSCRIPT_MB = 50
_MAX_TURNS = 5000
_MAX_CALLS_IN_A_TURN = 1000
_MAX_TITLE_CHARS = 200
_DEFINITION_TYPES = {"name": str, "description": str, "parameters": dict}


def transcript_json(title: str, turns: Sequence[Turn]) -> bytes:
    document = {"format": FORMAT, "version": VERSION, "title": title, "turns": list(map(encode_turn, turns))}
    return json.dumps(document, ensure_ascii=False).encode(errors="replace")


def read_transcript(data: bytes, file_name: str) -> tuple[str, list[Turn]]:
    """The title and the turns. All are finished, so nothing in a file can be approved or run."""
    document = _document(data, file_name)
    turns = []
    for number, events in enumerate(document["turns"], 1):
        try:
            turns.append(decode_turn(events))
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(t("transcript.damaged_turn", name=file_name, number=number)) from error
    return " ".join(document["title"].split())[:_MAX_TITLE_CHARS] or file_name, turns


def encode_turn(turn: Turn) -> list[JsonObject]:
    kept: list[Event] = []
    for event in list(turn.events):
        if isinstance(event, Reply):
            # A reply holds all that its pieces did, and its state is for its own provider alone.
            kept = [each for each in kept if not isinstance(each, TextDelta | ReasoningDelta | CallBegun)]
            event = replace(event, state={})
        kept.append(event)
    return [encode(event) for event in kept]


def decode_turn(encoded: Iterable[JsonObject]) -> Turn:
    """A finished turn with ids of its own. One that was saved while still open ends as stopped."""
    turn = Turn()
    ids: dict[str, str] = {}
    for event in map(decode, encoded):
        if isinstance(event, Reply):
            ids = {call.id: new_call_id() for call in event.calls}
            event = replace(event, calls=tuple(replace(c, id=ids[c.id]) for c in event.calls), state={})
        elif isinstance(event, Waiting | Decision | ToolStarted | ToolFinished):
            event = replace(event, call_id=ids[event.call_id])
        if not _may_follow(turn, event):
            raise ValueError(f"{type(event).__name__} is out of place")
        turn.add(event)
    if not turn.prompt.strip():
        raise ValueError("nothing was asked")
    if not turn.finished:
        list(end(turn, Finished("stopped", t("transcript.unfinished"), "interrupted")))
    return turn


def _document(data: bytes, name: str) -> Any:
    from pydantic_core import from_json

    if len(data) > MAX_TRANSCRIPT_MB * 2**20:
        raise InputError(t("transcript.too_large", name=name, megabytes=MAX_TRANSCRIPT_MB, turns=_MAX_TURNS))
    text = decode_text(data, name)
    try:
        # Unlike the standard parser, it refuses endless nesting and half characters.
        document = from_json(text)
    except ValueError as error:
        raise InputError(t("transcript.not_json", name=name, error=error)) from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(t("transcript.foreign", name=name))
    if document.get("version") != VERSION:
        raise InputError(t("transcript.other_version", name=name, known=VERSION))
    turns = document.get("turns")
    if not (turns and isinstance(turns, list) and isinstance(document.get("title"), str)):
        raise InputError(t("transcript.empty", name=name))
    if len(turns) > _MAX_TURNS:
        raise InputError(t("transcript.too_large", name=name, megabytes=MAX_TRANSCRIPT_MB, turns=_MAX_TURNS))
    return document


def _may_follow(turn: Turn, event: Event) -> bool:
    """Whether the loop could have added this event now."""
    if turn.finished or isinstance(event, Asked) == bool(turn.events):
        return False
    last = turn.rounds[-1] if turn.rounds else None
    match event:
        case Asked():
            return True
        case Offered():
            return all(map(_is_definition, event.definitions))
        case RoundBegun():
            is_due = last is None or (bool(last.steps) and not turn.open_steps)
            return is_due and turn.offered is not None
        case Waiting() | Decision() | ToolStarted() | ToolFinished():
            return turn.step(event.call_id).result is None
        case Finished():
            return not turn.open_steps
        case Reply(calls=calls):
            is_distinct = len({call.id for call in calls}) == len(calls)
            if not is_distinct or len(turn.steps) + len(calls) > _MAX_CALLS_IN_A_TURN:
                return False
    return last is not None and last.reply is None


def _is_definition(definition: JsonObject) -> bool:
    if {key: type(value) for key, value in definition.items()} != _DEFINITION_TYPES:
        return False
    return isinstance(definition["parameters"].get("properties") or {}, dict)
