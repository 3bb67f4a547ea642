"""Routing many requests: at once, from the cache where possible, and executing nothing."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from toolkit.i18n import t
from toolkit.models.base import Model, ModelError, Request, Route
from toolkit.models.events import Notice, Progress
from toolkit.tools.stop import Stop, spawn
from toolkit.tools.tool import fingerprint, to_json
from toolkit.tools.words import estimate_tokens

# When this many requests in a row fail for one of these causes, the rest would too.
_HOPELESS_STREAK = 10
_LASTING_CAUSES = ("key", "address", "model", "no_tool_support", "quota")
_WAKE_SECONDS = 0.2

Answer = Route | ModelError


class RouteCache(Protocol):
    def get(self, key: str, since: float) -> Route | None: ...

    def put(self, key: str, route: Route) -> None: ...


@dataclass(frozen=True)
class Question:
    request: Request
    first_name_only: bool = True
    # Each repeat of a request has a reply of its own.
    repeat: int = 0

    def key(self, model_identity: str) -> str:
        asked = [list(self.request.messages), self.request.tools.version]
        return fingerprint([model_identity, *asked, self.first_name_only, self.repeat])


@dataclass(frozen=True)
class Cost:
    requests: int = 0
    tokens: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.requests + other.requests, self.tokens + other.tokens)

    def __mul__(self, times: int) -> "Cost":
        return Cost(self.requests * times, self.tokens * times)


@dataclass(frozen=True)
class Router:
    cache: RouteCache | None = None
    stop: Stop = field(default_factory=Stop)
    # Requests at once, if not the model's own number.
    concurrency: int | None = None
    # Replies saved before this time are asked for again.
    since: float = 0.0
    # Called with the model before any request that the cache cannot serve.
    prepare: Callable[[Model], object] = lambda model: None

    def route(self, model: Model, request: Request, *, first_name_only: bool = True) -> Route:
        """One request, through the cache. Raises `ModelError` or `Stopped`."""
        question = Question(request, first_name_only)
        return self._cached(question.key(model.identity)) or self._ask(model, question)

    def cost(self, model: Model, questions: Iterable[Question]) -> Cost:
        """What would really be sent. Replies are a few tokens each, and are not counted."""
        identity = model.identity
        requests = {question.key(identity): question.request for question in questions}
        unsent = [request for key, request in requests.items() if not self._cached(key)]
        toolsets = {request.tools.version: request.tools for request in unsent}
        tool_tokens = {version: sum(map(model.tool_tokens, tools)) for version, tools in toolsets.items()}
        tokens = sum(estimate_tokens(to_json(r.messages)) + tool_tokens[r.tools.version] for r in unsent)
        return Cost(len(unsent), tokens)

    def route_all(
        self, model: Model, questions: Sequence[Question], on_answer: Callable[[int, Answer], object]
    ) -> None:
        """Call `on_answer` once with each question's index, never from two threads at once."""
        identity = model.identity
        # Equal questions share a reply, as they would in the next run from the cache.
        indexes: dict[str, list[int]] = {}
        for index, question in enumerate(questions):
            indexes.setdefault(question.key(identity), []).append(index)
        unsent = []
        for key, group in indexes.items():
            if route := self._cached(key):
                for index in group:
                    on_answer(index, route)
            else:
                unsent.append(group)
        if not unsent:
            return
        lock, streak = threading.Lock(), _Streak()
        try:
            self.prepare(model)
        except ModelError as error:
            streak.hopeless = error

        def settle(position: int) -> None:
            answer: Answer
            try:
                answer = streak.hopeless or self._ask(model, questions[unsent[position][0]])
            except ModelError as error:
                answer = error
            with lock:
                streak.note(position, answer)
                for index in unsent[position]:
                    on_answer(index, answer)

        self.each(model, len(unsent), settle)

    def each(self, model: Model, count: int, work: Callable[[int], object]) -> None:
        """Do `work(0)` to `work(count - 1)`, as many at once as suits the model."""
        positions = iter(range(count))
        failures: list[Exception] = []

        def worker() -> None:
            try:
                while not failures and (position := next(positions, None)) is not None:
                    self.stop.check()
                    work(position)
            except Exception as error:
                failures.append(error)

        threads = [spawn(worker) for _ in range(min(count, self.concurrency or model.concurrency))]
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

    def _cached(self, key: str) -> Route | None:
        return self.cache.get(key, self.since) if self.cache else None

    def _ask(self, model: Model, question: Question) -> Route:
        route = model.route(question.request, self.stop, first_name_only=question.first_name_only)
        if self.cache:
            # The identity is read again: a first request may have downloaded the weights.
            self.cache.put(question.key(model.identity), route)
        return route


def preparation(model: Model, stop: Stop) -> Iterator[Progress | Notice]:
    """The download and load of an embedded model, which routing alone would not show."""
    if engine := getattr(model, "engine", None):
        yield from engine.wait(stop)


class _Streak:
    """Notices neighbouring requests all failing, whatever the order in which they end."""

    def __init__(self) -> None:
        self.hopeless: ModelError | None = None
        self._failed: set[int] = set()

    def note(self, position: int, answer: Answer) -> None:
        if self.hopeless or not isinstance(answer, ModelError) or answer.cause not in _LASTING_CAUSES:
            return
        self._failed.add(position)
        starts = range(position - _HOPELESS_STREAK + 1, position + 1)
        if any(self._failed.issuperset(range(start, start + _HOPELESS_STREAK)) for start in starts):
            self.hopeless = ModelError(t("lab.run.not_sent", error=answer), answer.cause)
