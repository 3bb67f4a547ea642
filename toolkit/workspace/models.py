"""A workspace's choice of model, and the keys typed for it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict

from toolkit.common.stop import Stop
from toolkit.i18n import InputError
from toolkit.models.base import Model, ModelError, Request
from toolkit.models.choice import ModelChoice
from toolkit.models.embedded import Engine, engine_for
from toolkit.models.events import ModelEvent
from toolkit.store.settings import SettingsStore


def engine_of(choice: ModelChoice) -> Engine | None:
    """None for an endpoint, and for a model file that has gone."""
    with suppress(InputError):
        return engine_for(choice.name) if choice.kind == "embedded" else None
    return None


class _Unusable(Model):
    """Stands in for a model that lacks its key or file, so that the chat still opens and a turn says why."""

    def __init__(self, choice: ModelChoice, error: InputError) -> None:
        self.name = self.identity = choice.name
        self.protocol = choice.protocol or "native"
        self._error = ModelError(str(error), "key" if choice.kind == "endpoint" else "model")

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        raise self._error


class Models:
    def __init__(self, settings: SettingsStore, from_command_line: ModelChoice | None) -> None:
        self._settings = settings
        self._given = from_command_line
        # Why the environment's endpoint cannot be used. The app still opens, so that Settings can mend it.
        self._environment_problem: str | None = None
        try:
            self._default = from_command_line or ModelChoice.resolve()
        except InputError as error:
            self._default, self._environment_problem = ModelChoice(), str(error)
        # In memory only, and by address, so that a key never follows a changed address.
        self._keys: dict[str | None, str] = {}
        self._open: dict[tuple[ModelChoice, str | None], Model] = {}

    @property
    def choice(self) -> ModelChoice:
        """The command line's until the user picks one; else the saved one; else the environment's."""
        saved = self._settings.current.model
        return self._given or (ModelChoice(**saved) if saved else self._default)

    @property
    def problem(self) -> str | None:
        return None if self._settings.current.model else self._environment_problem

    @property
    def endpoint(self) -> ModelChoice | None:
        """The endpoint in use, or else the last one that was."""
        saved = self._settings.current.endpoint
        candidates = [self.choice, ModelChoice(**saved) if saved else self._default]
        return next((choice for choice in candidates if choice.kind == "endpoint"), None)

    @property
    def on_offer(self) -> list[ModelChoice]:
        """One of each model that can be picked without typing anything."""
        standard = [ModelChoice(name) for name in ("embedded", "word-match")]
        by_name: dict[tuple[str, str | None], ModelChoice] = {}
        for choice in filter(None, [self._default, self.endpoint, *standard, self.choice]):
            by_name[choice.name, choice.base_url] = choice
        return list(by_name.values())

    @property
    def engine(self) -> Engine | None:
        return engine_of(self.choice)

    @property
    def is_on_hand(self) -> bool:
        """No download stands between the user and an answer."""
        return self.engine is None or self.engine.is_downloaded

    def choose(self, choice: ModelChoice) -> None:
        fields = asdict(choice)
        self._settings.change(model=fields, **({"endpoint": fields} if choice.kind == "endpoint" else {}))
        self._given = None

    def typed_key(self, choice: ModelChoice) -> str | None:
        return self._keys.get(choice.base_url)

    def keep_key(self, choice: ModelChoice, key: str) -> None:
        self._keys[choice.base_url] = key

    def open(self, choice: ModelChoice | None = None) -> Model:
        choice = choice or self.choice
        # Kept, since a model remembers its connections and what its provider has refused.
        slot = (choice, self.typed_key(choice))
        if slot not in self._open:
            try:
                self._open[slot] = choice.open(slot[1])
            except InputError as error:
                return _Unusable(choice, error)
        return self._open[slot]
