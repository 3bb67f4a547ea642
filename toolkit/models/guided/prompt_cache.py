"""What the engine has read, kept on disk so that its next start need not read it again.

It holds the starts of prompts, never a question. Anything here may vanish, or fail to be written.
"""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from toolkit.models.embedded.source import prompt_folder
from toolkit.tools.tool import fingerprint

# A token of the default model takes 74 kB.
_MAX_BYTES = 1_000_000_000
_MAX_FILES = 2000


def erase_prompts() -> None:
    """For when a user deletes a file. A prompt may hold its name, its columns and some of its values."""
    for file in prompt_folder().glob("*"):
        with suppress(OSError):
            file.unlink()


class PromptCache:
    def __init__(self, folder: Path, weights: object) -> None:
        self._folder, self._weights = folder, weights

    def text(self, key: str) -> str | None:
        with suppress(OSError):
            return self._path(key, ".txt").read_text(encoding="utf-8", errors="replace")
        return None

    def put_text(self, key: str, text: str) -> None:
        self._put(self._path(key, ".txt"), lambda draft: draft.write_text(text, encoding="utf-8") > 0)

    def state(self, prompt: str) -> Path | None:
        """The file in which the server saved a slot that had read this prompt."""
        path = self._path(prompt, ".state")
        with suppress(OSError):
            os.utime(path)
            return path
        return None

    def put_state(self, kind: str, prompt: str, save: Callable[[Path], bool]) -> None:
        """`text(kind)` then gives this prompt, as the latest of its kind."""
        if self._put(self._path(prompt, ".state"), save):
            self.put_text(kind, prompt)
        self._drop_oldest()

    def drop_states(self, only: Path | None = None) -> None:
        with suppress(OSError):
            for file in [only] if only else list(self._folder.glob("*.state")):
                file.unlink()

    def _path(self, key: str, suffix: str) -> Path:
        return self._folder / (fingerprint([self._weights, key]) + suffix)

    def _put(self, path: Path, write: Callable[[Path], bool]) -> bool:
        """By way of a draft, since another process may be reading the file."""
        draft = path.with_suffix(f".{secrets.token_hex(4)}")
        with suppress(OSError):
            try:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                return write(draft) and bool(draft.replace(path))
            finally:
                draft.unlink(missing_ok=True)
        return False

    def _drop_oldest(self) -> None:
        with suppress(OSError):
            files = {path: path.stat() for path in self._folder.iterdir()}
            room = _MAX_BYTES
            for rank, path in enumerate(sorted(files, key=lambda path: -files[path].st_mtime)):
                room -= files[path].st_size
                if rank >= _MAX_FILES or (room < 0 and path.suffix != ".txt"):
                    path.unlink()
