"""A trial is one go at an experiment. Recordings are the trials that ship with the lessons."""

import json
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from toolkit.agent.doctor import diagnose
from toolkit.agent.events import RoundBegun
from toolkit.agent.transcript import decode_turn, encode_turn
from toolkit.agent.turn import Turn
from toolkit.models.events import Notice
from toolkit.tools.tool import JsonObject

RECORDINGS = Path(__file__).parent / "recordings"
_OWN_ENDINGS = ("rounds", "repeating", "no_tool_support", "empty", "cut_off")


@dataclass(frozen=True)
class Trial:
    turn: Turn
    # What "today" was, so that an old answer about the date can still be checked.
    day: date

    def encoded(self, *, with_requests: bool = False) -> JsonObject:
        """The HTTP exchanges are bulky, so they stay only where a lesson is about them, less their host."""
        events = [each for each in encode_turn(self.turn) if with_requests or each["kind"] != "Exchange"]
        for event in events:
            if event["kind"] == "Exchange":
                event["url"] = urlsplit(event["url"]).path
        return {"day": self.day.isoformat(), "events": events}

    @classmethod
    def decoded(cls, encoded: JsonObject) -> "Trial":
        return cls(decode_turn(encoded["events"]), date.fromisoformat(encoded["day"]))

    def noted(self, note: str) -> Turn:
        """Its turn with a note in it, which stays wherever the turn is saved or opened."""
        events = list(self.turn.events)
        first_round = next(place for place, event in enumerate(events) if isinstance(event, RoundBegun))
        events.insert(first_round + 1, Notice(note))
        return Turn(events, self.turn.id)

    @property
    def is_complete(self) -> bool:
        """It shows what the model does: nobody stopped it, and the model could be asked."""
        ending = self.turn.finished
        if ending is None:
            return False
        gave_up = any(finding.kind == "unusable" for finding in diagnose(self.turn).findings)
        return ending.status == "done" or ending.cause in _OWN_ENDINGS or gave_up


@cache
def recordings(language: str) -> dict[str, Trial]:
    """By the experiment's key. benchmarks/record_lessons.py makes them."""
    lines = (RECORDINGS / f"{language}.jsonl").read_bytes().splitlines()
    return {each["experiment"]: Trial.decoded(_untimed(each)) for each in map(json.loads, lines)}


def _untimed(encoded: JsonObject) -> JsonObject:
    """The recording machine's speed says nothing of the reader's."""
    events = [{key: value for key, value in each.items() if key != "at"} for each in encoded["events"]]
    return {**encoded, "events": events}
