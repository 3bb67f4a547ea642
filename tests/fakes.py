"""A model that replies from a script, with no HTTP, and small helpers around turns."""

import time

from toolkit.models.base import Model
from toolkit.models.events import CallBegun, Reply, TextDelta
from toolkit.tools.tool import ToolCall


class FakeModel(Model):
    """Each reply is text, a call, a list of calls, an exception, or a function of (request, stop)."""

    name = identity = "fake"
    protocol = "native"

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []

    def reply(self, request, stop):
        self.requests.append(request)
        reply = self.replies.pop(0)
        if callable(reply):
            reply = reply(request, stop)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, str):
            yield TextDelta(reply)
            yield Reply(reply)
            return
        calls = tuple(reply) if isinstance(reply, list) else (reply,)
        yield from (CallBegun(each.name) for each in calls)
        yield Reply(calls=calls)


def call(name, /, **arguments):
    return ToolCall(name, arguments)


def until(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result
