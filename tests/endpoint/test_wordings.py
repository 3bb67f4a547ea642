"""An endpoint refuses the usual wording of a request, and the turn goes on in another."""

import json
import re

import pytest

from tests.scripted import Scripted, chunk, error, raw
from toolkit import Agent
from toolkit.tools.tool import Tool

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "additionalProperties": False}
WEATHER = Tool("weather", "Get the weather. " * 100, SCHEMA, lambda city: "Sun", read_only=True)


def requests_of(body):
    return [message for message in body["messages"] if message.get("tool_calls")]


def lacks(word):
    return lambda body: any(word not in json.dumps(message) for message in requests_of(body))


@pytest.mark.parametrize(
    ("complaint", "offends", "extra"),
    [
        ("Unknown field: stream_options", lambda body: "stream_options" in body, {}),
        (
            "tools[0].function.description: string too long, maximum length 1024",
            lambda body: len(body["tools"][0]["function"]["description"]) > 1024,
            {},
        ),
        (
            'Unknown name "additionalProperties" at tools[0].function_declarations[0].parameters',
            lambda body: "additionalProperties" in json.dumps(body["tools"]),
            {},
        ),
        ("Function call is missing a thought_signature", lacks("thought_signature"), {}),
        ("Missing reasoning_content in the assistant message", lacks("reasoning_content"), {}),
        (
            "reasoning_content: extra inputs are not permitted",
            lambda body: "reasoning_content" in json.dumps(body),
            {"reasoning_content": "Hmm."},
        ),
        (
            "Tool call id must be a-z, A-Z, 0-9, with a length of 9",
            lambda body: any(
                not re.fullmatch(r"[^\W_]{9}", m["tool_calls"][0]["id"]) for m in requests_of(body)
            ),
            {},
        ),
        ("System role not supported", lambda body: body["messages"][0]["role"] == "system", {}),
    ],
)
def test_it_is_reworded_once_and_stays_so(complaint, offends, extra):
    entry = {"id": "call_1", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}

    def script(body):
        if offends(body):
            return error(400, complaint)
        if body["messages"][-1]["role"] == "tool":
            return "Sunny."
        return raw([chunk({**extra, "tool_calls": [entry]}, "tool_calls")])

    with Scripted(script) as server:
        chat = Agent([WEATHER], model="test", base_url=server.url)
        assert [chat.ask("Weather?").answer for _ in range(2)] == ["Sunny."] * 2
    assert sum(map(offends, server.requests)) == 1
