"""Reading ahead: the start of each prompt that the next question may need, while nobody is waiting."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from toolkit.models.guided import answer, arguments, judging, labels
from toolkit.models.guided.client import GAP, Client
from toolkit.models.guided.conversation import Conversation
from toolkit.models.guided.log import Log
from toolkit.models.guided.memory import CHAT_SLOT, CONSENT_SLOT, LABEL_SLOT, LOG_SLOT, tool_slot
from toolkit.tools.stop import Stop, spawn
from toolkit.tools.toolset import Toolset

# About half a second on two cores, which is the longest that a question waits for reading ahead.
_PIECE_BYTES = 80
# The rounds of a turn and the cases of a suite follow each other within this time.
_QUIET_SECONDS = 0.3


def read_ahead(client: Client, tools: Toolset, conversation: Conversation) -> Iterator[None]:
    """The work in short pieces, most useful first. The conversation's question is `GAP`."""
    yield from _keep(client, LABEL_SLOT, labels.lead(client))
    for _ in labels.drafted(client, tools):
        yield
    log = Log(client, tools, conversation)
    yield from _keep(client, LOG_SLOT, log.lead)
    yield from _read(client, LOG_SLOT, log.text)
    yield from _keep(client, CHAT_SLOT, answer.chat_lead(client, conversation))
    yield from _read(client, CHAT_SLOT, answer.chat_prompt(client, conversation))
    for tool in [tool for tool in tools if tool.properties][: client.memory.tool_slots]:
        yield from _keep(client, tool_slot(tool.name), arguments.lead(client, tool))
    yield from _keep(client, CONSENT_SLOT, judging.lead(client))


def _keep(client: Client, slot: str, lead: str) -> Iterator[None]:
    client.recall(slot, lead)
    yield from _read(client, slot, lead)
    client.keep(slot, lead)
    yield


def _read(client: Client, slot: str, prompt: str) -> Iterator[None]:
    known = prompt.partition(GAP)[0]
    # Asked afresh each time, since a question in between may have read it all.
    while (done := client.memory.already_read(slot, known)) < len(known):
        piece = known[done:].encode()[:_PIECE_BYTES].decode(errors="ignore")
        client.read(slot, known[:done] + piece)
        yield


class Background:
    """Runs the latest job, a piece at a time, whenever no reply is under way."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._job: Iterator[None] | None = None
        self._running = False
        self._is_in_piece = False
        self._replies = 0
        self._quiet_from = 0.0

    def replace(self, job: Iterator[None]) -> None:
        with self._changed:
            self._job = job
            if not self._running:
                self._running = True
                spawn(self._work)

    def wait(self) -> None:
        """Until there is nothing left to read."""
        with self._changed:
            self._changed.wait_for(lambda: not self._running)

    @contextmanager
    def paused(self, stop: Stop) -> Iterator[None]:
        self._count_reply(1)
        try:
            # Taking turns with a piece that has other tools would read both prompts again for each pass.
            while self._is_in_piece:
                stop.sleep(0.005)
            yield
        finally:
            self._count_reply(-1)

    def _count_reply(self, change: int) -> None:
        with self._changed:
            self._replies += change
            self._quiet_from = time.monotonic() + _QUIET_SECONDS
            self._changed.notify_all()

    def _work(self) -> None:
        while job := self._next_job():
            try:
                next(job)
            except Exception:  # Done, or failed: the question will meet the same fault and report it.
                with self._changed:
                    self._job = None if self._job is job else self._job

    def _next_job(self) -> Iterator[None] | None:
        with self._changed:
            self._is_in_piece = False
            while self._job and (self._replies or time.monotonic() < self._quiet_from):
                self._changed.wait(None if self._replies else _QUIET_SECONDS)
            self._running = self._is_in_piece = self._job is not None
            self._changed.notify_all()
            return self._job
