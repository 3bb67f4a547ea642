"""Stopping work from another thread."""

import contextvars
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Stopped(Exception):
    """The user asked for the work to stop."""


class Stop:
    """A switch that one thread throws and working threads obey."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._callbacks: list[Callable[[], object]] = []

    @property
    def requested(self) -> bool:
        return self._event.is_set()

    def request(self) -> None:
        self._event.set()
        for callback in list(self._callbacks):
            callback()

    def check(self) -> None:
        if self.requested:
            raise Stopped

    def sleep(self, seconds: float) -> None:
        if self._event.wait(seconds):
            raise Stopped

    @contextmanager
    def interrupting(self, callback: Callable[[], object]) -> Iterator[None]:
        """Within the block a stop calls `callback`, which should wake whatever blocks."""
        self._callbacks.append(callback)
        try:
            self.check()
            yield
        finally:
            self._callbacks.remove(callback)


def spawn(work: Callable[[], object]) -> threading.Thread:
    """Run in a thread that keeps the caller's language and never holds up the process's exit."""
    thread = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
    thread.start()
    return thread
