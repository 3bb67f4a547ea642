"""The Chat Completions API."""

from collections.abc import Iterable, Iterator
from typing import Any

from toolkit.models.endpoint.quirks import Quirk
from toolkit.models.endpoint.reading import Reading
from toolkit.models.endpoint.refusal import Refusal
from toolkit.models.events import ModelEvent
from toolkit.tools.tool import JsonObject

PATH = "/chat/completions"
_PLACEHOLDER_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_TEXT_FIELDS = {"reasoning.text": "text", "reasoning.summary": "summary"}


def body(
    history: Iterable[tuple[JsonObject, JsonObject]], functions: list[JsonObject], quirks: frozenset[Quirk]
) -> JsonObject:
    fields: JsonObject = {"messages": [_message(message, echo, quirks) for message, echo in history]}
    if functions:
        fields["tools"] = [{"type": "function", "function": function} for function in functions]
    if Quirk.NO_USAGE not in quirks:
        fields["stream_options"] = {"include_usage": True}
    if Quirk.NO_REASONING in quirks and functions:
        fields["reasoning_effort"] = "none"
    return fields


def _message(message: JsonObject, echo: JsonObject, quirks: frozenset[Quirk]) -> JsonObject:
    if message["role"] != "assistant":
        return message
    message |= {key: value for key, value in echo.items() if key not in ("items", "phase")}
    if Quirk.REASONING_REFUSED in quirks:
        message.pop("reasoning_content", None)
    elif Quirk.REASONING_REQUIRED in quirks:
        message.setdefault("reasoning_content", "")
    if Quirk.PLACEHOLDER_SIGNATURE in quirks and "tool_calls" in message:
        message["tool_calls"][0].setdefault("extra_content", _PLACEHOLDER_SIGNATURE)
    return message


class ChatReading(Reading):
    def read(self, chunk: JsonObject) -> Iterator[ModelEvent]:
        is_bare_error = "choices" not in chunk and ("message" in chunk or "detail" in chunk)
        if chunk.get("error") or is_bare_error:
            raise Refusal(chunk)
        usage = chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage") or {}
        self.count(usage.get("prompt_tokens"), usage.get("completion_tokens"))
        for choice in (chunk.get("choices") or [])[:1]:
            if choice.get("error"):
                raise Refusal(choice)
            self.finish = str(choice.get("finish_reason") or self.finish)
            yield from self._delta(choice.get("delta") or choice.get("message") or {})

    def _delta(self, delta: JsonObject) -> Iterator[ModelEvent]:
        if isinstance(thought := delta.get("reasoning_content"), str):
            self.echo["reasoning_content"] = self.echo.get("reasoning_content", "") + thought
        if isinstance(extra := delta.get("extra_content"), dict):
            self.echo["extra_content"] = extra
        detailed = "".join(map(self._detail, delta.get("reasoning_details") or ()))
        # Providers repeat one thought in several of these fields.
        yield from self.content.think(_text_of(thought or delta.get("reasoning")) or detailed)
        content = delta.get("content") or delta.get("refusal") or []
        for part in content if isinstance(content, list) else [content]:
            if isinstance(part, dict) and part.get("type") in ("thinking", "reasoning"):
                yield from self.content.think(_text_of(part.get(part["type"]) or part))
            else:
                yield from self.content.write(_text_of(part))
        entries = delta.get("tool_calls") or []
        if legacy := delta.get("function_call"):
            entries = entries or [{"function": legacy}]
        for entry in entries if isinstance(entries, list) else [entries]:
            self.drafts.add(entry)
        yield from self.drafts.begun()

    def _detail(self, fragment: JsonObject) -> str:
        """Join fragments of one block, since its signature covers the whole. Returns the new text."""
        details = self.echo.setdefault("reasoning_details", [])
        field = _TEXT_FIELDS.get(fragment.get("type", ""), "")
        text: str = fragment.get(field) or ""
        last = details[-1] if details else {}
        is_same_block = all(last.get(key) == fragment.get(key) for key in ("type", "index"))
        if field and is_same_block and not (text and last.get("signature")):
            joined = (last.get(field) or "") + text
            last |= {key: value for key, value in fragment.items() if value} | {field: joined}
        else:
            details.append(dict(fragment))
        return text


def _text_of(part: Any) -> str:
    if isinstance(part, list):
        return "".join(map(_text_of, part))
    if isinstance(part, dict):
        return _text_of(part.get("text"))
    return "" if part is None else str(part)
