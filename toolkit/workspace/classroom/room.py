"""The class: the teacher's workspace, the rules, and what each student is given."""

from dataclasses import replace

from toolkit.models.base import Model
from toolkit.store.classroom import ClassStore
from toolkit.store.settings import SettingsStore
from toolkit.tools.sources import Source, open_source
from toolkit.workspace.classroom.allowance import Allowance, request_limit
from toolkit.workspace.classroom.challenge import Contest
from toolkit.workspace.classroom.door import Door
from toolkit.workspace.classroom.queue import FairQueue, QueuedModel
from toolkit.workspace.classroom.ready_made import ready_made
from toolkit.workspace.classroom.student import SharedModel, SharedTools, StudentModels
from toolkit.workspace.workspace import Workspace


class Classroom:
    def __init__(self, teacher: Workspace, url: str) -> None:
        self.teacher = teacher
        self.store = ClassStore(teacher.database)
        self.door = Door(self.store, url)
        self.queue = FairQueue()
        self.contest = Contest(self.store)
        shared = SharedTools(teacher.toolbox, lambda: self.shared_tools)
        self.student_sources: list[Source] = [open_source("builtin"), shared]
        # By a model's name, why students' requests to it fail, where only the teacher can mend that.
        self.model_problems: dict[str, str] = {}
        self.score_submissions()

    @property
    def request_limit(self) -> int:
        return request_limit(self.store)

    @property
    def shared_tools(self) -> list[str]:
        return list(self.store.rule("shared_tools", []))

    def student_models(self, who: str, settings: SettingsStore) -> StudentModels:
        allowance = Allowance(self.store, who)
        return StudentModels(settings, self.teacher.models, lambda model: self._queued(model, who, allowance))

    def prepare_challenge(self, *, is_ready_made: bool) -> None:
        setup, cases = self.teacher.setup(), self.teacher.lab.cases.all()
        if is_ready_made:
            tools, cases = ready_made()
            setup = replace(setup, tools=tools)
        self.contest.prepare(setup, cases, self.teacher.models.choice)

    def challenge_model(self) -> Model:
        """The model that the challenge was prepared on, whichever anyone has picked since."""
        challenge, current = self.contest.challenge, self.teacher.models.choice
        choice = (challenge and challenge.model) or current
        if choice.base_url == current.base_url:
            # After a restart, the command line may name another variable for the key.
            choice = replace(choice, key_env=current.key_env, key_url=current.key_url)
        return self.teacher.models.open(choice)

    def try_challenge(self, who: str) -> None:
        allowance = Allowance(self.store, who)
        if challenge := self.contest.challenge:
            allowance.require(sum(case.expected_rounds for case in challenge.visible))
        self.contest.try_visible(who, self._queued(self.challenge_model(), who, allowance))

    def submit(self, who: str) -> None:
        self.contest.submit(who)
        self.score(who)

    def score(self, who: str) -> None:
        self.contest.score(who, self._queued(self.challenge_model(), who, None))

    def score_submissions(self) -> None:
        """Those that a restart or a failed request has left with no score."""
        for student in self.contest.unscored():
            self.score(student.workspace)

    def _queued(self, model: Model, who: str, allowance: Allowance | None) -> Model:
        return QueuedModel(SharedModel(model, self.model_problems), self.queue, who, allowance)
