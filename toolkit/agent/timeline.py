"""A turn's requests, calls and waits on one time axis."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from toolkit.agent.events import Decision, RoundBegun, ToolFinished, ToolStarted, Waiting
from toolkit.agent.turn import Round, Step, Turn
from toolkit.models.events import Reply, Timed

# A wait for a person is drawn no longer than this share of the work, which it would otherwise squash.
_MAX_WAIT_SHARE = 0.25


@dataclass
class Span:
    start: float
    end: float
    is_open: bool = True
    # Where it lies on the axis, from 0 to 1.
    left: float = 0.0
    right: float = 0.0

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass
class Row:
    """A request to the model, or one of the calls in its reply."""

    round: Round
    step: Step | None
    work: Span
    wait: Span | None = None


@dataclass
class Timeline:
    rows: list[Row] = field(default_factory=list)
    # Without times, as stored by version 1, the axis shows only the order.
    is_timed: bool = True

    @property
    def seconds(self) -> float:
        return max(row.work.end for row in self.rows) - self.rows[0].work.start if self.rows else 0.0

    @property
    def seconds_waited(self) -> float:
        waits = [row.wait for row in self.rows if row.wait]
        return sum(end - start for start, end in _gaps(self.rows) if _covers(waits, start))


def timeline(turn: Turn) -> Timeline:
    events = [event for event in list(turn.events) if isinstance(event, Timed)]
    stamps = [event.at for event in events if event.at is not None and math.isfinite(event.at)]
    is_timed = len(stamps) == len(events)
    # A clock may be set back, but no event is drawn before the one that it follows.
    times = list(accumulate(stamps if is_timed else map(float, range(len(events))), max))
    now = time.time() if is_timed and not turn.finished else max(times, default=0.0)
    if turn.finished and turn.finished.cause == "interrupted":
        # Its last events were added when the app was next opened.
        now = max(times[: -1 - sum(step.outcome in ("stopped", "unknown") for step in turn.steps)])
    rounds, line = iter(turn.rounds), Timeline(is_timed=is_timed)
    calls: dict[str, Row] = {}
    for event, at in zip(events, (min(each, now) for each in times), strict=True):
        match event:
            case RoundBegun():
                line.rows.append(Row(next(rounds), None, Span(at, now, not turn.finished)))
            case Reply():
                request = line.rows[-1]
                request.work = Span(request.work.start, at, False)
                calls = {step.call.id: Row(request.round, step, Span(at, at)) for step in request.round.steps}
                line.rows += calls.values()
            case Waiting():
                calls[event.call_id].wait = Span(at, now)
                calls[event.call_id].work = Span(now, now)
            case ToolStarted():
                calls[event.call_id].work = Span(at, now)
            case Decision() | ToolFinished():
                _close(calls[event.call_id], at)
    _place(line.rows)
    return line


def _close(row: Row, at: float) -> None:
    if row.wait and row.wait.is_open:
        row.wait = Span(row.wait.start, at, False)
        row.work = Span(at, at, False)
    else:
        row.work = Span(min(row.work.start, at), at, False)


def _spans(rows: Sequence[Row]) -> list[Span]:
    return [span for row in rows for span in (row.work, row.wait) if span]


def _moments(rows: Sequence[Row]) -> list[float]:
    return sorted({moment for span in _spans(rows) for moment in (span.start, span.end)})


def _covers(spans: Sequence[Span], moment: float) -> bool:
    return any(span.start <= moment < span.end for span in spans)


def _gaps(rows: Sequence[Row]) -> list[tuple[float, float]]:
    """The stretches in which neither the model nor a tool works."""
    work = [row.work for row in rows]
    return [(start, end) for start, end in pairwise(_moments(rows)) if not _covers(work, start)]


def _place(rows: Sequence[Row]) -> None:
    moments, gaps = _moments(rows), dict(_gaps(rows))
    worked = sum(end - start for start, end in pairwise(moments) if start not in gaps)
    places = dict.fromkeys(moments[:1], 0.0)
    for start, end in pairwise(moments):
        places[end] = places[start] + min(end - start, worked * _MAX_WAIT_SHARE if start in gaps else worked)
    length = max(places.values(), default=0.0) or 1.0
    for span in _spans(rows):
        span.left, span.right = places[span.start] / length, places[span.end] / length
