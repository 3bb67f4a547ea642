"""A model under the `guided` protocol: at each step it chooses a tool, the answer or a question."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain
from typing import Literal

from toolkit.common.stop import Stop
from toolkit.common.words import estimate_tokens
from toolkit.i18n import t
from toolkit.models.base import Model, Request, Route
from toolkit.models.embedded.engine import Engine
from toolkit.models.embedded.families import family_of
from toolkit.models.embedded.process import SLOTS, Process
from toolkit.models.events import CallBegun, ModelEvent, Notice, Progress, Reply, Retried, Routed, TextDelta
from toolkit.models.guided import answer
from toolkit.models.guided.calls import Decider
from toolkit.models.guided.choice import calibrated, chosen_tool, looked_at_again, score
from toolkit.models.guided.client import GAP, Client, EngineDied
from toolkit.models.guided.conversation import PLAN_KEY, Conversation
from toolkit.models.guided.log import NEXT, PLAN, Log, entry
from toolkit.models.guided.memory import LOG_SLOT, Memory
from toolkit.models.guided.prompt_cache import PromptCache
from toolkit.models.guided.warm import Background, read_ahead
from toolkit.models.messages import UserMessage
from toolkit.tools.tool import Tool, ToolCall, fingerprint
from toolkit.tools.toolset import Toolset

# Part of the identity: raise it when a prompt or a rule changes, so that cached routes lapse.
_REVISION = 7
# How much of a reply is wanted.
_Extent = Literal["name", "calls", "answer"]


class GuidedModel(Model):
    protocol = "guided"
    window = 6144
    max_tools = 48
    max_tool_tokens = 2400
    shortlist_length = 10
    deterministic = True

    def __init__(self, engine: Engine, *, calibrate: bool = True) -> None:
        self.engine = engine
        self.calibrate = calibrate
        self.background = _background_of(engine)
        self.name = engine.status.model

    @property
    def identity(self) -> str:  # type: ignore[override]
        weights = self.engine.weights
        return fingerprint([self.protocol, _REVISION, self.name, weights and weights.version, self.calibrate])

    def tool_tokens(self, tool: Tool) -> int:
        """Only the chosen tool's parameters are ever read."""
        return estimate_tokens(entry(tool, tool.name))

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        return self._events(request, stop, "answer")

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        *events, reply = self._events(request, stop, "name" if first_name_only else "calls")
        assert isinstance(reply, Reply)
        return Route(reply.calls, next((e for e in events if isinstance(e, Routed)), None), reply.usage)

    def prepare(self, stop: Stop) -> Iterator[Progress | Notice]:
        return self.engine.wait(stop)

    def warm(self, request: Request) -> None:
        if self.engine.is_downloaded:
            messages = [*request.messages, UserMessage(GAP)]
            self.background.replace(self._read_ahead(request.tools, Conversation.of(messages)))

    def _read_ahead(self, tools: Toolset, conversation: Conversation) -> Iterator[None]:
        stop = Stop()
        for _ in self.engine.wait(stop):
            yield
        yield from read_ahead(self.client(stop), tools, conversation)

    def client(self, stop: Stop) -> Client:
        """For requests of one's own to the ready engine."""
        process = self.engine.process
        return Client(process.address, self.engine.api_key, _memory_of(process), stop)

    def _events(self, request: Request, stop: Stop, up_to: _Extent) -> Iterator[ModelEvent]:
        conversation = Conversation.of(request.messages)
        for is_last_try in (False, True):
            yield from self.engine.wait(stop)
            process = self.engine.process
            client = self.client(stop)
            try:
                with self.background.paused(stop):
                    reply = yield from self._round(client, request.tools, conversation, up_to)
                break
            except EngineDied as error:
                if is_last_try:
                    raise
                yield Retried(str(error))
                process.end()
        yield from client.take_exchanges()
        yield replace(reply, usage=client.usage)

    def _round(
        self, client: Client, tools: Toolset, conversation: Conversation, up_to: _Extent
    ) -> Generator[ModelEvent, None, Reply]:
        if not tools:
            return (yield from _spoken(answer.chat(client, conversation))) if up_to == "answer" else Reply()
        log, turn = Log(client, tools, conversation), conversation.current
        if client.memory.already_read(LOG_SLOT, log.lead) < len(log.lead):
            yield Progress(t("embedded.reading"))
        client.begin(LOG_SLOT, log.lead)
        family, cue = family_of(self.name), NEXT if turn.rounds else PLAN
        scores = score(client, log, cue, turn.denied, unlisted_is_none=family.unlisted_is_none)
        if self.calibrate:
            scores = calibrated(scores, turn, family)
            if not turn.rounds:
                scores = looked_at_again(client, log, tools, conversation, scores, family)
        if up_to == "name":
            yield scores
            return Reply(calls=(ToolCall(name, {}),) if (name := chosen_tool(scores)) else ())
        decider = Decider(client, log, tools, conversation, scores)
        decider.decide()
        yield from client.take_exchanges()
        yield decider.scores
        yield from (CallBegun(call.name) for call in decider.calls)
        if decider.calls or up_to == "calls":
            return Reply(calls=tuple(decider.calls), state={PLAN_KEY: [decider.plan, decider.goal]})
        if receipt := answer.receipt(client, tools, turn):
            return (yield from _spoken(iter([receipt])))
        if turn.rounds or decider.asks:
            pieces = answer.from_log(client, log, conversation, asks=decider.asks)
            return (yield from _spoken(chain(pieces, answer.not_run(decider.withheld, turn))))
        return (yield from _spoken(answer.chat(client, conversation)))


def _spoken(pieces: Iterator[str]) -> Generator[ModelEvent, None, Reply]:
    text = ""
    for piece in pieces:
        text += piece
        yield TextDelta(piece)
    return Reply(text.strip())


@cache
def _background_of(engine: Engine) -> Background:
    return Background()


@lru_cache(maxsize=8)
def _memory_of(process: Process) -> Memory:
    return Memory(SLOTS, PromptCache(process.prompt_folder, process.weights_version))
