"""An OpenAI message list, regrouped by what the user asked."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from toolkit.tools.tool import JsonObject, to_json

# The key of `Reply.state` that holds the tools still to be called, with the words that ask for each.
PENDING = "guided_pending"


@dataclass(frozen=True)
class Outcome:
    """A call and what came of it."""

    name: str
    arguments: JsonObject
    success: bool
    text: str


@dataclass
class Question:
    text: str
    rounds: list[list[Outcome]] = field(default_factory=list)
    pending: dict[str, str] = field(default_factory=dict)
    answer: str = ""

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for round_ in self.rounds for outcome in round_]


@dataclass(frozen=True)
class Conversation:
    system: str
    earlier: list[Question]
    current: Question

    @classmethod
    def of(cls, messages: Sequence[JsonObject]) -> "Conversation":
        system = "\n".join(message["content"] for message in messages if message["role"] == "system")
        results = {m.get("tool_call_id"): m["content"] for m in messages if m["role"] == "tool"}
        questions: list[Question] = []
        for message in messages:
            if message["role"] == "user":
                questions.append(Question(message["content"]))
            elif message["role"] == "assistant" and questions:
                question = questions[-1]
                question.answer = message.get("content") or ""
                question.pending = (message.get("state") or {}).get(PENDING, {})
                if calls := message.get("tool_calls"):
                    question.rounds.append([_outcome(call, results.get(call["id"], "")) for call in calls])
        *earlier, current = questions or [Question("")]
        return cls(system, earlier, current)


def clip(text: str, characters: int) -> str:
    """A long text's start and end, which is where people put the point."""
    half = characters // 2
    return text if len(text) <= characters else f"{text[:half]} … {text[-half:]}"


def readable(data: Any) -> str:
    """Data as plain lines, which a small model reads better than JSON, and in fewer tokens."""
    if isinstance(data, dict):
        return "\n".join(f"{key}: {_inline(value)}" for key, value in data.items())
    return _inline(data)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_inline(item)}" for key, item in value.items())
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return "".join(f"\n- {_inline(item)}" for item in value)
    if isinstance(value, list) and value:
        return ", ".join(map(_inline, value))
    return value if isinstance(value, str) else to_json(value)


def _outcome(call: JsonObject, content: str) -> Outcome:
    name, arguments = call["function"]["name"], _object(call["function"]["arguments"])
    result = _object(content)
    if "success" not in result:
        return Outcome(name, arguments, True, content)
    text = readable(result.get("data" if result["success"] else "error"))
    return Outcome(
        name, arguments, result["success"], f"{text}\n({result['cut']})" if "cut" in result else text
    )


def _object(text: str) -> JsonObject:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
