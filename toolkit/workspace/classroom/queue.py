"""Sharing one model fairly."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.base import Model, ModelError, Request, Route
from toolkit.models.events import ModelEvent, Progress
from toolkit.models.wrapper import WrapperModel
from toolkit.workspace.classroom.allowance import Allowance

_STOP_CHECK_SECONDS = 0.2


@dataclass(eq=False)
class Ticket:
    who: str
    called: threading.Event = field(default_factory=threading.Event)


class FairQueue:
    """A free slot goes to whoever holds fewest, then was served longest ago, however much they ask for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots = 1
        self._waiting: list[Ticket] = []
        self._holding: Counter[str] = Counter()
        self._last_served: dict[str, int] = {}
        self._clock = itertools.count(1)

    @property
    def length(self) -> int:
        return len(self._waiting)

    def join(self, who: str, slots: int) -> Ticket:
        ticket = Ticket(who)
        with self._lock:
            self._slots = slots
            self._waiting.append(ticket)
            self._call_next()
        return ticket

    def place(self, ticket: Ticket) -> int:
        """1 for the next to be served. Each person counts once."""
        with self._lock:
            people = list(dict.fromkeys(each.who for each in sorted(self._waiting, key=self._priority)))
        return people.index(ticket.who) + 1 if ticket.who in people else 1

    def leave(self, ticket: Ticket) -> None:
        with self._lock:
            if ticket.called.is_set():
                self._holding[ticket.who] -= 1
            else:
                self._waiting.remove(ticket)
            self._call_next()

    def _priority(self, ticket: Ticket) -> tuple[int, int]:
        return self._holding[ticket.who], self._last_served.get(ticket.who, 0)

    def _call_next(self) -> None:
        while self._waiting and self._holding.total() < self._slots:
            ticket = min(self._waiting, key=self._priority)
            self._waiting.remove(ticket)
            self._holding[ticket.who] += 1
            self._last_served[ticket.who] = next(self._clock)
            ticket.called.set()


class QueuedModel(WrapperModel):
    """One person's way to a shared model. A request that gets its reply counts against any allowance."""

    # Requests are rationed, so nothing is sent without a click.
    paid = True

    def __init__(self, model: Model, queue: FairQueue, who: str, allowance: Allowance | None) -> None:
        super().__init__(model)
        self._queue, self._who, self._allowance = queue, who, allowance

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        ticket = self._queue.join(self._who, self.concurrency)
        try:
            yield from self._wait(ticket, stop)
            with self._charged():
                yield from super().reply(request, stop)
        finally:
            self._queue.leave(ticket)

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        ticket = self._queue.join(self._who, self.concurrency)
        try:
            list(self._wait(ticket, stop))
            with self._charged():
                return super().route(request, stop, first_name_only=first_name_only)
        finally:
            self._queue.leave(ticket)

    def warm(self, request: Request) -> None:
        """Reading ahead would jump the queue."""

    def _wait(self, ticket: Ticket, stop: Stop) -> Iterator[Progress]:
        has_waited = not ticket.called.is_set()
        while not ticket.called.is_set():
            stop.check()
            yield Progress(t("classroom.place", place=self._queue.place(ticket)))
            ticket.called.wait(_STOP_CHECK_SECONDS)
        if has_waited:
            yield Progress(t("chat.thinking"))

    @contextmanager
    def _charged(self) -> Iterator[None]:
        if self._allowance:
            self._allowance.spend()
        try:
            yield
        except ModelError:
            if self._allowance:
                self._allowance.refund()
            raise
