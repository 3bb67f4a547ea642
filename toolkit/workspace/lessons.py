"""A workspace's runs of the lessons' experiments, on the same loop and workers as its chats."""

from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING

from toolkit.agent.events import Event, Finished, ToolFinished
from toolkit.agent.turn import Turn
from toolkit.i18n import InputError, t
from toolkit.learn.experiment import Experiment
from toolkit.learn.lessons import experiments_of
from toolkit.learn.messages import RETURN, RUN
from toolkit.learn.runs import Run
from toolkit.learn.student import Student
from toolkit.learn.tools import MAX_INPUT_CHARS, Inputs
from toolkit.models.events import Reply
from toolkit.store.progress import ProgressStore
from toolkit.tools.builtin.clock import get_current_local_time
from toolkit.workspace.chat import Chat

if TYPE_CHECKING:
    from toolkit.workspace.workspace import Workspace


class SteppedChat(Chat):
    """It halts after the model's first request, and again after the results, until told to go on."""

    def reach(self, stage: int) -> None:
        with self._lock:
            turn = self.turns[-1]
            if self.is_open and not self.is_working and stage >= (RUN if turn.open_steps else RETURN):
                self._start(turn)

    def _keep(self, turn: Turn, events: Iterable[Event]) -> None:
        for event in events:
            self._save(turn, event)
            is_requested = isinstance(event, Reply) and bool(event.calls)
            is_run = isinstance(event, ToolFinished) and not turn.open_steps
            if (is_requested or is_run) and len(turn.rounds) == 1 and not turn.finished:
                return


class Lessons:
    def __init__(self, progress: ProgressStore) -> None:
        self.progress = progress
        # Each by its experiment's key. Runs from before the app started have no chat.
        self.runs = {key: Run.decoded(run) for key, run in progress.runs().items()}
        self.chats: dict[str, Chat] = {}

    def start(self, workspace: "Workspace", experiment: Experiment, inputs: Inputs) -> None:
        """Run an experiment in place of its last run. One runs at a time, as in a chat."""
        if any(len(text) > MAX_INPUT_CHARS for text in inputs.values()):
            raise InputError(t("learn.long_input", limit=MAX_INPUT_CHARS))
        models, timezone = workspace.models, workspace.toolbox.timezone
        is_student = experiment.player == "student"
        model = (
            Student(inputs["tool"], inputs["arguments"])
            if is_student
            else models.open(experiment.choice(models.choice))
        )
        setup, day = experiment.setup(model, inputs, timezone), _today(timezone)
        workspace.reroutes.give_way()
        for key, other in list(self.chats.items()):
            if other.is_working or key == experiment.key:
                other.stop()

        def save(turn: Turn, event: Event) -> None:
            workspace.log(turn, event)
            if isinstance(event, Finished):
                self._keep(experiment, Run(turn, day))

        chat = (SteppedChat if experiment.is_stepped else Chat)(experiment.key, [], lambda: setup, save)
        chat.ask(experiment.prompt(inputs))
        self.chats[experiment.key], self.runs[experiment.key] = chat, Run(chat.turns[0], day)

    def _keep(self, experiment: Experiment, run: Run) -> None:
        if not run.is_complete:
            return
        self.progress.save_run(experiment.key, experiment.encoded(run))
        if {each.key for each in experiments_of(experiment.lesson)} <= self.progress.runs().keys():
            self.progress.mark_done(experiment.lesson)


def _today(timezone: str | None) -> date:
    """The day that the lessons' clock would tell."""
    return date.fromisoformat(get_current_local_time(timezone)["date"])
