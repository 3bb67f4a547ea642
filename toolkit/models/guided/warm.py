"""Reading ahead: the start of each prompt that the next question may need, while nobody is waiting."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from toolkit.common.stop import Stop
from toolkit.common.worker import Worker
from toolkit.models.guided import answer, arguments, judging, labels
from toolkit.models.guided.client import GAP, Client
from toolkit.models.guided.conversation import Conversation
from toolkit.models.guided.log import Log
from toolkit.models.guided.memory import CHAT_SLOT, FIT_SLOT, LABEL_SLOT, LOG_SLOT, tool_slot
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
    yield from _keep(client, FIT_SLOT, judging.lead(client))
    for tool in [tool for tool in tools if tool.properties][: client.memory.tool_slots]:
        yield from _keep(client, tool_slot(tool.name), arguments.lead(client, tool))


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
        self._worker = Worker()
        self._lock = threading.Lock()
        self._is_in_piece = False
        self._replies = 0
        self._quiet_from = 0.0

    def replace(self, job: Iterator[None]) -> None:
        """A job that fails is dropped: the question will meet the same fault and report it."""
        with self._lock:
            self._worker.stop()
            self._worker.start(partial(self._work, job))

    def wait(self) -> None:
        """Until there is nothing left to read."""
        self._worker.wait()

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
        with self._lock:
            self._replies += change
            self._quiet_from = time.monotonic() + _QUIET_SECONDS

    def _work(self, job: Iterator[None], stop: Stop) -> None:
        try:
            self._wait_for_quiet(stop)
            for _ in job:
                self._wait_for_quiet(stop)
        finally:
            self._is_in_piece = False

    def _wait_for_quiet(self, stop: Stop) -> None:
        while True:
            stop.check()
            with self._lock:
                self._is_in_piece = not self._replies and time.monotonic() >= self._quiet_from
                if self._is_in_piece:
                    return
            stop.sleep(_QUIET_SECONDS / 3)
