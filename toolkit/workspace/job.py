"""Long work on a model, in the background: its worker writes it, and any page reads it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from toolkit.agent.setup import Setup
from toolkit.i18n import t
from toolkit.lab.router import Router, preparation
from toolkit.lab.scoring import Result
from toolkit.lab.suite import Run, Suite
from toolkit.models.base import Model
from toolkit.models.events import Progress
from toolkit.tools.stop import Stopped, spawn

Kind = Literal["suite", "draft", "explain", "tune"]


class Job:
    def __init__(self, kind: Kind, router: Router, work: Callable[["Job"], object]) -> None:
        """Starts `work` at once."""
        self.kind = kind
        self.router = replace(router, prepare=self.prepare)
        self.progress = Progress(t("labpage.job.starting"))
        # A suite's results so far.
        self.results: list[Result] = []
        self.state: Literal["working", "done", "stopped", "failed"] = "working"
        self.error = ""
        spawn(lambda: self._guarded(work))

    @property
    def is_working(self) -> bool:
        return self.state == "working"

    def stop(self) -> None:
        self.router.stop.request()

    def prepare(self, model: Model) -> None:
        before = self.progress
        for event in preparation(model, self.router.stop):
            self.progress = event if isinstance(event, Progress) else Progress(event.message)
        self.progress = before

    def counting(self, stage: str) -> Callable[[int, int], None]:
        return lambda done, total: setattr(self, "progress", Progress(stage, done / total))

    def run_suite(self, suite: Suite, setup: Setup) -> Run:
        def on_result(result: Result) -> None:
            self.results.append(result)
            done, total = len(self.results), len(suite.cases)
            self.progress = Progress(t("labpage.job.cases", done=done, total=total), done / total)

        self.results = []
        return suite.run(setup, self.router, on_result)

    def _guarded(self, work: Callable[["Job"], object]) -> None:
        try:
            work(self)
            self.state = "done"
        except Stopped:
            self.state = "stopped"
        except Exception as error:  # Whatever it was, the page must not wait for ever.
            self.error, self.state = str(error) or repr(error), "failed"
