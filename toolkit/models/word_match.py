"""A teaching baseline that is not a language model: the tool that shares the most words wins."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from toolkit.common.stop import Stop
from toolkit.common.words import words
from toolkit.i18n import t
from toolkit.models.base import Model, Request, Route
from toolkit.models.events import CallBegun, ModelEvent, Notice, Reply, Routed, TextDelta
from toolkit.models.messages import ToolMessage
from toolkit.tools.tool import JsonObject, Tool, ToolCall, ToolResult
from toolkit.tools.toolset import Toolset

# Less than any one shared word is worth, so "no tool" wins only when no word is shared.
_NO_TOOL_SCORE = 0.5
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」|`([^`]+)`|(?<!\w)\'([^\']+)\'(?!\w)')
_NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")
_ARITHMETIC = re.compile(r"(?:[a-z]+\(|[-(])*\d[\d.() ]*(?:[-+*/^%×÷]+ *(?:[a-z]+\(|\()* *\d[\d.() ]*)+")
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
_PUNCTUATION = " ?!.,:;？！。，：；"
_CHINESE_FILLER = re.compile("请问|帮我|一下|怎么样|是多少|是什么|如何|^请|[吗呢吧啊？。！]")


class WordMatch(Model):
    protocol = "word-match"
    identity = "word-match:1"
    window = max_tools = max_tool_tokens = 10**9
    deterministic = True

    @property
    def name(self) -> str:  # type: ignore[override]
        return t("endpoint.word_match.name")

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        stop.check()
        last = request.messages[-1]
        if isinstance(last, ToolMessage):
            yield from _say(_outcome(last.result))
            return
        prompt, tools = last.text, request.tools
        asked, weights = set(words(prompt)), _weights(tools)
        shared = {name: sorted(asked & known.keys()) for name, known in weights.items()}
        scores = {name: sum(weights[name][word] for word in shared[name]) for name in shared}
        total = sum(scores.values()) + _NO_TOOL_SCORE
        yield Routed({name: score / total for name, score in scores.items()}, _NO_TOOL_SCORE / total)
        if not any(scores.values()):
            yield from _say(t("endpoint.word_match.no_match"))
            return
        tool = tools[max(scores, key=scores.__getitem__)]
        yield Notice(t("endpoint.word_match.shared", name=tool.name, words=", ".join(shared[tool.name])))
        yield CallBegun(tool.name)
        yield Reply(calls=(ToolCall(tool.name, _arguments(tool, prompt)),))

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        """Finding the arguments takes as long as choosing, so a name alone is not kept waiting."""
        if not first_name_only:
            return super().route(request, stop)
        scores = None
        for event in self.reply(request, stop):
            if isinstance(event, Routed):
                scores = event
            elif isinstance(event, CallBegun):
                return Route((ToolCall(event.name, {}),), scores)
        return Route((), scores)


def _say(text: str) -> Iterator[ModelEvent]:
    answer = t("endpoint.word_match.answer", text=text)
    yield TextDelta(answer)
    yield Reply(answer)


def _outcome(result: ToolResult) -> str:
    if not result.success:
        return t("endpoint.word_match.failed", error=result.shown_text)
    return t("endpoint.word_match.result", data=result.shown_text)


def _words_of(tool: Tool) -> set[str]:
    described = [str(schema.get("description", "")) for schema in tool.properties.values()]
    return set(words(" ".join([tool.name, tool.definition["description"], *described])))


@lru_cache(maxsize=8)
def _weights(tools: Toolset) -> dict[str, dict[str, float]]:
    """Each tool's words. A word is worth more the fewer tools have it."""
    known = {tool.name: _words_of(tool) for tool in tools}
    counts = Counter(word for each in known.values() for word in each)
    return {name: {w: math.log(1 + len(tools) / counts[w]) for w in each} for name, each in known.items()}


def _arguments(tool: Tool, prompt: str) -> JsonObject:
    """Only a tool that needs one parameter can be filled in."""
    required = tool.parameters.get("required") or []
    names = required or list(tool.properties)
    if len(names) != 1:
        return {}
    schema = tool.properties.get(names[0], {})
    value = _evident_value(schema, prompt)
    if value is None and required and schema.get("type", "string") == "string" and "enum" not in schema:
        value = _remainder(tool, prompt)
    return {} if value is None else {names[0]: value}


def _evident_value(schema: JsonObject, prompt: str) -> Any:
    if "enum" in schema:
        asked = set(words(prompt))
        return next((each for each in schema["enum"] if set(words(str(each)) or [""]) <= asked), None)
    if schema.get("type") in ("integer", "number"):
        number = _NUMBER.search(prompt)
        return (float if "." in number[0] else int)(number[0].replace(",", "")[:300]) if number else None
    if quoted := _QUOTED.search(prompt):
        return next(filter(None, quoted.groups()))
    return None


def _remainder(tool: Tool, prompt: str) -> str:
    """What the prompt says beyond the words that chose the tool."""
    if arithmetic := _ARITHMETIC.search(prompt[:2000]):
        return arithmetic[0].strip(_PUNCTUATION)
    known = set(words(f"{tool.name} {tool.description}"))
    prompt = _CHINESE_FILLER.sub(" ", prompt)
    kept = []
    for token in _TOKEN.finditer(prompt):
        start, end = token.span()
        is_han = len(token[0]) == 1 and not token[0].isascii()
        meant = {prompt[max(0, start - 1) : end], prompt[start : end + 1]} if is_han else set(words(token[0]))
        if meant and not meant & known:
            kept.append((start, end))
    return (prompt[kept[0][0] : kept[-1][1]] if kept else prompt).strip(_PUNCTUATION + "的")
