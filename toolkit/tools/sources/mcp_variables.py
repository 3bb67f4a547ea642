"""The `${…}` variables of an MCP config: the environment's, and those that VS Code and Cursor define."""

import getpass
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from toolkit.common.environment import read_env_file
from toolkit.common.masking import remember
from toolkit.tools.formats.message import SourceError
from toolkit.tools.tool import JsonObject

_VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]+(?::(?!-)[^}]*)?)(?::-([^}]*))?\}")
_EDITOR_FOLDERS = (".vscode", ".cursor")


class Variables:
    def __init__(self, config: Path, inputs: object) -> None:
        # An editor keeps a project's config in a folder of that project, and starts its servers there.
        in_a_project = config.parent.name in _EDITOR_FOLDERS and config.parent.parent != Path.home()
        self.project = config.parent.parent if in_a_project else None
        workspace = self.project or Path.cwd()
        listed = inputs if isinstance(inputs, list) else []
        self._inputs = {str(each.get("id")): each for each in listed if isinstance(each, dict)}
        self._values = {
            "TOOLGLASS_PYTHON": sys.executable,
            "workspaceFolder": str(workspace),
            "workspaceFolderBasename": workspace.name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }

    def expand(self, written: object, env: Mapping[str, str]) -> str:
        """A server's own `env` comes first, as it would in a shell that started it."""

        def value(found: re.Match[str]) -> str:
            name, default = found.groups()
            if name.startswith("input:") and name not in self._values:
                self._values[name] = self._input(name.removeprefix("input:"))
            text = {**self._values, **os.environ, **env}.get(name, default)
            if text is None:
                raise SourceError("unset_variable", variable=name)
            return str(text)

        return _VARIABLE.sub(value, str(written).lower() if isinstance(written, bool) else str(written))

    def table(self, written: JsonObject | None, env: Mapping[str, str]) -> dict[str, str]:
        return {name: self.expand(value, env) for name, value in (written or {}).items() if value is not None}

    def path(self, written: str) -> Path:
        return (self.project or Path()) / Path(self.expand(written, {})).expanduser()

    def env_file(self, written: str) -> dict[str, str]:
        path = self.path(written)
        try:
            return read_env_file(path)
        except OSError as error:
            raise SourceError("unreadable", name=path, error=error.strerror) from None

    def _input(self, name: str) -> str:
        """What VS Code would ask for: from a variable of that name, or its default, or the terminal."""
        described = self._inputs.get(name, {})
        variable = re.sub(r"\W", "_", name).upper()
        question = str(described.get("description") or name)
        value = os.environ.get(variable, described.get("default"))
        if value is None:
            if not os.isatty(0):
                raise SourceError("unset_input", input=question, variable=variable)
            value = getpass.getpass(f"{question}: ")
        if described.get("password"):
            remember({"password": str(value)})
        return str(value)
