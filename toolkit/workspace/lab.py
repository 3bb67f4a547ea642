"""A workspace's lab: its cases, runs and options, and the one long job that may be going on."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.i18n import InputError, t
from toolkit.lab.case_fields import case_from
from toolkit.lab.cases import Case, prompt_digest
from toolkit.lab.explain import Explainer, Odds, Phrase
from toolkit.lab.recorded import case_of_turn
from toolkit.lab.runner import Runner
from toolkit.lab.tune import Proposal, Tuner, Tuning
from toolkit.lab.writing import draft_cases
from toolkit.models.events import Progress
from toolkit.store.cases import CaseStore
from toolkit.store.database import Database
from toolkit.store.lab_state import GridPlace, LabState, LabStateStore
from toolkit.store.runs import RunStore
from toolkit.store.samples import SampleStore
from toolkit.workspace.job import Job, Kind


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


class Lab:
    def __init__(self, database: Database, workspace: str) -> None:
        self.cases = CaseStore(database, workspace)
        self.runs = RunStore(database, workspace)
        self.saved_run = lru_cache(maxsize=16)(self.runs.get)
        self.job: Job | None = None
        self.explanation: Explanation | None = None
        self.review: TuningReview | None = None
        self._database = database
        self._state = LabStateStore(database, workspace)
        self._samples = SampleStore(database, workspace)
        self._lock = threading.Lock()

    @property
    def state(self) -> LabState:
        return self._state.current

    def change(self, **changes: object) -> None:
        self._state.change(**changes)

    def tick(self, key: str, is_ticked: bool) -> None:
        self.change(unticked=self.state.unticked - {key} if is_ticked else self.state.unticked | {key})

    @property
    def is_working(self) -> bool:
        return self.job is not None and self.job.is_working

    def runner(self) -> Runner:
        return Runner(self._samples)

    def suite_runner(self) -> Runner:
        return Runner(self._samples, since=time.time() if self.state.fresh else 0.0)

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

    def delete_cases(self, ids: Iterable[int]) -> None:
        """With their cached replies. Saved runs keep their figures, but none of these cases' text."""
        with self._lock, self._database.erasing():
            self._require_idle()
            digests = self.cases.delete(ids)
            kept = self.cases.all()
            self.runs.blank(digests, kept)
            self._samples.forget(digests - {prompt_digest(case.prompt) for case in kept})
            if prompt_digest(self.state.prompt or "") in digests:
                self.change(prompt=None)
                self.explanation = None
            # Resuming it would ask them again.
            self.job = None
        self.saved_run.cache_clear()

    def delete_runs(self) -> None:
        """With the cached replies."""
        with self._lock, self._database.erasing():
            self._require_idle()
            self.runs.clear()
            self._samples.clear()
            self.change(grid=[])
            self.job = self.explanation = self.review = None
        self.saved_run.cache_clear()

    def run_suite(self, kind: Kind, cases: Sequence[Case], *setups: Setup) -> None:
        """One saved run for each setup."""
        self._start(kind, self._runs_of(cases, setups, lambda run_ids: None))

    def run_grid(self, cases: Sequence[Case], setups: Mapping[GridPlace, Setup]) -> None:
        def on_saved(run_ids: list[int]) -> None:
            self.change(grid=list(zip(setups, run_ids, strict=False)))

        self._start("grid", self._runs_of(cases, list(setups.values()), on_saved))

    def draft(self, setup: Setup) -> None:
        def work(job: Job) -> None:
            earlier = self.state.drafts

            def on_drafts(drafts: list[Case], done: int, total: int) -> None:
                self.change(drafts=[*earlier, *drafts])
                job.report(Progress(t("lab.cli.drafting"), done / total))

            draft_cases(setup.model, setup.tools, [*self.cases.all(), *earlier], job.runner, on_drafts)

        self._start("cases", work)

    def drop_drafts(self, settled: Sequence[Case]) -> None:
        """Any that another tab has drafted since stay."""
        keys = {case.key for case in settled}
        waiting = [case for case in self.state.drafts if case.key not in keys]
        self.change(drafts=waiting, unticked=self.state.unticked - keys)

    def explain(self, asked: Explainer) -> None:
        tool = self.state.explained_tool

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
            self.change(unticked=self.state.unticked - set(tuner.setup.tools.names))
            self.review = TuningReview(tuner, found, found)

        self._start("tune", work)

    def judge(self, review: TuningReview, accepted: Sequence[Proposal]) -> None:
        def work(job: Job) -> None:
            tuner = replace(review.tuner, runner=job.runner, on_progress=job.report)
            self.review = replace(review, judged=tuner.judge(review.found, [each.tool for each in accepted]))

        self._start("tune", work)

    def _runs_of(
        self, cases: Sequence[Case], setups: Sequence[Setup], on_saved: Callable[[list[int]], object]
    ) -> Callable[[Job], None]:
        suite, run_ids = self.state.suite(cases), list[int]()

        def work(job: Job) -> None:
            for number, setup in enumerate(setups[len(run_ids) :], len(run_ids) + 1):
                lead = t("labpage.job.run", number=number, total=len(setups)) if len(setups) > 1 else ""
                run_ids.append(self.runs.save(job.run_suite(suite, setup, lead)))
                on_saved(run_ids)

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
