"""Long work on a model, in the background: its worker writes it, and any page reads it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from toolkit.agent.setup import Setup
from toolkit.common.stop import Stop
from toolkit.common.worker import Worker
from toolkit.i18n import t
from toolkit.lab.results import Result
from toolkit.lab.run import Run
from toolkit.lab.runner import Runner
from toolkit.lab.suite import Suite
from toolkit.models.events import Notice, Progress

# The part of the lab that it works for.
Kind = Literal["cases", "run", "compare", "grid", "explain", "tune"]


class Job(Worker):
    def __init__(self, kind: Kind, runner: Runner, work: Callable[["Job"], object]) -> None:
        """Starts `work` at once."""
        super().__init__()
        self.kind = kind
        self.runner = runner
        self._work = work
        self._progress = Progress(t("labpage.job.starting"))
        self._preparing: Progress | None = None
        self._results: dict[str, Result] = {}
        self.start(self._begin)

    @property
    def progress(self) -> Progress:
        return self._preparing or self._progress

    @property
    def results(self) -> list[Result]:
        """A suite's results so far. A job that failed has none."""
        return [] if self.state == "failed" else list(self._results.copy().values())

    def resumed(self) -> "Job":
        """The same work, which finds the replies that it has already had in the cache."""
        return Job(self.kind, self.runner, self._work)

    def report(self, progress: Progress) -> None:
        self._progress = progress

    def run_suite(self, suite: Suite, setup: Setup, lead: str = "") -> Run:
        def on_result(result: Result, done: int, total: int) -> None:
            self._results[result.case.key] = result
            key = "labpage.job.attempts" if suite.repeats > 1 else "labpage.job.cases"
            self.report(Progress(lead + t(key, done=done, total=total), done / total))

        self._results = {}
        return suite.run(setup, self.runner, on_result)

    def _note_preparing(self, event: Progress | Notice | None) -> None:
        self._preparing = Progress(event.message) if isinstance(event, Notice) else event

    def _begin(self, stop: Stop) -> None:
        self.runner = replace(self.runner, stop=stop, on_preparing=self._note_preparing)
        self._work(self)
