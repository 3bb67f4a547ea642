"""How close texts are in meaning, in some fifty languages. A small encoder runs on the embedded engine."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.embedded.engine import Engine
from toolkit.models.embedded.source import ENCODER, cache_folder
from toolkit.models.events import Progress
from toolkit.tools.tool import fingerprint

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The encoder was trained on short texts, and takes at most 512 tokens.
_CHARACTERS_READ = 400


class Encoder:
    def __init__(self) -> None:
        self._engine = Engine(f"hf:{ENCODER.id}:{ENCODER.quant}", embeds=True)
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._lock = threading.Lock()

    @property
    def is_usable(self) -> bool:
        """One failure, such as a download with no network, rules it out until the next launch."""
        is_off = os.environ.get("TOOLGLASS_RANKING", "").strip().lower() == "words"
        return not is_off and self._engine.status.stage != "failed"

    def prepare(self, stop: Stop) -> Iterator[Progress]:
        with suppress(ModelError):
            for event in self._engine.wait(stop) if self.is_usable else ():
                if isinstance(event, Progress):
                    yield Progress(t("embedded.for_ranking", state=event.message), event.fraction)

    def closeness(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """The cosine of the query with each text. None when the encoder cannot be had."""
        import httpx2

        list(self.prepare(Stop()))
        if not self.is_usable:
            return None
        try:
            with self._lock:
                [wanted], vectors = self._encode([query]), self._saved(texts)
        except httpx2.HTTPError:
            return None
        return [float(wanted @ vector) for vector in vectors]

    def _saved(self, texts: Sequence[str]) -> list["NDArray[np.float32]"]:
        """Descriptions are encoded once, and kept in the cache folder. Questions are never kept."""
        import numpy as np

        folder = cache_folder() / "vectors"
        files = {
            text: folder / f"{fingerprint([ENCODER.id, text])}.npy"
            for text in texts
            if text not in self._vectors
        }
        for text, file in files.items():
            with suppress(OSError, ValueError, EOFError):
                self._vectors[text] = np.load(file)
        new = [text for text in files if text not in self._vectors]
        for text, vector in zip(new, self._encode(new) if new else [], strict=True):
            self._vectors[text] = vector
            with suppress(OSError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                np.save(files[text], vector)
        return [self._vectors[text] for text in texts]

    def _encode(self, texts: Sequence[str]) -> list["NDArray[np.float32]"]:
        import httpx2
        import numpy as np

        short = [text[:_CHARACTERS_READ].encode(errors="replace").decode() or "." for text in texts]
        headers = {"Authorization": f"Bearer {self._engine.api_key}"}
        with httpx2.Client(headers=headers, timeout=600, trust_env=False) as client:
            reply = client.post(f"{self._engine.base_url}/embeddings", json={"input": short})
        return [np.array(each["embedding"], np.float32) for each in reply.raise_for_status().json()["data"]]


@cache
def encoder() -> Encoder:
    return Encoder()
