"""The class: the teacher's workspace, the rules, and what each student is given."""

from toolkit.models.base import Model
from toolkit.store.classroom import ClassStore
from toolkit.store.settings import SettingsStore
from toolkit.tools.sources import Source, open_source
from toolkit.workspace.classroom.allowance import Allowance, request_limit
from toolkit.workspace.classroom.challenge import Contest
from toolkit.workspace.classroom.door import Door
from toolkit.workspace.classroom.queue import FairQueue, QueuedModel
from toolkit.workspace.classroom.student import SharedTools, StudentModels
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

    @property
    def request_limit(self) -> int:
        return request_limit(self.store)

    @property
    def shared_tools(self) -> list[str]:
        return list(self.store.rule("shared_tools", []))

    def student_models(self, who: str, settings: SettingsStore) -> StudentModels:
        return StudentModels(settings, self.teacher.models, lambda model: self._queued(model, who))

    def model_for(self, who: str, *, counted: bool = True) -> Model:
        """The teacher's model, whichever the student has picked for their chat."""
        model = self.teacher.models.open()
        return self._queued(model, who) if counted else QueuedModel(model, self.queue, who, None)

    def try_challenge(self, who: str) -> None:
        if challenge := self.contest.challenge:
            Allowance(self.store, who).require(sum(case.expected_rounds for case in challenge.visible))
        self.contest.try_visible(who, self.model_for(who))

    def _queued(self, model: Model, who: str) -> Model:
        return QueuedModel(model, self.queue, who, Allowance(self.store, who))
