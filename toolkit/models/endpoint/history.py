"""The chat's messages as one provider may see them: with its own ids and state, and nobody else's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolkit.models.endpoint.offer import Offer
from toolkit.models.endpoint.quirks import Quirk
from toolkit.models.messages import (
    AssistantMessage,
    Message,
    SystemMessage,
    ToolMessage,
    UserMessage,
    openai_call,
    openai_message,
)
from toolkit.tools.tool import JsonObject


def outgoing(
    messages: Sequence[Message], offer: Offer, maker: str, quirks: frozenset[Quirk]
) -> Iterator[tuple[JsonObject, JsonObject]]:
    """Each message in Chat Completions form, with the state that `maker` left on it."""
    wire_ids: dict[str, str] = {}
    used: set[str] = set()
    for message in _without_system(messages) if Quirk.NO_SYSTEM_ROLE in quirks else messages:
        if isinstance(message, ToolMessage):
            yield openai_message(message) | {"tool_call_id": wire_ids[message.call.id]}, {}
        elif isinstance(message, AssistantMessage):
            sent: JsonObject = {"role": message.role, "content": message.text or None}
            state = message.state.get(maker, {})
            for call in message.calls:
                provided = state.get("calls", {}).get(call.id, {})
                wire_id = provided.get("id")
                if not wire_id or wire_id in used or Quirk.OWN_IDS in quirks:
                    wire_id = call.id
                used.add(wire_id)
                wire_ids[call.id] = wire_id
                if Quirk.PLAIN_PROPERTY_NAMES in quirks:
                    call = replace(call, arguments=offer.wire_arguments(call.name, call.arguments))
                entry = openai_call(replace(call, id=wire_id, name=offer.wire_name(call.name)))
                extra = {"extra_content": provided["extra"]} if "extra" in provided else {}
                sent.setdefault("tool_calls", []).append(entry | extra)
            yield sent, state.get("echo", {})
        else:
            yield openai_message(message), {}


def _without_system(messages: Sequence[Message]) -> Sequence[Message]:
    if len(messages) < 2 or not isinstance(messages[0], SystemMessage):
        return messages
    system, first, *rest = messages
    return [UserMessage(f"{system.text}\n\n{first.text}"), *rest]
