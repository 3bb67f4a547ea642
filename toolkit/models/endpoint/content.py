"""Parting a stream of text into reasoning, the answer, and what may turn out to be a call."""

import re
from collections.abc import Iterator

from toolkit.models.endpoint.calls import Draft
from toolkit.models.endpoint.markup import OPENINGS, is_in_code, written_calls
from toolkit.models.endpoint.offer import Offer
from toolkit.models.events import ReasoningDelta, TextDelta
from toolkit.models.json_text import mended, value_at

_THINK_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",
}
_CLOSING_TAGS = tuple(_THINK_TAGS.values())
_BRACKET = re.compile(r"[<{\[]")
_LOOKAHEAD = 80
_MAX_OPENINGS = 50


class Content:
    def __init__(self, offer: Offer) -> None:
        self.reasoning = ""
        self._offer = offer
        self._openings = (*_CLOSING_TAGS, *(OPENINGS if offer.tools else ()))
        self._shown = ""
        self._held = ""
        # The tag that ends the open think block.
        self._closing = ""
        self._holds_all = False

    def think(self, text: str) -> Iterator[ReasoningDelta]:
        if text:
            self.reasoning += text
            yield ReasoningDelta(mended(text))

    def write(self, text: str) -> Iterator[TextDelta | ReasoningDelta]:
        self._held += text
        while not self._shown and not self._holds_all:
            if self._closing:
                thought, closed, rest = self._held.partition(self._closing)
                if not closed:
                    tail = thought.find(self._closing[0], max(0, len(thought) - len(self._closing)))
                    thought, rest = (thought, "") if tail < 0 else (thought[:tail], thought[tail:])
                self._held = rest
                yield from self.think(thought)
                if not closed:
                    return
                self._closing = ""
            self._held = self._held.lstrip()
            tags = (*_THINK_TAGS, *_CLOSING_TAGS)
            if tag := next((tag for tag in tags if self._held.startswith(tag)), None):
                self._held, self._closing = self._held[len(tag) :], _THINK_TAGS.get(tag, "")
            elif any(tag.startswith(self._held) for tag in tags):
                return
            else:
                break
        if not self._holds_all and (safe := self._held[: self._safe_length()]):
            self._shown += safe
            self._held = self._held[len(safe) :]
            yield TextDelta(mended(safe))

    def finish(self, *, recover: bool) -> tuple[str, list[Draft]]:
        """The answer, and with `recover` the calls that end it."""
        if self._closing:
            self.reasoning += self._held
            return "", []
        text = self._without_unopened_thought(self._shown + self._held)
        if recover and self._holds_all:
            starts = (each.start() for each in _BRACKET.finditer(text))
            openings = (start for start in starts if _squeezed(text, start).startswith(OPENINGS))
            for _, start in zip(range(_MAX_OPENINGS), openings, strict=False):
                before = text[:start]
                # A whole call inside a cut-off wrapper is still cut off.
                if not is_in_code(before) and (drafts := written_calls(text[start:], self._offer)):
                    return before.strip(), drafts
                if not is_in_code(before) and text[start] != "<" and not value_at(text, start):
                    break
        return text.strip(), []

    def _safe_length(self) -> int:
        for bracket in _BRACKET.finditer(self._held):
            start = bracket.start()
            ahead = _squeezed(self._held, start)
            if ahead.startswith(self._openings):
                if is_in_code(self._shown + self._held[:start]):
                    continue
                self._holds_all = True
                return start
            if len(self._held) - start < _LOOKAHEAD and any(
                each.startswith(ahead) for each in self._openings
            ):
                return start
        return len(self._held)

    def _without_unopened_thought(self, text: str) -> str:
        """Some chat templates open the think block themselves, so that only its end is seen."""
        for opening, closing in _THINK_TAGS.items():
            thought, closed, answer = text.partition(closing)
            if closed and opening not in thought and not is_in_code(thought) and not self.reasoning:
                self.reasoning = thought
                return answer
        return text


def _squeezed(text: str, start: int) -> str:
    return "".join(text[start : start + _LOOKAHEAD].split())
