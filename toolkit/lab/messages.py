"""Logged OpenAI chat messages as turns."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from toolkit.agent.events import Asked, Finished, Offered, RoundBegun, ToolFinished
from toolkit.agent.turn import Turn
from toolkit.i18n import InputError, t
from toolkit.models.events import Reply
from toolkit.tools.tool import JsonObject, ToolCall, ToolResult, fingerprint, to_json

_SYSTEM_ROLES = ("system", "developer")
# A turn begins with the user, so this comes before an assistant that speaks first.
_OPENING = "…"
_UNKNOWN_OFFER = Offered("", "", "", (), 0, "")


def system_of(messages: Sequence[JsonObject]) -> str:
    return "\n\n".join(_text(message) for message in messages if message.get("role") in _SYSTEM_ROLES)


def without_system(messages: Sequence[JsonObject]) -> list[JsonObject]:
    return [message for message in messages if message.get("role") not in _SYSTEM_ROLES]


def turns_of(messages: Sequence[JsonObject]) -> list[Turn]:
    """Finished turns. Raises `InputError` for a message that is not in OpenAI's format."""
    turns: list[Turn] = []
    unanswered: list[tuple[object, ToolCall]] = []
    for number, message in enumerate(messages, 1):
        try:
            _add(turns, unanswered, message, number)
        except (KeyError, TypeError, AttributeError, StopIteration, ValueError, RecursionError) as error:
            raise InputError(t("lab.cases.bad_message", number=number)) from error
    for turn in turns:
        turn.add(Finished("done"))
    return turns


def _add(
    turns: list[Turn], unanswered: list[tuple[object, ToolCall]], message: JsonObject, number: int
) -> None:
    role, text = message["role"], _text(message)
    if role == "user":
        # Two messages in a row are one question.
        before = [turns.pop().prompt] if turns and not turns[-1].rounds else []
        turns.append(Turn([Asked("\n\n".join([*before, text])), _UNKNOWN_OFFER]))
        unanswered.clear()
    elif role == "assistant":
        if not turns:
            turns.append(Turn([Asked(_OPENING), _UNKNOWN_OFFER]))
        made = message.get("tool_calls") or [{"function": f} for f in [message.get("function_call")] if f]
        unanswered[:] = [
            (each.get("id"), _call(each["function"], [number, at])) for at, each in enumerate(made)
        ]
        turns[-1].add(RoundBegun())
        turns[-1].add(Reply(text, tuple(call for _, call in unanswered)))
    elif role in ("tool", "function"):
        at = next(at for at, (id, _) in enumerate(unanswered) if id == message.get("tool_call_id"))
        turns[-1].add(ToolFinished(unanswered.pop(at)[1].id, _result(text)))
    elif role not in _SYSTEM_ROLES:
        raise ValueError(role)


def _text(message: JsonObject) -> str:
    content: Any = message.get("content") or ""
    if isinstance(content, list):
        is_text = all(isinstance(part, dict) and "text" in part and "type" in part for part in content)
        # A tool's result may have been logged as data, where any other message has parts.
        if is_text or message["role"] != "tool":
            return "\n".join(part["text"] for part in content)
    return content if isinstance(content, str) else to_json(content)


def _call(function: JsonObject, place: list[int]) -> ToolCall:
    """Its id follows from its place, so that a history makes the same request every time."""
    written = function.get("arguments") or {}
    arguments = _json_or_text(written) if isinstance(written, str) else written
    call = ToolCall(function["name"].strip(), {}, fingerprint(place)[:9])
    return (
        replace(call, arguments=arguments)
        if isinstance(arguments, dict)
        else replace(call, unparsed=str(written))
    )


def _result(text: str) -> ToolResult:
    match value := _json_or_text(text):
        case {"success": True, "data": data} if len(value) == 2:
            return ToolResult(True, data, max_chars=len(text))
        case {"success": False, "error": str(error)} if len(value) == 2:
            return ToolResult.failure("error", error)
    return ToolResult(True, value if isinstance(value, dict | list) else text, max_chars=2 * len(text))


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
