"""Turns as the messages that a model reads, fitted to its window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from toolkit.agent.events import RoundBegun
from toolkit.agent.turn import Round, Turn
from toolkit.common.words import clipped
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.messages import (
    AssistantMessage,
    Message,
    SystemMessage,
    ToolMessage,
    UserMessage,
    tokens_of,
)
from toolkit.tools.tool import ToolResult

_TOKENS_PER_MESSAGE = 6
_SUMMARY_CHARS = 200
# What each result of the current turn is cut to, one size after another, until the turn fits.
_RESULT_SIZES = (None, 4000, 2000, 1000, 400, 100)
# When not all turns fit whole, this share of the room is kept for summaries of the older ones.
_SUMMARY_SHARE = 0.25


@dataclass(frozen=True)
class _Passage:
    messages: list[Message]
    tokens: int

    @classmethod
    def of(cls, messages: list[Message]) -> "_Passage":
        return cls(messages, tokens_of(messages) + _TOKENS_PER_MESSAGE * len(messages))


# A finished turn never changes, so it is worked out once: whole, and as a summary.
_passages: WeakKeyDictionary[Turn, tuple[_Passage, _Passage]] = WeakKeyDictionary()


def turn_messages(turn: Turn, max_result_chars: int | None = None) -> list[Message]:
    """Every call is followed by its result."""
    messages: list[Message] = [UserMessage(turn.prompt)]
    for round_ in turn.rounds:
        messages += _round_messages(round_, max_result_chars)
    if turn.finished and not isinstance(messages[-1], AssistantMessage):
        # Some providers refuse a user message straight after a tool result or another user message.
        messages.append(AssistantMessage(_last_words(turn)))
    return messages


def fit(
    system_prompt: str, earlier: Sequence[Turn], current: Turn | None, tokens: int
) -> tuple[list[Message], RoundBegun]:
    """The messages for the next request, within `tokens`, and what gave way."""
    system = _Passage.of([SystemMessage(system_prompt)] if system_prompt.strip() else [])
    room = tokens - system.tokens
    for size in _RESULT_SIZES:
        latest = _Passage.of(turn_messages(current, size) if current else [])
        if latest.tokens <= room:
            break
    else:
        raise ModelError(t("agent.too_long", needed=latest.tokens + system.tokens, room=tokens), "window")
    room -= latest.tokens

    candidates = [_passages_of(turn) for turn in reversed(earlier)]
    all_fit = sum(whole.tokens for whole, _ in candidates) <= room
    reserved = 0 if all_fit else room * _SUMMARY_SHARE
    kept: list[_Passage] = []
    summarised = 0
    for whole, summary in candidates:
        passage = whole if not summarised and whole.tokens <= room - reserved else summary
        if passage.tokens > room:
            break
        kept.append(passage)
        room -= passage.tokens
        summarised += passage is summary
    messages = [message for passage in (system, *reversed(kept), latest) for message in passage.messages]
    return messages, RoundBegun(summarised, len(earlier) - len(kept), size is not None)


def _round_messages(round_: Round, max_result_chars: int | None) -> list[Message]:
    if round_.reply is None or not (round_.steps or round_.text):
        return []
    calls = tuple(step.call for step in round_.steps)
    results = [
        ToolMessage(step.call, _within(step.result, max_result_chars)) for step in round_.steps if step.result
    ]
    return [AssistantMessage(round_.text, calls, round_.reply.state), *results]


def _within(result: ToolResult, max_chars: int | None) -> ToolResult:
    return result if max_chars is None else replace(result, max_chars=min(max_chars, result.max_chars))


def _last_words(turn: Turn) -> str:
    partial = turn.answer if turn.rounds and turn.rounds[-1].reply is None else ""
    return f"{partial}\n{t('agent.no_answer')}".strip()


def _passages_of(turn: Turn) -> tuple[_Passage, _Passage]:
    if turn not in _passages:
        whole = turn_messages(turn)
        answer = clipped(whole[-1].text, _SUMMARY_CHARS)
        if used := dict.fromkeys(step.call.name for step in turn.steps if step.state == "done"):
            answer += " " + t("agent.summary_tools", names=", ".join(used))
        summary: list[Message] = [UserMessage(clipped(turn.prompt, _SUMMARY_CHARS)), AssistantMessage(answer)]
        _passages[turn] = _Passage.of(whole), _Passage.of(summary)
    return _passages[turn]
