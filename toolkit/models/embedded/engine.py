"""One model's way from a name to a running server, shared by the whole process."""

import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from toolkit.common.stop import Stop, spawn
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.embedded import source
from toolkit.models.embedded.source import Weights
from toolkit.models.events import Notice, Progress

if TYPE_CHECKING:
    from toolkit.models.embedded.process import Process

Stage = Literal["absent", "downloading", "converting", "loading", "ready", "failed"]


@dataclass(frozen=True)
class EngineStatus:
    """A snapshot. `absent` means not started: `Engine.is_downloaded` tells whether that needs the network."""

    stage: Stage
    model: str
    download_bytes: int | None = None
    fraction: float | None = None
    # The repository that the hub refused, while the next one is fetched.
    refused: str = ""
    error: str = ""
    bytes_if_refused: int | None = None

    @property
    def size(self) -> str:
        return _size(self.download_bytes) if self.download_bytes else t("embedded.unknown_size")

    @property
    def message(self) -> str:
        key = "idle" if self.stage == "absent" and self.download_bytes == 0 else self.stage
        size = self.size
        if self.stage == "absent" and self.bytes_if_refused:
            size = t("embedded.either_size", size=size, other=_size(self.bytes_if_refused))
        return t(f"embedded.stage.{key}", model=self.model, size=size, error=self.error)

    @property
    def note(self) -> str:
        return t("embedded.fallback", refused=self.refused, size=self.size) if self.refused else ""


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


class Engine:
    def __init__(self, name: str, *, embeds: bool = False) -> None:
        self._embeds = embeds
        self.api_key = secrets.token_urlsafe(32)
        # Where the server saves the prompts that it has read.
        self.prompt_folder = source.prompt_folder()
        self._repositories = source.repositories(name)
        self._weights = None if self._repositories else source.local_weights(name)
        self._lock = threading.Lock()
        self._process: Process | None = None
        self._preparing = False
        # Why a larger download was needed. It outlasts the status, which a waiting turn may miss.
        self._note = ""
        # None until the first start.
        self._status: EngineStatus | None = None

    @property
    def weights(self) -> Weights | None:
        if self._weights is None or (self._repositories and not Path(self._weights.path).is_file()):
            self._weights = next(filter(None, map(source.cached_weights, self._repositories)), None)
        return self._weights

    @property
    def is_downloaded(self) -> bool:
        return self.weights is not None

    @property
    def status(self) -> EngineStatus:
        """Cheap enough to poll. Asking also brings back an engine that has died."""
        if self._status and self._status.stage == "ready":
            self.start()
        return self._status or self._at_rest("absent")

    @property
    def process(self) -> "Process":
        """The latest run of the server. There is one once the engine has been ready."""
        if self._process is None:
            raise ModelError(self.status.message, "address")
        return self._process

    @property
    def base_url(self) -> str:
        """The OpenAI-compatible address of the ready engine. It changes when the engine restarts."""
        return f"{self.process.address}/v1"

    def start(self) -> None:
        """Download, convert and load as needed, without blocking. After a failure it tries again."""
        with self._lock:
            if self._preparing or (self._process and self._process.is_alive):
                return
            self._preparing = True
            self._status = self._at_rest("loading" if self.is_downloaded else "downloading")
        spawn(self._prepare)

    def wait(self, stop: Stop) -> Iterator[Progress | Notice]:
        """Start, and report until ready. A stop ends the wait, and the preparation goes on."""
        noted = self.is_downloaded
        self.start()
        shown = None
        while True:
            status = self.status
            if self._note and not noted:
                noted = True
                yield Notice(self._note)
            if status.stage == "ready":
                return
            if status.stage == "failed":
                raise ModelError(status.message, "model")
            progress = Progress(status.message, status.fraction and round(status.fraction, 2))
            if progress != shown:
                yield (shown := progress)
            stop.sleep(0.05)

    def close(self) -> None:
        """End the server and free its memory. The next request starts it again."""
        with self._lock:
            if self._process and not self._preparing:
                self._status = None
                self._process.end()

    def _at_rest(self, stage: Stage) -> EngineStatus:
        if weights := self.weights:
            return EngineStatus(stage, weights.title, 0)
        first, *others = self._repositories
        return EngineStatus(
            stage, first.title, first.size, bytes_if_refused=others[0].size if others else None
        )

    def _prepare(self) -> None:
        from toolkit.models.embedded.process import Process

        try:
            weights = self.weights or self._download()
            self._status = self._at_rest("loading")
            self._process = Process(weights, self.api_key, self.prompt_folder, embeds=self._embeds)
            outcome = self._at_rest("ready")
        except Exception as error:  # Whatever it was, the page must not wait for ever.
            outcome = replace(self.status, stage="failed", fraction=None, error=str(error) or repr(error))
        with self._lock:
            self._status, self._preparing = outcome, False

    def _download(self) -> Weights:
        from huggingface_hub.constants import ENDPOINT

        from toolkit.models.embedded.download import Refused, Unusable, fetch
        from toolkit.models.embedded.process import check_engine

        check_engine()
        refused = ""
        for repository in self._repositories:
            self._status = EngineStatus("downloading", repository.title, repository.size, refused=refused)
            self._note = self._status.note
            try:
                return fetch(repository, self._report)
            except Refused as refusal:
                problem = t("embedded.refused", repository=repository.id, status=refusal)
                refused = repository.id
            except Unusable:
                raise
            except Exception as error:
                is_local = isinstance(error, OSError) and error.errno
                key = "embedded.disk" if is_local else "embedded.unreachable"
                folder = source.folder_of(repository)
                raise OSError(t(key, hub=ENDPOINT.rpartition("@")[2], folder=folder, error=error)) from error
        raise OSError(problem)

    def _report(self, stage: Stage, fraction: float, size: int) -> None:
        self._status = replace(self.status, stage=stage, fraction=fraction, download_bytes=size)


_engines: dict[str, Engine] = {}


def engine_for(name: str = source.DEFAULT) -> Engine:
    """The one engine of this process for a name. Raises `InputError` for a name that cannot be a model."""
    return _engines.get(name) or _engines.setdefault(name, Engine(name))
