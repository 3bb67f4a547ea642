"""What a student has in place of their own model and sources."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from toolkit.common.stop import Stop
from toolkit.i18n import InputError, t
from toolkit.models.base import Model, ModelError, Request, Route
from toolkit.models.choice import ModelChoice
from toolkit.models.events import ModelEvent, Notice, Progress
from toolkit.models.wrapper import WrapperModel
from toolkit.store.settings import SettingsStore
from toolkit.tools.sources import Source
from toolkit.tools.sources.source import Contents
from toolkit.tools.toolset import Toolset
from toolkit.workspace.models import Models
from toolkit.workspace.toolbox import Toolbox, names_of

_WORD_MATCH = ModelChoice("word-match")
_TEACHERS_CAUSES = ("key", "address", "model", "no_tool_support", "quota")


class SharedModel(WrapperModel):
    """Advice that only the teacher can follow goes to `problems`, and the student is told to ask them."""

    def __init__(self, model: Model, problems: dict[str, str]) -> None:
        super().__init__(model)
        self._problems = problems

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        with self._reporting():
            yield from super().reply(request, stop)

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        with self._reporting():
            return super().route(request, stop, first_name_only=first_name_only)

    def prepare(self, stop: Stop) -> Iterator[Progress | Notice]:
        with self._reporting():
            yield from super().prepare(stop)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            if error.cause not in _TEACHERS_CAUSES:
                raise
            self._problems[self.name] = str(error)
            raise ModelError(t("classroom.model_down"), "model") from error
        self._problems.pop(self.name, None)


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
    def engine(self) -> None:
        """Downloads are the teacher's business."""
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
        # Lessons vary the protocol, and nothing else may vary.
        if replace(choice, protocol=shared.protocol) != shared:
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
