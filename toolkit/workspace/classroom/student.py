"""What a student has in place of their own model and sources."""

from collections.abc import Callable, Collection
from dataclasses import replace

from toolkit.i18n import InputError, t
from toolkit.models.base import Model
from toolkit.models.choice import ModelChoice
from toolkit.store.settings import SettingsStore
from toolkit.tools.sources import Source
from toolkit.tools.sources.source import Contents
from toolkit.tools.toolset import Toolset
from toolkit.workspace.models import Models
from toolkit.workspace.toolbox import Toolbox, names_of

_WORD_MATCH = ModelChoice("word-match")


class StudentModels(Models):
    """The teacher's model, through the queue, or `word-match`. The key stays with the teacher's workspace."""

    def __init__(self, settings: SettingsStore, teacher: Models, queued: Callable[[Model], Model]) -> None:
        super().__init__(settings, _WORD_MATCH)
        self._teacher = teacher
        self._queued = queued

    @property
    def choice(self) -> ModelChoice:
        return _WORD_MATCH if self._settings.current.model else self._teacher.choice

    @property
    def endpoint(self) -> None:
        return None

    @property
    def on_offer(self) -> list[ModelChoice]:
        return list(dict.fromkeys([self._teacher.choice, _WORD_MATCH]))

    def choose(self, choice: ModelChoice) -> None:
        if choice not in self.on_offer:
            raise InputError(t("classroom.teacher_only"))
        self._settings.change(model=None if choice == self._teacher.choice else {"name": choice.name})

    def open(self, choice: ModelChoice | None = None) -> Model:
        choice, shared = choice or self.choice, self._teacher.choice
        if choice.kind == "word-match":
            return choice.open()
        # Lessons vary the protocol and the calibration, and nothing else may vary.
        if replace(choice, protocol=shared.protocol, calibrate=shared.calibrate) != shared:
            raise InputError(t("classroom.teacher_only"))
        return self._queued(self._teacher.open(choice))


class SharedTools(Source):
    """The teacher's own tools that the class may use."""

    def __init__(self, teacher: Toolbox, ids: Callable[[], Collection[str]]) -> None:
        super().__init__("class", "python")
        self._teacher = teacher
        self._ids = ids

    def contents(self) -> Contents:
        ids = self._ids()
        tools = shareable(self._teacher) if ids else Toolset()
        shared = tools.only(names_of(tools, ids))
        return Contents(Toolset(replace(tool, source=self.label) for tool in shared))


def shareable(teacher: Toolbox) -> Toolset:
    """Never the teacher's built-in tools: those read the teacher's uploads and send real mail."""
    originals = teacher.originals()
    return teacher.edited().only([tool.name for tool in originals if tool.source != "builtin"])
