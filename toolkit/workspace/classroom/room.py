"""The class: the teacher's workspace, the rules, and what each student is given."""

from toolkit.i18n import t
from toolkit.models.base import Model, ModelError
from toolkit.store.classroom import ClassStore
from toolkit.store.settings import SettingsStore
from toolkit.tools.sources import Source, open_source
from toolkit.workspace.classroom.challenge import Contest
from toolkit.workspace.classroom.door import Door
from toolkit.workspace.classroom.queue import FairQueue, QueuedModel
from toolkit.workspace.classroom.student import SharedTools, StudentModels
from toolkit.workspace.workspace import Workspace

_DEFAULT_REQUEST_LIMIT = 300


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
        """Model requests for each student, until the teacher resets the count."""
        return int(self.store.rule("request_limit", _DEFAULT_REQUEST_LIMIT))

    @property
    def shared_tools(self) -> list[str]:
        return list(self.store.rule("shared_tools", []))

    def student_models(self, who: str, settings: SettingsStore) -> StudentModels:
        return StudentModels(settings, self.teacher.models, lambda model: self._queued(model, who))

    def model_for(self, who: str, *, counted: bool = True) -> Model:
        """The teacher's model, whichever the student has picked for their chat."""
        model = self.teacher.models.open()
        return self._queued(model, who) if counted else QueuedModel(model, self.queue, who, lambda: None)

    def _queued(self, model: Model, who: str) -> Model:
        def spend() -> None:
            if not self.store.spend(who, self.request_limit):
                raise ModelError(t("classroom.limit_reached", limit=self.request_limit), "quota")

        return QueuedModel(model, self.queue, who, spend)
