"""A model that routes by a rule, and tools and cases to try it on."""

import json
import threading
from pathlib import Path

from tests.scripted import call, error
from toolkit.agent.setup import Setup
from toolkit.common.words import words
from toolkit.lab.cases import Case
from toolkit.models.base import Model
from toolkit.models.events import Reply
from toolkit.tools.tool import Tool, ToolCall
from toolkit.tools.toolset import Toolset


class RuleModel(Model):
    """`rule(prompt, tools)` gives the calls, as names or `ToolCall`s, or a text."""

    name = identity = "rule"
    protocol = "native"
    concurrency = 4

    def __init__(self, rule, **traits):
        self.rule, self.requests, self._lock = rule, [], threading.Lock()
        vars(self).update(traits)

    def reply(self, request, stop):
        with self._lock:
            self.requests.append(request)
        answer = self.rule(request.messages[-1].text, request.tools)
        if isinstance(answer, str):
            yield Reply(answer)
        else:
            yield Reply(calls=tuple(ToolCall(c, {}) if isinstance(c, str) else c for c in answer))


def never_run():
    raise AssertionError("the lab must execute no tool")


def toolset(**descriptions):
    return Toolset(
        Tool(name, text, function=never_run, read_only=True) for name, text in descriptions.items()
    )


def by_overlap(prompt, tools):
    scores = {tool.name: len(set(words(prompt)) & set(words(tool.description))) for tool in tools}
    best = max(scores, key=scores.get)
    return [best] if scores[best] else []


def setup_with(rule, tools, **traits):
    return Setup(RuleModel(rule, **traits), tools)


def topical_cases(topics, count=15):
    """Different prompts for each tool, which share its topic words."""
    return [
        Case(
            f"{subjects[n % len(subjects)]} {subjects[(n + 1) % len(subjects)]} {chr(97 + n)}{len(name)}{n}",
            name,
        )
        for name, subjects in topics.items()
        for n in range(count)
    ]


def overlap_script(body):
    prompt = body["messages"][-1]["content"]
    if "refused" in prompt:
        return error(400)
    tools = toolset(**{t["function"]["name"]: t["function"]["description"] for t in body.get("tools", [])})
    names = by_overlap(prompt, tools) if tools else []
    return call(names[0], {"query": prompt}, preamble="Let me see.") if names else "1. Hello there"


def write_tools(path, **descriptions):
    tools = [{"type": "function", "function": tool.definition} for tool in toolset(**descriptions)]
    Path(path).write_text(json.dumps(tools))
