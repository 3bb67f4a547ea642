"""The chat's messages as one provider may see them: with its own ids and state, and nobody else's."""

from collections.abc import Iterator, Sequence

from toolkit.models.endpoint.offer import Offer
from toolkit.models.endpoint.quirks import Quirk
from toolkit.tools.tool import JsonObject


def outgoing(
    messages: Sequence[JsonObject], offer: Offer, maker: str, quirks: frozenset[Quirk]
) -> Iterator[tuple[JsonObject, JsonObject]]:
    """Each message in Chat Completions form, with the state that `maker` left on it."""
    wire_ids: dict[str, str] = {}
    used: set[str] = set()
    for message in _without_system(messages) if Quirk.NO_SYSTEM_ROLE in quirks else messages:
        sent = {"role": message["role"], "content": message["content"]}
        state = message.get("state", {}).get(maker, {})
        if message["role"] == "tool":
            sent["tool_call_id"] = wire_ids[message["tool_call_id"]]
        for call in message.get("tool_calls", ()):
            provided = state.get("calls", {}).get(call["id"], {})
            wire_id = provided.get("id")
            if not wire_id or wire_id in used or Quirk.OWN_IDS in quirks:
                wire_id = call["id"]
            used.add(wire_id)
            wire_ids[call["id"]] = wire_id
            function = {**call["function"], "name": offer.wire_name(call["function"]["name"])}
            if Quirk.PLAIN_PROPERTY_NAMES in quirks:
                function["arguments"] = offer.wire_arguments(call["function"]["name"], function["arguments"])
            extra = {"extra_content": provided["extra"]} if "extra" in provided else {}
            entry = {"id": wire_id, "type": "function", "function": function, **extra}
            sent.setdefault("tool_calls", []).append(entry)
        yield sent, state.get("echo", {})


def _without_system(messages: Sequence[JsonObject]) -> Sequence[JsonObject]:
    if len(messages) < 2 or messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    return [{**first, "content": f"{system['content']}\n\n{first['content']}"}, *rest]
