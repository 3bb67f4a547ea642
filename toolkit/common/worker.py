"""The life cycle of all work that goes on behind a page: a turn, a suite, a check, reading ahead."""

import threading
from collections import deque
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Literal

from toolkit.common.stop import Stop, Stopped, spawn

State = Literal["idle", "working", "done", "stopped", "failed"]


class Worker:
    """Does what it is given, in order, in one background thread. Any thread may watch, stop or await it."""

    def __init__(self) -> None:
        # Once all the work has ended, these say how the last of it did.
        self.state: State = "idle"
        self.error = ""
        self._changed = threading.Condition()
        self._queue: deque[Callable[[], object]] = deque()
        self._stop = Stop()

    @property
    def is_working(self) -> bool:
        return self.state == "working"

    @property
    def is_stopping(self) -> bool:
        return self.is_working and self._stop.requested

    def start(self, work: Callable[[Stop], object]) -> None:
        """Call `work` in the caller's language, as soon as any earlier work has ended."""
        with self._changed:
            if self._stop.requested:
                self._stop = Stop()
            self._queue.append(partial(copy_context().run, work, self._stop))
            if not self.is_working:
                self.state = "working"
                spawn(self._work_through_queue)

    def stop(self) -> None:
        """Ask all the work that was started so far to stop. Later work is not affected."""
        self._stop.request()

    def wait(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.is_working, seconds)

    def _work_through_queue(self) -> None:
        while True:
            state, error = _outcome(self._queue.popleft())
            with self._changed:
                if not self._queue:
                    self.error, self.state = error, state
                    self._changed.notify_all()
                    return


def _outcome(work: Callable[[], object]) -> tuple[State, str]:
    try:
        work()
    except Stopped:
        return "stopped", ""
    except Exception as error:  # Whatever it was, no page may wait for ever.
        return "failed", str(error) or repr(error)
    return "done", ""
