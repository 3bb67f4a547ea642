"""Sources that are read again whenever their file is saved."""

import threading
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from toolkit.common.stop import spawn
from toolkit.i18n import InputError
from toolkit.tools.formats.document import read_documents
from toolkit.tools.formats.limits import MAX_FILE_BYTES
from toolkit.tools.formats.message import SourceError
from toolkit.tools.formats.read import read_definitions
from toolkit.tools.sources.source import Contents, Kind, Source
from toolkit.tools.toolset import Toolset

# A reload that takes longer goes on behind the page.
_RELOAD_WAIT_SECONDS = 1.0

_Stamp = tuple[int, int, int] | None


class LoadError(SourceError):
    """A Python file did not load. Saving one of `files` may mend it."""

    files: Collection[Path] = ()


def read_file(path: Path) -> bytes:
    """The file's bytes, up to just past the limit."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError as error:
        raise SourceError("missing", name=path) from error
    except OSError as error:
        raise SourceError("unreadable", name=path, error=error.strerror) from error


def definition_contents(data: bytes, name: str) -> Contents:
    found = read_definitions(read_documents(data, name), name)
    return Contents(Toolset(found.tools), found.notices)


class FileSource(Source):
    """`load` is given the last good contents and returns the new ones."""

    def __init__(self, path: Path, kind: Kind, load: Callable[[Contents], Contents]) -> None:
        super().__init__(path.name, kind)
        self._load = load
        self._error: InputError | None = None
        self._lock = threading.Lock()
        self._stamps = {path: _stamp(path)}
        self._saves = self._loaded_saves = 0
        self._reload(self._saves)

    def contents(self) -> Contents:
        with self._lock:
            stamps = {path: _stamp(path) for path in self._stamps}
            if stamps == self._stamps:
                return self._contents
            self._stamps = stamps
            self._saves += 1
            reloading = spawn(partial(self._reload, self._saves))
        reloading.join(_RELOAD_WAIT_SECONDS)
        return self._contents

    @property
    def problem(self) -> str | None:
        error = self._error
        return str(error) if error else None

    @property
    def connecting(self) -> bool:
        return self._loaded_saves != self._saves

    def _reload(self, saves: int) -> None:
        try:
            contents, error = self._load(self._contents), None
        except InputError as raised:
            contents, error = self._contents, raised
        with self._lock:
            # A slow load of an earlier save must not replace a later one.
            if saves == self._saves:
                self._contents, self._error, self._loaded_saves = contents, error, saves
                watched = [*contents.helpers.values(), *(error.files if isinstance(error, LoadError) else ())]
                self._stamps = {path: _stamp(path) for path in watched} | self._stamps


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
