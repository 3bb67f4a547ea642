"""What all workspaces of one running app share."""

import threading
from collections.abc import Sequence

from toolkit.models.choice import ModelChoice
from toolkit.store.call_log import CallLog
from toolkit.store.database import OWNER, Database
from toolkit.tools.environment import load_environment
from toolkit.tools.sources import open_source
from toolkit.workspace.workspace import Workspace


class Host:
    """
    Args:
        tool_specs: Sources from the command line, the only place that code and commands come from.
        model: The command line's model, which comes before a saved one.
    """

    def __init__(self, tool_specs: Sequence[str] = (), model: ModelChoice | None = None) -> None:
        load_environment()
        self.database = Database()
        self._log = CallLog()
        self._sources = [open_source(spec) for spec in tool_specs or ["builtin"]]
        self._model = model
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def workspace(self, id: str = OWNER) -> Workspace:
        with self._lock:
            if id not in self._workspaces:
                self._workspaces[id] = Workspace(id, self.database, self._log, self._sources, self._model)
            return self._workspaces[id]

    def close(self) -> None:
        for workspace in self._workspaces.values():
            workspace.close()
        for source in self._sources:
            source.close()


_host: Host | None = None
_lock = threading.Lock()


def current_host() -> Host:
    """The host that `toolglass serve` set up, or a default one under `streamlit run`."""
    global _host
    with _lock:
        _host = _host or Host()
        return _host


def set_host(host: Host | None) -> None:
    """Replace the process's host, and close the old one."""
    global _host
    with _lock:
        old, _host = _host, host
    if old:
        old.close()
