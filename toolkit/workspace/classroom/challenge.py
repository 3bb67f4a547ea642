"""The challenge: students tune poor descriptions on visible cases, and are ranked on hidden ones."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from toolkit.agent.setup import Setup
from toolkit.common.words import estimate_tokens
from toolkit.i18n import InputError, t
from toolkit.lab.cases import Case, for_tools
from toolkit.lab.results import Result
from toolkit.lab.runner import Runner
from toolkit.lab.suite import Suite
from toolkit.lab.tune import split, with_descriptions
from toolkit.models.base import Model, ModelError
from toolkit.models.choice import ModelChoice
from toolkit.store.classroom import ClassStore, Entry, Mark, Student
from toolkit.tools.tool import JsonObject, Tool
from toolkit.tools.toolset import Toolset
from toolkit.workspace.job import Job

MAX_DESCRIPTION_CHARS = 500


@dataclass(frozen=True)
class Challenge:
    definitions: list[JsonObject]
    system_prompt: str
    visible: list[Case]
    hidden: list[Case]
    # Every try and score is on this model. Version 1 of the database did not record it.
    model: ModelChoice | None
    # Of the teacher's trial, with the descriptions as they are handed out.
    baseline_correct: int = 0
    seconds_a_case: float = 0.0
    is_started: bool = False

    def tools(self, descriptions: Mapping[str, str]) -> Toolset:
        return with_descriptions(Toolset(Tool(**definition) for definition in self.definitions), descriptions)

    def tokens(self, descriptions: Mapping[str, str]) -> int:
        return sum(estimate_tokens(tool.description) for tool in self.tools(descriptions))

    def expected_seconds(self, students: int, tries: int) -> float:
        """For the model to serve each student's tries and submission."""
        return students * (tries * len(self.visible) + len(self.hidden)) * self.seconds_a_case


@dataclass(frozen=True)
class Standing:
    rank: int
    student: Student
    correct: int
    tokens: int


class Contest:
    """The class's one challenge, and the work going on in it."""

    def __init__(self, store: ClassStore) -> None:
        self._store = store
        self._lock = threading.RLock()
        self.trial: Job | None = None
        self.tries: dict[str, Job] = {}
        self.scorings: dict[str, Job] = {}
        self.challenge: Challenge | None = None
        if saved := store.rule("challenge", None):
            cases = {side: [Case(**case) for case in saved[side]] for side in ("visible", "hidden")}
            model = ModelChoice(**saved["model"]) if saved.get("model") else None
            self.challenge = Challenge(**{**saved, **cases, "model": model})

    def prepare(self, setup: Setup, cases: Sequence[Case], model: ModelChoice) -> None:
        """Hide some of the cases, and time them. Students see nothing until `start`."""
        if self.challenge and self.challenge.is_started:
            raise InputError(t("classroom.under_way"))
        visible, hidden = split(for_tools(cases, setup.tools.names))
        # A tool's note quotes the teacher's uploads.
        definitions = [replace(tool, note="").definition for tool in setup.tools]
        draft = Challenge(definitions, setup.system_prompt, visible, hidden, model)
        self.end()

        def keep(results: Sequence[Result], seconds: float) -> None:
            self._set(
                replace(draft, baseline_correct=_correct(results), seconds_a_case=seconds / len(results))
            )

        self.trial = self._attempt(_setup(draft, Entry({}), setup.model), hidden, keep)

    def start(self) -> None:
        if self.challenge:
            self._set(replace(self.challenge, is_started=True))

    def stop(self) -> None:
        with self._lock:
            for attempt in filter(None, [self.trial, *self.tries.values(), *self.scorings.values()]):
                attempt.stop()

    def withdraw(self, who: str) -> None:
        with self._lock:
            for attempt in filter(None, [self.tries.pop(who, None), self.scorings.pop(who, None)]):
                attempt.stop()

    def end(self) -> None:
        with self._lock:
            self.stop()
            self.trial, self.tries, self.scorings = None, {}, {}
            self._store.clear_entries()
            self._set(None)

    def entry(self, who: str) -> Entry:
        return self._store.entry(who)

    def marks(self, who: str) -> dict[str, Mark]:
        """Those that the latest try has so far, or else those of the last one that finished."""
        attempt = self.tries.get(who)
        return _marks(attempt.results if attempt else []) or self.entry(who).marks

    def write(self, who: str, tool: str, description: str) -> None:
        if len(description) > MAX_DESCRIPTION_CHARS:
            raise InputError(t("sidebar.too_long", length=len(description), limit=MAX_DESCRIPTION_CHARS))
        with self._lock:
            _, entry = self._open_entry(who)
            self._store.save_entry(
                who, replace(entry, descriptions={**entry.descriptions, tool: description})
            )

    def try_visible(self, who: str, model: Model) -> None:
        def keep(results: Sequence[Result], _seconds: float) -> None:
            self._store.save_entry(who, replace(self.entry(who), marks=_marks(results)))

        with self._lock:
            challenge, entry = self._open_entry(who)
            if who in self.tries:
                self.tries[who].stop()
            self.tries[who] = self._attempt(_setup(challenge, entry, model), challenge.visible, keep)

    def submit(self, who: str) -> None:
        with self._lock:
            _, entry = self._open_entry(who)
            self._store.save_entry(who, replace(entry, submitted=True))

    def score(self, who: str, model: Model) -> None:
        """Score a submission that has no score yet, as after a failed request or a restart."""
        with self._lock:
            challenge, entry = self.challenge, self.entry(who)
            if not challenge or not entry.submitted or entry.correct is not None:
                return

            def keep(results: Sequence[Result], _seconds: float) -> None:
                self._store.save_entry(who, replace(self.entry(who), correct=_correct(results)))

            if not self.is_scoring(who):
                self.scorings[who] = self._attempt(_setup(challenge, entry, model), challenge.hidden, keep)

    def is_scoring(self, who: str) -> bool:
        scoring = self.scorings.get(who)
        return scoring is not None and scoring.is_working

    def submissions(self) -> list[tuple[Student, Entry]]:
        entries = self._store.entries()
        return [
            (student, entry)
            for student in self._store.students()
            if (entry := entries.get(student.workspace)) and entry.submitted
        ]

    def unscored(self) -> list[Student]:
        return [student for student, entry in self.submissions() if entry.correct is None]

    def leaderboard(self) -> list[Standing]:
        """By hidden cases correct, then by fewest tokens. Students who are level on both share a rank."""
        challenge = self.challenge
        scores = {
            student: (entry.correct, challenge.tokens(entry.descriptions))
            for student, entry in self.submissions()
            if challenge and entry.correct is not None
        }
        order = sorted(scores.values(), key=lambda score: (-score[0], score[1]))
        standings = [Standing(order.index(score) + 1, student, *score) for student, score in scores.items()]
        return sorted(standings, key=lambda standing: standing.rank)

    def _open_entry(self, who: str) -> tuple[Challenge, Entry]:
        entry = self.entry(who)
        if not (self.challenge and self.challenge.is_started) or entry.submitted:
            raise InputError(t("classroom.entry_closed"))
        return self.challenge, entry

    def _set(self, challenge: Challenge | None) -> None:
        self._store.set_rule("challenge", challenge and asdict(challenge))
        self.challenge = challenge

    def _attempt(
        self, setup: Setup, cases: Sequence[Case], keep: Callable[[Sequence[Result], float], object]
    ) -> Job:
        """`keep` gets the results and the seconds that they took, unless a request failed."""

        def work(job: Job) -> None:
            # Ahead of the clock: the model may have to be downloaded and loaded.
            job.runner.prepare(setup.model)
            started = time.monotonic()
            results = job.run_suite(Suite(cases), setup).results
            if error := next((result.error for result in results if result.error), None):
                raise ModelError(error)
            with self._lock:
                job.runner.stop.check()  # The challenge may have ended, or the student been removed.
                keep(results, time.monotonic() - started)

        return Job("run", Runner(), work)


def _setup(challenge: Challenge, entry: Entry, model: Model) -> Setup:
    return Setup(model, challenge.tools(entry.descriptions), challenge.system_prompt)


def _correct(results: Sequence[Result]) -> int:
    return sum(result.is_correct for result in results)


def _marks(results: Sequence[Result]) -> dict[str, Mark]:
    return {each.case.key: Mark(each.is_correct, list(each.routed)) for each in results if not each.error}
