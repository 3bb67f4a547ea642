"""OpenAI's Responses API. Nothing is stored there: each request carries the whole chat."""

from collections.abc import Iterable, Iterator

from toolkit.models.endpoint.offer import Offer
from toolkit.models.endpoint.quirks import Quirk
from toolkit.models.endpoint.reading import Reading
from toolkit.models.endpoint.refusal import Refusal
from toolkit.models.events import ModelEvent
from toolkit.tools.tool import JsonObject

PATH = "/responses"


def body(
    history: Iterable[tuple[JsonObject, JsonObject]], functions: list[JsonObject], quirks: frozenset[Quirk]
) -> JsonObject:
    fields: JsonObject = {"input": [item for each in history for item in _items(*each)], "store": False}
    if functions:
        # Strict mode, the default here, would make every optional parameter required.
        fields["tools"] = [{"type": "function", **function, "strict": False} for function in functions]
    if Quirk.NO_ENCRYPTED_REASONING not in quirks:
        fields["include"] = ["reasoning.encrypted_content"]
    return fields


def _items(message: JsonObject, echo: JsonObject) -> Iterator[JsonObject]:
    if message["role"] == "tool":
        yield {
            "type": "function_call_output",
            "call_id": message["tool_call_id"],
            "output": message["content"],
        }
        return
    yield from echo.get("items", ())
    if message["content"]:
        phase = {"phase": echo["phase"]} if "phase" in echo else {}
        yield {"role": message["role"], "content": message["content"], **phase}
    for call in message.get("tool_calls", ()):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


class ResponsesReading(Reading):
    def __init__(self, offer: Offer) -> None:
        super().__init__(offer)
        # Positions in the output whose text has been read, from deltas or whole.
        self._seen: set[object] = set()

    def read(self, chunk: JsonObject) -> Iterator[ModelEvent]:
        kind = str(chunk.get("type")).removeprefix("response.")
        response = chunk.get("response") or chunk
        index = chunk.get("output_index", 0)
        if kind == "error" or response.get("error"):
            raise Refusal({"error": response.get("error") or chunk})
        if kind in ("output_text.delta", "refusal.delta"):
            self._seen.add(index)
            yield from self.content.write(chunk["delta"])
        elif kind in ("reasoning_summary_text.delta", "reasoning_text.delta"):
            self._seen.add(index)
            yield from self.content.think(chunk["delta"])
        elif kind == "function_call_arguments.delta":
            self.drafts.add({"index": index, "function": {"arguments": chunk["delta"]}})
        elif kind == "output_item.added" and chunk["item"].get("type") == "function_call":
            self._call(index, chunk["item"])
        elif kind == "output_item.done":
            yield from self._item(index, chunk["item"])
        elif kind in ("completed", "incomplete", "failed") or "output" in chunk:
            for index, item in enumerate(response.get("output") or ()):
                yield from self._item(index, item)
            reason = (response.get("incomplete_details") or {}).get("reason")
            self.finish = reason or response.get("status") or kind
            usage = response.get("usage") or {}
            self.count(usage.get("input_tokens"), usage.get("output_tokens"))
        yield from self.drafts.begun()

    def _item(self, index: object, item: JsonObject) -> Iterator[ModelEvent]:
        kind, is_new = item.get("type"), index not in self._seen
        self._seen.add(index)
        parts = item.get("summary") or item.get("content") or ()
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts) if is_new else ""
        if kind == "function_call":
            self._call(index, item)
        elif kind == "message":
            yield from self.content.write(text)
            if item.get("phase"):  # Whether the text is commentary or the answer. Models do worse without it.
                self.echo["phase"] = item["phase"]
        elif kind == "reasoning":
            yield from self.content.think(text)
            kept = self.echo.get("items", [])
            if item.get("encrypted_content") and all(each.get("id") != item.get("id") for each in kept):
                self.echo["items"] = [*kept, {key: item[key] for key in item if key != "status"}]

    def _call(self, index: object, item: JsonObject) -> None:
        """An item holds all of its arguments so far, which replace any deltas."""
        id_ = item.get("call_id")
        known = [draft for draft in self.drafts.all if (draft.id == id_ if id_ else draft.index == index)]
        if not known:
            self.drafts.add({"index": index, "id": id_, "function": item})
        elif item.get("arguments"):
            known[-1].pieces = [item["arguments"]]
