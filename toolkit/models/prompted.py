"""The `prompted` protocol: tools are listed in the prompt, and a call is JSON in the answer."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby

from toolkit.common.stop import Stop
from toolkit.common.words import estimate_tokens
from toolkit.i18n import t
from toolkit.models.base import Model, ModelError, Request, Route
from toolkit.models.endpoint.model import EndpointModel
from toolkit.models.events import CallBegun, ModelEvent, Notice, Progress, Reply, Retried, TextDelta, Usage
from toolkit.models.json_text import argument_objects, find_objects, value_at
from toolkit.models.messages import AssistantMessage, Message, SystemMessage, ToolMessage, UserMessage
from toolkit.tools.conversion import converted
from toolkit.tools.execute import refusal
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import ToolCall, fingerprint, to_json
from toolkit.tools.toolset import Toolset

TRIES = 3
_NO_TOOLS = Toolset()
_ATTEMPT = re.compile(r"""\{\s*["'“]?tool["'”]?\s*[:：]""")
_MAY_OPEN_A_CALL = re.compile(r"[{\[`<]")
_CALL_WRAPPING = re.compile(r"(```\w*|<tool_call>|\[)$")
_ARGUMENT_KEYS = ("arguments", "parameters", "args")

# Wording for the model, not the user. It stays the same in every language, so that results compare.
_INSTRUCTIONS = """\
You can use these tools:
{tools}

To use a tool, reply with only this JSON: {{"tool": "<its name>", "arguments": {{<its arguments>}}}}
For example, with a tool named paint_wall, "Make the wall green" gets the reply:
{{"tool": "paint_wall", "arguments": {{"colour": "green"}}}}
The result then comes in the next message. When you have it, or need no tool, answer in plain words."""
_RESULT = "Result of {name}: {content}"
_CORRECTION = "That call cannot be used: {problem}\nReply again with only the corrected JSON."


class PromptedModel(Model):
    protocol = "prompted"

    def __init__(self, plain: EndpointModel) -> None:
        self._plain = plain
        self.identity = fingerprint([plain.identity, self.protocol, _INSTRUCTIONS])
        self.deterministic, self.paid, self.concurrency = plain.deterministic, plain.paid, plain.concurrency

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._plain.name

    @property
    def window(self) -> int:  # type: ignore[override]
        return self._plain.window - estimate_tokens(_INSTRUCTIONS)

    def prepare(self, stop: Stop) -> Iterator[Progress | Notice]:
        return self._plain.prepare(stop)

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        return self._events(request, stop, first_name_only=False)

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        with closing(self._events(request, stop, first_name_only=first_name_only)) as events:
            for event in events:
                if first_name_only and isinstance(event, CallBegun):
                    return Route((ToolCall(event.name, {}),))
        assert isinstance(event, Reply)
        return Route(event.calls, usage=event.usage)

    def _events(
        self, request: Request, stop: Stop, *, first_name_only: bool
    ) -> Generator[ModelEvent, None, None]:
        messages, tools = _as_plain_chat(request.messages, request.tools), request.tools
        spent: list[Usage] = []
        for tries in range(1, TRIES + 1):
            reply = yield from self._ask(messages, tools, stop)
            spent += [reply.usage] if reply.usage else []
            text, calls, problem = read_reply(reply.text, tools)
            if first_name_only and calls and calls[0].name in tools:
                problem = None
            if problem is None:
                usage = Usage(sum(u.prompt_tokens for u in spent), sum(u.completion_tokens for u in spent))
                yield replace(reply, text=text, calls=tuple(calls), usage=usage if spent else None, state={})
                return
            if tries == TRIES:
                raise ModelError(t("endpoint.prompted.gave_up", tries=TRIES, problem=problem))
            yield Retried(t("endpoint.prompted.again", problem=problem))
            messages = [
                *messages,
                AssistantMessage(reply.text),
                UserMessage(_CORRECTION.format(problem=problem)),
            ]

    def _ask(self, messages: list[Message], tools: Toolset, stop: Stop) -> Generator[ModelEvent, None, Reply]:
        """Stream the answer up to whatever may be a call."""
        held, is_begun = "", False
        try:
            with closing(self._plain.reply(Request(messages, _NO_TOOLS), stop)) as events:
                for event in events:
                    if isinstance(event, Reply):
                        return event
                    if not isinstance(event, TextDelta) or not tools:
                        yield event
                        continue
                    opening = None if held else _MAY_OPEN_A_CALL.search(event.text)
                    shown = 0 if held else opening.start() if opening else len(event.text)
                    held += event.text[shown:]
                    if shown:
                        yield TextDelta(event.text[:shown])
                    if not is_begun and '"' in event.text and (name := _named_tool(held, tools)):
                        is_begun = True
                        yield CallBegun(name)
        except ModelError:
            if held and not _ATTEMPT.search(held):  # It was part of the answer, which the chat keeps.
                yield TextDelta(held)
            raise
        raise AssertionError("a reply ends in a Reply")


def read_reply(text: str, tools: Toolset) -> tuple[str, list[ToolCall], str | None]:
    """The words before any call, the calls, and what is wrong with them."""
    if not tools:
        return text, [], None
    calls: dict[str, ToolCall] = {}
    starts: list[int] = []
    for found, start in find_objects(text):
        name = found.get("tool", found.get("name"))
        if "tool" in found and str(name).lower() in ("none", "null", "") and str(name) not in tools:
            answer = next((v for k, v in found.items() if k != "tool" and isinstance(v, str)), text[:start])
            return answer.strip(), [], None if answer.strip() else t("endpoint.prompted.no_answer")
        written = [found[key] for key in _ARGUMENT_KEYS if key in found]
        if "tool" in found or (written and str(name) in tools):
            beside = {key: value for key, value in found.items() if key != "tool"}
            objects = argument_objects(written[0] if written else beside)
            made = [converted(ToolCall(str(name), each), tools) for each in objects or []]
            for call in made or [ToolCall(str(name), {}, unparsed=to_json(written[0]))]:
                calls.setdefault(call.signature, call)
            starts.append(start)
    if any(not value_at(text, attempt.start()) for attempt in _ATTEMPT.finditer(text)):
        return text, [], t("endpoint.prompted.bad_json")
    if not calls:
        return text, [], None
    problems = (refused.error for call in calls.values() if (refused := refusal(call, tools)))
    words = _CALL_WRAPPING.sub("", text[: starts[0]].rstrip().removesuffix("[").rstrip()).strip()
    return words, list(calls.values()), next(problems, None)


def _named_tool(text: str, tools: Toolset) -> str | None:
    attempt = _ATTEMPT.search(text)
    found = value_at(text, attempt.end()) if attempt else None
    return found[0] if found and isinstance(found[0], str) and found[0] in tools else None


def _as_plain_chat(messages: Sequence[Message], tools: Toolset) -> list[Message]:
    """Calls and results become ordinary turns. Roles alternate, as strict chat templates demand."""
    listed = (to_json(tool.definition | {"parameters": plain_schema(tool.parameters)}) for tool in tools)
    system = [each.text for each in messages if isinstance(each, SystemMessage)]
    system += [_INSTRUCTIONS.format(tools="\n".join(listed))] if tools else []
    plain: list[Message] = [SystemMessage("\n\n".join(system))] if system else []
    spoken = (message for message in messages if not isinstance(message, SystemMessage))
    for is_reply, run in groupby(spoken, lambda message: isinstance(message, AssistantMessage)):
        text = "\n".join(filter(None, map(_plain_text, run)))
        plain.append(AssistantMessage(text) if is_reply else UserMessage(text))
    return plain


def _plain_text(message: Message) -> str:
    if isinstance(message, ToolMessage):
        return _RESULT.format(name=message.call.name, content=message.text)
    calls = message.calls if isinstance(message, AssistantMessage) else ()
    written = [to_json({"tool": call.name, "arguments": call.arguments}) for call in calls]
    return "\n".join(filter(None, [message.text, *written]))
