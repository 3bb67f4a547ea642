"""The conversation that every protocol is given, and its form in OpenAI's Chat Completions API."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from toolkit.common.words import estimate_tokens
from toolkit.tools.tool import JsonObject, ToolCall, ToolResult, to_json


@dataclass(frozen=True)
class SystemMessage:
    role: ClassVar = "system"
    text: str


@dataclass(frozen=True)
class UserMessage:
    role: ClassVar = "user"
    text: str


@dataclass(frozen=True)
class AssistantMessage:
    role: ClassVar = "assistant"
    text: str
    calls: tuple[ToolCall, ...] = ()
    # Its `Reply.state`, which is only for the model that left it.
    state: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class ToolMessage:
    role: ClassVar = "tool"
    call: ToolCall
    result: ToolResult

    @cached_property
    def text(self) -> str:
        return self.result.for_model()


Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage


def openai_message(message: Message) -> JsonObject:
    if isinstance(message, ToolMessage):
        return {"role": message.role, "tool_call_id": message.call.id, "content": message.text}
    if isinstance(message, AssistantMessage) and message.calls:
        calls = [openai_call(call) for call in message.calls]
        return {"role": message.role, "content": message.text or None, "tool_calls": calls}
    return {"role": message.role, "content": message.text}


def openai_call(call: ToolCall) -> JsonObject:
    function = {"name": call.name, "arguments": to_json(call.arguments)}
    return {"id": call.id, "type": "function", "function": function}


def tokens_of(messages: Iterable[Message]) -> int:
    """An estimate, without the markers between the messages."""
    forms = map(openai_message, messages)
    return estimate_tokens("".join(f"{form['content'] or ''}{form.get('tool_calls', '')}" for form in forms))
