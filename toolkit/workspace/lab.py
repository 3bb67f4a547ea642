"""A workspace's lab: its cases and runs, and the one long job that may be going on."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import lru_cache

from toolkit.agent.setup import Setup
from toolkit.i18n import InputError, t
from toolkit.lab.cases import Case
from toolkit.lab.explain import Explainer, Odds, Phrase
from toolkit.lab.router import Router
from toolkit.lab.suite import Suite
from toolkit.lab.tune import Tuner, Tuning
from toolkit.lab.writing import draft_cases
from toolkit.store.cases import CaseStore
from toolkit.store.database import Database
from toolkit.store.routes import RouteStore
from toolkit.store.runs import RunStore
from toolkit.workspace.job import Job, Kind


@dataclass(frozen=True)
class Explanation:
    explainer: Explainer
    odds: Odds
    tool: str | None
    heat_map: list[Phrase] | None = None


@dataclass(frozen=True)
class TuningReview:
    tuner: Tuner
    # All that was proposed, and the part of it that has the latest verdict.
    found: Tuning
    judged: Tuning


class Lab:
    def __init__(self, database: Database, workspace: str) -> None:
        self.cases = CaseStore(database, workspace)
        self.runs = RunStore(database, workspace)
        self.saved_run = lru_cache(maxsize=4)(self.runs.get)
        self.job: Job | None = None
        self.drafts: list[Case] = []
        self.explanation: Explanation | None = None
        self.review: TuningReview | None = None
        self._routes = RouteStore(database, workspace)
        self._lock = threading.Lock()

    @property
    def is_working(self) -> bool:
        return self.job is not None and self.job.is_working

    @property
    def can_resume(self) -> bool:
        return self.job is not None and (self.job.kind, self.job.state) == ("suite", "stopped")

    def router(self, *, fresh: bool = False) -> Router:
        """A run that asks afresh and is resumed keeps the replies that it has already had."""
        since = self.job.router.since if self.job and self.can_resume else 0.0
        return Router(self._routes, since=(since or time.time()) if fresh else 0.0)

    def stop(self) -> None:
        if self.job:
            self.job.stop()

    def run_suite(self, suite: Suite, *setups: Setup, fresh: bool = False) -> None:
        """One saved run for each setup."""

        def work(job: Job) -> None:
            for setup in setups:
                self.runs.save(job.run_suite(suite, setup))

        self._start("suite", work, fresh=fresh)

    def draft(self, setup: Setup) -> None:
        def work(job: Job) -> None:
            report = job.counting(t("lab.cli.drafting"))
            self.drafts = draft_cases(setup.model, setup.tools, self.cases.all(), job.router, report)

        self._start("draft", work)

    def explain(self, setup: Setup, prompt: str, tool: str | None, samples: int) -> None:
        def work(job: Job) -> None:
            self.explanation = None
            explainer = Explainer(setup, job.router, prompt, samples)
            odds = explainer.odds()
            name = next((n for n in (tool, odds.likeliest_tool) if n in setup.tools), None)
            self.explanation = Explanation(explainer, odds, name)
            if name:
                heat_map = explainer.heat_map(name, odds, job.counting(t("lab.explain.removing")))
                self.explanation = Explanation(explainer, odds, name, heat_map)

        self._start("explain", work)

    def tune(self, tuner: Tuner, cases: list[Case]) -> None:
        def work(job: Job) -> None:
            self.review = None
            found = _reporting(tuner, job).tune(cases)
            self.review = TuningReview(tuner, found, found)

        self._start("tune", work)

    def judge(self, review: TuningReview, accepted: Collection[str]) -> None:
        def work(job: Job) -> None:
            judged = _reporting(review.tuner, job).judge(review.found, accepted)
            self.review = replace(review, judged=judged)

        self._start("tune", work)

    def _start(self, kind: Kind, work: Callable[[Job], None], *, fresh: bool = False) -> None:
        with self._lock:
            if self.is_working:
                raise InputError(t("labpage.job.busy"))
            self.job = Job(kind, self.router(fresh=fresh), work)


def _reporting(tuner: Tuner, job: Job) -> Tuner:
    return replace(tuner, router=job.router, on_progress=lambda progress: setattr(job, "progress", progress))
