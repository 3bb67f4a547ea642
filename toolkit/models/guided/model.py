"""A model under the `guided` protocol: choose the tools, write their arguments, or answer."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cache, lru_cache

from toolkit.i18n import t
from toolkit.models.base import Model, ModelError, Request, Route
from toolkit.models.embedded.engine import Engine
from toolkit.models.embedded.process import SLOTS, Process
from toolkit.models.events import CallBegun, ModelEvent, Progress, Reply, Retried, Routed, TextDelta
from toolkit.models.guided import arguments, topics
from toolkit.models.guided.answer import answer
from toolkit.models.guided.ballot import text_read
from toolkit.models.guided.client import GAP, Client, EngineDied
from toolkit.models.guided.conversation import PENDING, Conversation
from toolkit.models.guided.memory import Memory
from toolkit.models.guided.plan import next_step, plan
from toolkit.models.guided.routing import Router
from toolkit.models.guided.shelf import Shelf
from toolkit.models.guided.warm import Background, read_ahead
from toolkit.tools.stop import Stop
from toolkit.tools.tool import Tool, ToolCall, fingerprint
from toolkit.tools.toolset import Toolset
from toolkit.tools.words import estimate_tokens

# Part of the identity: raise it when a prompt or a rule changes, so that cached routes lapse.
_REVISION = 4


class GuidedModel(Model):
    protocol = "guided"
    window = 4096
    max_tools = 12
    max_tool_tokens = 700
    deterministic = True

    def __init__(self, engine: Engine, *, calibrate: bool = True) -> None:
        self.engine = engine
        self.calibrate = calibrate
        self.background = _background_of(engine)

    @property
    def name(self) -> str:  # type: ignore[override]
        """It changes if the hub refuses the preferred model."""
        return self.engine.status.model

    @property
    def identity(self) -> str:  # type: ignore[override]
        weights = self.engine.weights
        return fingerprint([self.protocol, _REVISION, self.name, weights and weights.version, self.calibrate])

    def tool_tokens(self, tool: Tool) -> int:
        """Only the chosen tool's parameters are ever read."""
        return estimate_tokens(text_read(tool))

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        return self._events(request, stop, with_answer=True, first_name_only=False)

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        *events, reply = self._events(request, stop, with_answer=False, first_name_only=first_name_only)
        assert isinstance(reply, Reply)
        return Route(reply.calls, next((e for e in events if isinstance(e, Routed)), None), reply.usage)

    def warm(self, request: Request) -> None:
        if self.engine.is_downloaded:
            messages = [*request.messages, {"role": "user", "content": GAP}]
            self.background.replace(self._read_ahead(request.tools, Conversation.of(messages)))

    def _read_ahead(self, tools: Toolset, conversation: Conversation) -> Iterator[None]:
        stop = Stop()
        for _ in self.engine.wait(stop):
            yield
        yield from read_ahead(self.client(stop), tools, conversation, self.calibrate)

    def client(self, stop: Stop) -> Client:
        """For requests of one's own to the ready engine."""
        process = self.engine.process
        return Client(process.address, self.engine.api_key, _memory_of(process), stop)

    def _events(
        self, request: Request, stop: Stop, *, with_answer: bool, first_name_only: bool
    ) -> Iterator[ModelEvent]:
        conversation = Conversation.of(request.messages)
        for is_last_try in (False, True):
            yield from self.engine.wait(stop)
            process = self.engine.process
            client = self.client(stop)
            try:
                with self.background.paused(stop):
                    reply = yield from self._calls(client, request.tools, conversation, first_name_only)
                    if with_answer and not reply.calls:
                        reply = yield from _answer(client, request.tools, conversation)
                break
            except EngineDied as error:
                if is_last_try:
                    raise
                yield Retried(str(error))
                process.end()
        yield from client.take_exchanges()
        yield replace(reply, usage=client.usage)

    def _calls(
        self, client: Client, tools: Toolset, conversation: Conversation, first_name_only: bool
    ) -> Generator[ModelEvent, None, Reply]:
        question = conversation.current
        if question.rounds and not all(outcome.success for outcome in question.rounds[-1]):
            return (yield from _correction(client, tools, conversation))
        pending = {name: asked for name, asked in question.pending.items() if name in tools}
        if not tools or (question.rounds and not pending):
            return Reply()
        if not all(topics.is_known(client, tool) for tool in tools):
            yield Progress(t("embedded.reading"))
        router = Router(client, tools, calibrate=self.calibrate)
        if question.rounds:
            step = next_step(router, pending)
        else:
            step = plan(router, tools, conversation, first_name_only=first_name_only)
        yield from client.take_exchanges()
        yield step.scores
        if first_name_only:
            return Reply(calls=tuple(ToolCall(name, {}) for name in step.now))
        calls: list[ToolCall] = []
        for name, asked in step.now.items():
            yield CallBegun(name)
            calls += [ToolCall(name, one) for one in arguments.fill(client, tools[name], conversation, asked)]
        return Reply(calls=tuple(calls), state={PENDING: step.later} if step.later else {})


def _correction(
    client: Client, tools: Toolset, conversation: Conversation
) -> Generator[ModelEvent, None, Reply]:
    """One more try, with the error in view, at a turn's only failed call."""
    question = conversation.current
    failure, *others = [outcome for outcome in question.outcomes if not outcome.success]
    tool = tools.get(failure.name)
    if others or tool is None or not arguments.can_be_corrected(failure, tool, question):
        return Reply()
    tried = [outcome.arguments for outcome in question.outcomes if outcome.name == tool.name]
    fresh = [one for one in arguments.fill(client, tool, conversation, question.text) if one not in tried]
    if not fresh:
        return Reply()
    yield CallBegun(tool.name)
    return Reply(calls=(ToolCall(tool.name, fresh[0]),), state={PENDING: question.pending})


def _answer(client: Client, tools: Toolset, conversation: Conversation) -> Generator[ModelEvent, None, Reply]:
    text = ""
    for event in answer(client, conversation, tools):
        text += event.text if isinstance(event, TextDelta) else ""
        yield event
    if not text.strip():
        raise ModelError(t("embedded.empty"), "empty")
    return Reply(text.strip())


@cache
def _background_of(engine: Engine) -> Background:
    return Background()


@lru_cache(maxsize=8)
def _memory_of(process: Process) -> Memory:
    return Memory(SLOTS, Shelf(process.prompt_folder, process.weights_version))
