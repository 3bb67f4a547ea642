"""A workspace's trials of the lessons' experiments, on the same loop and workers as its chats."""

from collections.abc import Callable, Iterable
from datetime import date

from toolkit.agent.events import Event, Finished, ToolFinished
from toolkit.agent.turn import Turn
from toolkit.i18n import InputError, t
from toolkit.learn.experiment import Experiment
from toolkit.learn.lessons import experiments_of
from toolkit.learn.messages import RETURN, RUN
from toolkit.learn.student import ManualModel
from toolkit.learn.tools import MAX_INPUT_CHARS, Inputs
from toolkit.learn.trials import Trial
from toolkit.models.events import Reply
from toolkit.store.progress import ProgressStore
from toolkit.tools.builtin.clock import get_current_local_time
from toolkit.workspace.chat import Chat
from toolkit.workspace.models import Models
from toolkit.workspace.reroute import RerouteCheck
from toolkit.workspace.toolbox import Toolbox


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
    def __init__(
        self,
        progress: ProgressStore,
        models: Models,
        toolbox: Toolbox,
        reroutes: RerouteCheck,
        log: Callable[[Turn, Event], None],
    ) -> None:
        self.progress = progress
        self._models, self._toolbox, self._reroutes, self._log = models, toolbox, reroutes, log
        # Each by its experiment's key. Trials from before the app started have no chat.
        self.trials = {key: Trial.decoded(saved) for key, saved in progress.runs().items()}
        self.chats: dict[str, Chat] = {}

    def retired(self, lesson: str) -> list[Trial]:
        """Saved trials of experiments that the lesson no longer has."""
        current = {experiment.key for experiment in experiments_of(lesson)}
        return [
            trial for key, trial in self.trials.items() if key.startswith(f"{lesson}.") and key not in current
        ]

    def start(self, experiment: Experiment, inputs: Inputs) -> None:
        """Start a trial in place of the experiment's last. One runs at a time, as in a chat."""
        if any(len(text) > MAX_INPUT_CHARS for text in inputs.values()):
            raise InputError(t("learn.long_input", limit=MAX_INPUT_CHARS))
        model = (
            ManualModel(inputs["tool"], inputs["arguments"])
            if experiment.player == "student"
            else self._models.open(experiment.choice(self._models.choice))
        )
        timezone = self._toolbox.timezone
        setup, day = experiment.setup(model, inputs, timezone), _today(timezone)
        self._reroutes.give_way()
        for key, other in list(self.chats.items()):
            if other.is_working or key == experiment.key:
                other.stop()

        def save(turn: Turn, event: Event) -> None:
            self._log(turn, event)
            if isinstance(event, Finished):
                self._keep(experiment, Trial(turn, day))

        chat = (SteppedChat if experiment.is_stepped else Chat)(experiment.key, [], lambda: setup, save)
        chat.ask(experiment.prompt(inputs))
        self.chats[experiment.key], self.trials[experiment.key] = chat, Trial(chat.turns[0], day)

    def _keep(self, experiment: Experiment, trial: Trial) -> None:
        if not trial.is_complete:
            return
        self.progress.save_run(experiment.key, experiment.encoded(trial))
        if {each.key for each in experiments_of(experiment.lesson)} <= self.progress.runs().keys():
            self.progress.mark_done(experiment.lesson)


def _today(timezone: str | None) -> date:
    """The day that the lessons' clock would tell."""
    return date.fromisoformat(get_current_local_time(timezone)["date"])
