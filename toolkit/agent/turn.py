"""A turn's events, folded into rounds and steps as they arrive."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from toolkit.agent.events import (
    Asked,
    Decision,
    Event,
    Finished,
    Offered,
    RoundBegun,
    ToolFinished,
    ToolStarted,
    Waiting,
)
from toolkit.models.events import (
    CallBegun,
    Exchange,
    Notice,
    Progress,
    ReasoningDelta,
    Reply,
    Retried,
    Routed,
    TextDelta,
)
from toolkit.tools.tool import JsonObject, ToolCall, ToolResult


@dataclass
class Step:
    """One call, from request to result."""

    # With the user's arguments, if they edited them.
    call: ToolCall
    waiting: Waiting | None = None
    decision: Decision | None = None
    started: ToolStarted | None = None
    result: ToolResult | None = None
    # The names of the arguments that the user changed.
    edited: tuple[str, ...] = ()

    @property
    def state(self) -> Literal["requested", "waiting", "running", "done", "failed"]:
        if self.result:
            return "done" if self.result.success else "failed"
        if self.started:
            return "running"
        return "waiting" if self.waiting and not self.decision else "requested"

    @property
    def outcome(self) -> str:
        """The state, but `reused`, `denied`, `stopped` or `unknown` where that says more."""
        if self.result is None:
            return self.state
        cause = self.result.cause
        if self.result.reused:
            return "reused"
        if cause == "timeout" and self.started and not self.started.read_only:
            return "unknown"
        return cause if cause in ("denied", "stopped", "unknown") else self.state


@dataclass
class Round:
    """One request to the model, and the calls in its reply."""

    offered: Offered
    fit: RoundBegun
    text: str = ""
    reasoning: str = ""
    # Tools that the model has named in a reply that is still coming.
    begun: list[str] = field(default_factory=list)
    routed: Routed | None = None
    notices: list[str] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    reply: Reply | None = None
    steps: list[Step] = field(default_factory=list)

    def definition(self, name: str) -> JsonObject | None:
        """A tool, as the model saw it."""
        return next((each for each in self.offered.definitions if each["name"] == name), None)


class Turn:
    def __init__(self, events: Iterable[Event] = (), id: str | None = None) -> None:
        self.id = id or uuid.uuid4().hex
        self.events: list[Event] = []
        self.prompt = ""
        self.files: tuple[str, ...] = ()
        self.offered: Offered | None = None
        self.rounds: list[Round] = []
        self.progress: Progress | None = None
        self.finished: Finished | None = None
        for event in events:
            self.add(event)

    @property
    def status(self) -> Literal["running", "paused", "done", "failed", "stopped"]:
        if self.finished:
            return self.finished.status
        open_states = {step.state for step in self.open_steps}
        return "paused" if open_states == {"waiting"} else "running"

    @property
    def answer(self) -> str:
        """The text of the last reply; incomplete unless the status is `done`."""
        return self.rounds[-1].text if self.rounds else ""

    @property
    def error(self) -> str | None:
        return self.finished.error if self.finished else None

    @property
    def steps(self) -> list[Step]:
        return [step for round_ in self.rounds for step in round_.steps]

    @property
    def open_steps(self) -> list[Step]:
        return [step for step in self.steps if step.result is None]

    def step(self, call_id: str) -> Step:
        return next(step for step in reversed(self.steps) if step.call.id == call_id)

    def add(self, event: Event) -> None:
        if isinstance(event, Progress):
            self.progress = event
            return
        self.progress = None
        match event:
            case Asked():
                self.prompt, self.files = event.prompt, event.files
            case Offered():
                self.offered = event
                if self.rounds and not self.rounds[-1].reply:
                    self.rounds[-1].offered = event
            case RoundBegun():
                assert self.offered, "tools are offered before a round begins"
                self.rounds.append(Round(self.offered, event))
            case Waiting():
                self.step(event.call_id).waiting = event
            case Decision():
                step = self.step(event.call_id)
                step.decision = event
                if event.arguments is not None:
                    asked = step.call.arguments.items()
                    step.edited = tuple(pair[0] for pair in event.arguments.items() if pair not in asked)
                    step.call = replace(step.call, arguments=event.arguments, conversions=())
            case ToolStarted():
                self.step(event.call_id).started = event
            case ToolFinished():
                self.step(event.call_id).result = event.result
            case Finished():
                self.finished = event
            case _:
                _add_to_round(self.rounds[-1], event)
        self.events.append(event)


def _add_to_round(round_: Round, event: Event) -> None:
    match event:
        case TextDelta():
            round_.text += event.text
        case ReasoningDelta():
            round_.reasoning += event.text
        case CallBegun():
            round_.begun.append(event.name)
        case Retried():
            round_.text, round_.reasoning, round_.begun = "", "", []
            round_.notices.append(event.reason)
        case Notice():
            round_.notices.append(event.message)
        case Routed():
            round_.routed = round_.routed or event
        case Exchange():
            round_.exchanges.append(event)
        case Reply():
            round_.text, round_.reasoning, round_.begun = event.text, event.reasoning, []
            round_.steps = [Step(call) for call in event.calls]
            round_.reply = event
