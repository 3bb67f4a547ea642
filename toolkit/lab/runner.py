"""Asking a model many times: at once, and from the cache where possible."""

import itertools
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol

from toolkit.agent.setup import Setup
from toolkit.common.stop import Stop, spawn
from toolkit.i18n import t
from toolkit.lab.cases import prompt_digest
from toolkit.lab.results import Metrics
from toolkit.models.base import Model, ModelError, Request
from toolkit.models.events import Notice, Progress, Reply, Routed
from toolkit.models.messages import UserMessage, openai_message, tokens_of
from toolkit.tools.tool import Tool, fingerprint

# When this many requests in a row fail for one of these causes, the rest would too.
_HOPELESS_STREAK = 10
_LASTING_CAUSES = ("key", "address", "model", "no_tool_support", "quota")
_WAKE_SECONDS = 0.2


class Detail(IntEnum):
    """How much of a reply is needed, or is known. Each holds those before it."""

    FIRST_NAME = 1
    CALLS = 2
    TEXT = 3


@dataclass(frozen=True)
class Sample:
    """One reply to one request."""

    reply: Reply
    scores: Routed | None
    detail: Detail
    seconds: float
    received: float = field(default_factory=time.time)


class SampleCache(Protocol):
    def get(self, key: str) -> Sample | None: ...

    def put(self, key: str, sample: Sample) -> None: ...


@dataclass(frozen=True)
class Estimate:
    """What some work would send."""

    requests: int = 0
    tokens: int = 0

    @classmethod
    def of(cls, request: Request, model: Model) -> "Estimate":
        return cls(1, tokens_of(request.messages) + sum(map(model.tool_tokens, request.tools)))

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.requests + other.requests, self.tokens + other.tokens)

    def __mul__(self, times: int) -> "Estimate":
        return Estimate(self.requests * times, self.tokens * times)


@dataclass(frozen=True)
class Runner:
    cache: SampleCache | None = None
    stop: Stop = field(default_factory=Stop)
    # Requests at once, if not the model's own number.
    concurrency: int | None = None
    # Replies received before this time are asked for again.
    since: float = 0.0
    # Hears of a model's download and load. None marks their end.
    on_preparing: Callable[[Progress | Notice | None], object] = lambda event: None

    def prepare(self, needed: Model | Setup) -> None:
        for event in needed.prepare(self.stop):
            self.on_preparing(event)
        self.on_preparing(None)

    def each(self, at_once: int, count: int, work: Callable[[int], object]) -> None:
        """Do `work(0)` to `work(count - 1)`, in several threads."""
        positions = iter(range(count))
        failures: list[Exception] = []

        def worker() -> None:
            try:
                while not failures and (position := next(positions, None)) is not None:
                    self.stop.check()
                    work(position)
            except Exception as error:
                failures.append(error)

        threads = [spawn(worker) for _ in range(min(count, at_once))]
        try:
            for thread in threads:
                # On Windows, Ctrl+C does not end a wait that has no timeout.
                while thread.is_alive():
                    thread.join(_WAKE_SECONDS)
        except KeyboardInterrupt:
            self.stop.request()
            raise
        if failures:
            raise failures[0]


class Sampler:
    """The requests of one piece of work to one model. Several threads may use it at once."""

    def __init__(self, runner: Runner, model: Model) -> None:
        self.runner, self.model = runner, model
        self.slots = runner.concurrency or model.concurrency
        self._in_flight = threading.Semaphore(self.slots)
        self._next_in_line = threading.Lock()
        self._started = time.time()
        self._lock = threading.Lock()
        self._asking: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._sent = itertools.count()
        self._tool_tokens: dict[str, tuple[Tool, int]] = {}
        self._failed: set[int] = set()
        self._hopeless: ModelError | None = None

    def sample(self, request: Request, detail: Detail, repeat: int = 0) -> Sample:
        """Each repeat of a request has a reply of its own. Raises `ModelError` or `Stopped`."""
        identity, key = self.model.identity, self._key(request, detail, repeat)
        # Equal requests wait for one reply, as they would share it in the next run.
        with self._asking[key]:
            if sample := self._stored(key, detail):
                return sample
            with self._slot():
                self.runner.stop.check()
                sample = self.ask(request, detail)
            if self.model.identity != identity:  # A first request may have downloaded the weights.
                key = self._key(request, detail, repeat)
            if self.runner.cache:
                self.runner.cache.put(key, sample)
            return sample

    def metrics(self, sample: Sample) -> Metrics:
        is_cached = sample.received < self._started
        oldest = sample.received if is_cached else None
        return Metrics(rounds=1, seconds=sample.seconds, cached=int(is_cached), oldest=oldest)

    def tool_tokens(self, tool: Tool) -> int:
        """Every case asks this of every tool."""
        known = self._tool_tokens.get(tool.name)
        if known is None or known[0] is not tool:
            known = self._tool_tokens[tool.name] = tool, self.model.tool_tokens(tool)
        return known[1]

    @contextmanager
    def _slot(self) -> Iterator[None]:
        """No task takes back the slot that it has just freed, or another would be left to end alone."""
        with self._next_in_line:
            self._in_flight.acquire()
        try:
            yield
        finally:
            self._in_flight.release()

    def _key(self, request: Request, detail: Detail, repeat: int) -> str:
        # A guided model may look something up before the call that it chose, so its name is asked apart.
        is_apart = detail is Detail.FIRST_NAME and self.model.protocol == "guided"
        prompt = next(each.text for each in reversed(request.messages) if isinstance(each, UserMessage))
        messages = [openai_message(message) for message in request.messages]
        whole = [self.model.identity, messages, request.tools.version, repeat, is_apart]
        return prompt_digest(prompt) + fingerprint(whole)

    def _stored(self, key: str, detail: Detail) -> Sample | None:
        sample = self.runner.cache.get(key) if self.runner.cache else None
        return sample if sample and sample.detail >= detail and sample.received >= self.runner.since else None

    def ask(self, request: Request, detail: Detail) -> Sample:
        with self._lock:
            number = next(self._sent)
            if number == 0:
                try:
                    self.runner.prepare(self.model)
                except ModelError as error:
                    self._hopeless = error
        if self._hopeless:
            raise ModelError(str(self._hopeless), self._hopeless.cause)
        try:
            return _sample(self.model, request, detail, self.runner.stop)
        except ModelError as error:
            self._note_failure(number, error)
            raise

    def _note_failure(self, number: int, error: ModelError) -> None:
        """Notice neighbouring requests all failing, whatever the order in which they end."""
        if error.cause in _LASTING_CAUSES:
            self._failed.add(number)
            starts = range(number - _HOPELESS_STREAK + 1, number + 1)
            if any(self._failed.issuperset(range(start, start + _HOPELESS_STREAK)) for start in starts):
                self._hopeless = ModelError(t("lab.run.not_sent", error=error), error.cause)


def _sample(model: Model, request: Request, detail: Detail, stop: Stop) -> Sample:
    started = time.perf_counter()
    if detail is Detail.FIRST_NAME:
        route = model.route(request, stop, first_name_only=True)
        reply, scores = Reply(calls=route.calls, usage=route.usage), route.scores
        known = Detail.FIRST_NAME if route.calls else Detail.CALLS
    else:
        *events, last = model.reply(request, stop)
        assert isinstance(last, Reply)
        reply, scores = last, next((event for event in events if isinstance(event, Routed)), None)
        known = Detail.TEXT
    return Sample(reply, scores, known, time.perf_counter() - started)
