"""A live chat. A worker thread carries its turn on; pages only read it, so a rerun loses nothing."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from toolkit.agent.agent import checked_prompt
from toolkit.agent.events import Asked, Decision, Event, Finished
from toolkit.agent.loop import advance, end, record
from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.common.masking import masked_error
from toolkit.common.stop import Stop
from toolkit.common.worker import Worker
from toolkit.i18n import InputError, t

_STOP_WAIT_SECONDS = 0.5


class Chat:
    """
    Args:
        setup: Asked each time that a turn starts or resumes, so that it gets the latest edits.
        save: Takes each event before anything follows from it.
        context: Turns of another chat that come before this one's, as in a replay.
    """

    def __init__(
        self,
        id: str,
        turns: list[Turn],
        setup: Callable[[], Setup],
        save: Callable[[Turn, Event], None],
        context: Sequence[Turn] = (),
    ) -> None:
        self.id = id
        self.turns = turns
        self.context = context
        self._setup = setup
        self._save = save
        self._lock = threading.RLock()
        self._worker = Worker()
        # The last turn's calls that have been answered, also where the worker has not come to it yet.
        self._decided: set[str] = set()
        for turn in turns:
            if turn.status == "running":
                self._end(turn, Finished("stopped", t("agent.interrupted"), "interrupted"))

    @property
    def is_working(self) -> bool:
        return self._worker.is_working

    @property
    def is_open(self) -> bool:
        """The last turn is running, or waits for the user."""
        return bool(self.turns) and self.turns[-1].finished is None

    @property
    def progress(self) -> tuple[object, ...]:
        """Changes whenever a page must draw more than the running turn again."""
        return (len(self.turns), self.is_open, self.is_working, self.waiting_ids)

    def ask(self, prompt: str, files: Sequence[str] = ()) -> None:
        """Start a turn. One that is still open is stopped first."""
        asked = Asked(checked_prompt(prompt), tuple(files))
        self.stop()
        with self._lock:
            if self.is_working:
                raise InputError(t("chat.still_working"))
            turn = Turn([asked])
            self._save(turn, asked)
            self.turns.append(turn)
            self._decided = set()
            self._start(turn)

    def decide(self, decision: Decision) -> None:
        """Answer a waiting call. A second answer, as from another tab, is ignored."""
        with self._lock:
            if self.is_open and decision.call_id in self.waiting_ids:
                self._decided.add(decision.call_id)
                self._start(self.turns[-1], decision)

    @property
    def waiting_ids(self) -> set[str]:
        steps = self.turns[-1].steps if self.turns else []
        return {step.call.id for step in steps if step.state == "waiting"} - self._decided

    def stop(self) -> None:
        with self._lock:
            self._worker.stop()
            if self.is_open:
                # A turn that waits for the user has no work that the stop could end.
                turn = self.turns[-1]
                self._worker.start(lambda _: self._end(turn, Finished("stopped", t("agent.stopped"), "user")))
        self._worker.wait(_STOP_WAIT_SECONDS)

    def _start(self, turn: Turn, *decisions: Decision) -> None:
        self._worker.start(partial(self._carry_on, turn, decisions))

    def _carry_on(self, turn: Turn, decisions: Sequence[Decision], stop: Stop) -> None:
        if turn.finished:
            return
        try:
            self._keep(turn, record(turn, iter(decisions)))
            self._keep(turn, advance(turn, [*self.context, *self.turns[:-1]], self._setup(), stop))
        except (InputError, OSError) as error:
            self._end(turn, Finished("failed", str(error)))
        except Exception as error:
            logging.getLogger(__name__).exception("A turn failed")
            cause = masked_error(f"{type(error).__name__}: {error}")
            self._end(turn, Finished("failed", t("agent.crashed", error=cause)))

    def _keep(self, turn: Turn, events: Iterable[Event]) -> None:
        for event in events:
            self._save(turn, event)

    def _end(self, turn: Turn, finished: Finished) -> None:
        events = [] if turn.finished else list(end(turn, finished))
        # The turn must end on screen even when it failed because nothing can be saved.
        with suppress(OSError):
            self._keep(turn, events)
