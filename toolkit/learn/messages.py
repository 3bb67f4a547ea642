"""The OpenAI message list at each of the loop's six steps, and three ways to break it."""

from collections.abc import Sequence

from toolkit.agent.history import turn_messages
from toolkit.agent.turn import Turn
from toolkit.i18n import t
from toolkit.models.messages import openai_message
from toolkit.tools.tool import JsonObject

SEND, REQUEST, CHECK, RUN, RETURN, ANSWER = STAGES = range(1, 7)
BREAKAGES = ("drop", "wrong_id", "swap")


def messages_at(turn: Turn, stage: int) -> list[JsonObject]:
    """Checking and running happen outside the list, so those two steps add nothing to it."""
    system = {"role": "system", "content": turn.offered.system_prompt if turn.offered else ""}
    own = [openai_message(message) for message in turn_messages(turn)]
    if stage == ANSWER:
        return [system, *own]
    results = len(turn.rounds[0].steps) if stage == RETURN else 0
    return [system, *own[: 1 + (stage >= REQUEST) + results]]


def broken(messages: Sequence[JsonObject], breakage: str) -> list[JsonObject]:
    """The messages with their first result dropped, misaddressed, or put before its request."""
    at = next(position for position, message in enumerate(messages) if message["role"] == "tool")
    request, result = messages[at - 1 : at + 1]
    middle = {
        "drop": [request],
        "wrong_id": [request, {**result, "tool_call_id": "wrong0001"}],
        "swap": [result, request],
    }
    return [*messages[: at - 1], *middle[breakage], *messages[at + 1 :]]


def pairing_problems(messages: Sequence[JsonObject]) -> list[str]:
    """Breaches of the API's rule: each call is answered, by its id, straight after its message."""
    problems: list[str] = []
    unanswered: list[str] = []
    for number, message in enumerate([*messages, {"role": "end"}], 1):
        if message["role"] != "tool":
            problems += [t("learn.loop.unanswered", id=id) for id in unanswered]
            unanswered = [call["id"] for call in message.get("tool_calls", [])]
        elif message["tool_call_id"] in unanswered:
            unanswered.remove(message["tool_call_id"])
        else:
            problems.append(t("learn.loop.orphan", number=number, id=message["tool_call_id"]))
    return problems
