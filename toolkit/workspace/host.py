"""What all workspaces of one running app share."""

import threading
from collections.abc import Sequence
from functools import partial

from toolkit.common.environment import load_environment
from toolkit.i18n import InputError, t
from toolkit.models.choice import ModelChoice
from toolkit.store.call_log import CallLog
from toolkit.store.chats import ChatStore
from toolkit.store.database import OWNER, Database
from toolkit.tools.sources import open_source
from toolkit.workspace.classroom.door import Door
from toolkit.workspace.classroom.room import Classroom
from toolkit.workspace.models import Models
from toolkit.workspace.workspace import Workspace


class Host:
    """
    Args:
        tool_specs: Sources from the command line, the only place that code and commands come from.
        model: The command line's model, which comes before a saved one.
        class_url: Where students reach the app, when it serves a class.
    """

    def __init__(
        self, tool_specs: Sequence[str] = (), model: ModelChoice | None = None, class_url: str | None = None
    ) -> None:
        load_environment()
        self.database = Database()
        self._log = CallLog()
        self._sources = [open_source(spec) for spec in tool_specs or ["builtin"]]
        models = partial(Models, from_command_line=model)
        self.owner = Workspace(OWNER, self.database, self._log, self._sources, models)
        self.classroom = Classroom(self.owner, class_url) if class_url else None
        self._students: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def workspace(self, token: str = "") -> Workspace:
        """The owner's; or, in a class, that of whoever was given this token."""
        room = self.classroom
        id = room.door.workspace_of(token) if room else OWNER
        if room is None or id == OWNER:
            return self.owner
        if id is None:
            raise InputError(t("classroom.not_in_class"))
        with self._lock:
            if id not in self._students:
                models = partial(room.student_models, id)
                self._students[id] = Workspace(id, self.database, self._log, room.student_sources, models)
            return self._students[id]

    @property
    def people_waiting(self) -> int:
        """How many have a turn or a suite running."""
        return sum(workspace.is_working for workspace in [self.owner, *self._students.values()])

    def remove_student(self, id: str) -> None:
        if workspace := self._students.pop(id, None):
            workspace.close()
        if self.classroom:
            self.classroom.contest.withdraw(id)
            self._log.forget(ChatStore(self.database, id).turn_ids())
            self.classroom.store.remove(id)

    def close(self) -> None:
        if self.classroom:
            self.classroom.contest.stop()
        for workspace in [self.owner, *self._students.values()]:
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


def class_door() -> Door | None:
    return _host.classroom.door if _host and _host.classroom else None


def set_host(host: Host | None) -> None:
    """Replace the process's host, and close the old one."""
    global _host
    with _lock:
        old, _host = _host, host
    if old:
        old.close()
