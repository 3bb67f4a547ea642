"""A workspace's lab: its cases, runs and options, and the one long job that may be going on."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.i18n import InputError, t
from toolkit.lab.case_fields import case_from
from toolkit.lab.cases import Case
from toolkit.lab.explain import DEFAULT_SAMPLES, Explainer, Odds, Phrase
from toolkit.lab.recorded import case_of_turn
from toolkit.lab.runner import Runner
from toolkit.lab.suite import SHUFFLED_REPEATS, Suite
from toolkit.lab.tune import DEFAULT_BUDGET, Proposal, Tuner, Tuning
from toolkit.lab.writing import draft_cases
from toolkit.models.choice import ModelChoice
from toolkit.models.events import Progress
from toolkit.store.cases import CaseStore
from toolkit.store.database import Database
from toolkit.store.runs import RunStore
from toolkit.store.samples import SampleStore
from toolkit.workspace.job import Job, Kind


@dataclass
class Options:
    """What the user has set on the page. A widget would forget it as soon as its tab is left."""

    repeats: int = 1
    shuffled: bool = False
    fresh: bool = False
    # None stands for the page's default.
    prompt: str | None = None
    explained_tool: str | None = None
    samples: int = DEFAULT_SAMPLES
    # The label of the model that rewrites.
    writer: str | None = None
    budget: int = DEFAULT_BUDGET
    grid_models: list[ModelChoice] | None = None
    grid_toolsets: list[str] | None = None
    # By model and by `input` or `output`.
    prices: dict[tuple[ModelChoice, str], float | None] = field(default_factory=dict)
    # The keys of drafts, and the tools of rewrites, that the user has unticked.
    unticked: set[str] = field(default_factory=set)

    def suite(self, cases: Sequence[Case]) -> Suite:
        return Suite(
            cases, SHUFFLED_REPEATS if self.shuffled and self.repeats == 1 else self.repeats, self.shuffled
        )


@dataclass(frozen=True)
class Explanation:
    explainer: Explainer
    odds: Odds
    tool: str | None
    heat_map: Sequence[Phrase] = ()


@dataclass(frozen=True)
class TuningReview:
    tuner: Tuner
    # All that was proposed, and the part of it that has the latest verdict.
    found: Tuning
    judged: Tuning


# A model, and the name of a toolset.
GridPlace = tuple[ModelChoice, str]


class Lab:
    def __init__(self, database: Database, workspace: str) -> None:
        self.cases = CaseStore(database, workspace)
        self.runs = RunStore(database, workspace)
        self.saved_run = lru_cache(maxsize=16)(self.runs.get)
        self.options = Options()
        self.job: Job | None = None
        self.drafts: list[Case] = []
        # The id of each finished run of the latest grid.
        self.grid: dict[GridPlace, int] = {}
        self.explanation: Explanation | None = None
        self.review: TuningReview | None = None
        self._samples = SampleStore(database, workspace)
        self._lock = threading.Lock()

    @property
    def is_working(self) -> bool:
        return self.job is not None and self.job.is_working

    def runner(self) -> Runner:
        return Runner(self._samples)

    def suite_runner(self) -> Runner:
        return Runner(self._samples, since=time.time() if self.options.fresh else 0.0)

    def stop(self) -> None:
        if self.job:
            self.job.stop()

    def resume(self) -> None:
        with self._lock:
            if self.job and self.job.state == "stopped":
                self.job = self.job.resumed()

    def dismiss(self) -> None:
        """Forget a job that has ended."""
        with self._lock:
            self.job = self.job if self.is_working else None

    def keep(self, earlier: Sequence[Turn], turn: Turn, expected: str | None = None) -> Case:
        """Keep a turn as it went, or else with what it should have called. Keeping it again corrects it."""
        whole = case_of_turn(turn, earlier).record
        kept = case_from(1, whole if expected is None else whole | {"expected": expected, "arguments": None})
        for id, case in self.cases.by_id().items():
            if (case.prompt, case.history) == (kept.prompt, kept.history):
                self.cases.update(
                    id, lambda old: replace(kept, forbidden=_still_forbidden(old, kept), answer=old.answer)
                )
                return kept
        self.cases.add(kept)
        return kept

    def delete_runs(self) -> None:
        """With the cached replies, and all else that quotes a case."""
        with self._lock:
            self._require_idle()
            self.job, self.grid, self.explanation, self.review = None, {}, None, None
            self.runs.clear()
            self._samples.clear()
            self.saved_run.cache_clear()

    def run_suite(self, kind: Kind, cases: Sequence[Case], *setups: Setup) -> None:
        """One saved run for each setup."""
        self._start(kind, self._runs_of(cases, setups, lambda position, run_id: None))

    def run_grid(self, cases: Sequence[Case], setups: Mapping[GridPlace, Setup]) -> None:
        places, grid = list(setups), dict[GridPlace, int]()
        self._start(
            "grid", self._runs_of(cases, list(setups.values()), lambda at, id: grid.update({places[at]: id}))
        )
        self.grid = grid

    def draft(self, setup: Setup) -> None:
        def work(job: Job) -> None:
            earlier = self.drafts

            def on_drafts(drafts: list[Case], done: int, total: int) -> None:
                self.drafts = [*earlier, *drafts]
                job.report(Progress(t("lab.cli.drafting"), done / total))

            draft_cases(setup.model, setup.tools, [*self.cases.all(), *earlier], job.runner, on_drafts)

        self._start("cases", work)

    def explain(self, asked: Explainer) -> None:
        tool = self.options.explained_tool

        def work(job: Job) -> None:
            self.explanation = None
            explainer = replace(asked, runner=job.runner)
            odds = explainer.odds()
            name = next((n for n in (tool, odds.likeliest_tool) if n in explainer.own_setup.tools), None)
            self.explanation = Explanation(explainer, odds, name)
            if name:
                stage = t("lab.explain.removing")
                heat_map = explainer.heat_map(
                    name, odds, lambda done, of: job.report(Progress(stage, done / of))
                )
                self.explanation = Explanation(explainer, odds, name, heat_map)

        self._start("explain", work)

    def tune(self, tuner: Tuner, cases: list[Case]) -> None:
        def work(job: Job) -> None:
            found = replace(tuner, runner=job.runner, on_progress=job.report).tune(cases)
            self.options.unticked -= set(tuner.setup.tools.names)
            self.review = TuningReview(tuner, found, found)

        self._start("tune", work)

    def judge(self, review: TuningReview, accepted: Sequence[Proposal]) -> None:
        def work(job: Job) -> None:
            tuner = replace(review.tuner, runner=job.runner, on_progress=job.report)
            self.review = replace(review, judged=tuner.judge(review.found, [each.tool for each in accepted]))

        self._start("tune", work)

    def _runs_of(
        self, cases: Sequence[Case], setups: Sequence[Setup], on_saved: Callable[[int, int], object]
    ) -> Callable[[Job], None]:
        suite, waiting = self.options.suite(cases), list(enumerate(setups))

        def work(job: Job) -> None:
            while waiting:
                position, setup = waiting[0]
                lead = t("labpage.job.run", number=position + 1, total=len(setups)) if len(setups) > 1 else ""
                on_saved(position, self.runs.save(job.run_suite(suite, setup, lead)))
                del waiting[0]

        return work

    def _start(self, kind: Kind, work: Callable[[Job], None]) -> None:
        with self._lock:
            self._require_idle()
            self.job = Job(kind, self.runner() if kind in ("explain", "tune") else self.suite_runner(), work)

    def _require_idle(self) -> None:
        if self.is_working:
            raise InputError(t("labpage.job.busy"))


def _still_forbidden(old: Case, kept: Case) -> list[str]:
    return [name for name in old.forbidden if name not in kept.names]
