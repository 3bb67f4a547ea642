"""Starting the engine process and waiting until it answers."""

import atexit
import http.client
import json
import os
import subprocess
import sys
import time
from collections import deque
from pathlib import Path

from toolkit.common.stop import spawn
from toolkit.i18n import t
from toolkit.models.embedded.families import family_of
from toolkit.models.embedded.source import Weights

CONTEXT_TOKENS = 8192
SLOTS = 16
_LOAD_SECONDS = 600
# OpenMP's threads spin for long by default, which starves them when a browser wants the same cores.
_ENVIRONMENT = {"GOMP_SPINCOUNT": "20000"}


def check_engine() -> None:
    """Raises `OSError`, with what to install, if llama.cpp cannot be loaded on this computer."""
    tried = subprocess.run([sys.executable, "-P", "-c", "import xllamacpp"], capture_output=True)
    if tried.returncode:
        cause = (
            tried.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit {tried.returncode}"
        )
        system = sys.platform if sys.platform in ("linux", "win32") else "other"
        raise OSError(t("embedded.no_engine", error=cause, fix=t(f"embedded.install.{system}")))


class Process:
    """One run of the llama.cpp server. The constructor returns once it is ready, or raises `OSError`."""

    def __init__(self, weights: Weights, key: str, prompt_folder: Path, *, embeds: bool = False) -> None:
        self.weights_version, self.prompt_folder = weights.version, prompt_folder
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=_ENVIRONMENT | dict(os.environ),
            # Ctrl-C is for the parent, which may only mean to stop one turn.
            start_new_session=True,
        )
        assert child.stdin and child.stdout and child.stderr
        atexit.register(self.end)
        log: deque[bytes] = deque(maxlen=4)
        reader = spawn(lambda: log.extend(child.stderr or ()))
        settings = {"path": weights.path, "title": weights.title, "context": CONTEXT_TOKENS, "slots": SLOTS}
        settings |= {"key": key, "prompt_folder": f"{prompt_folder}{os.sep}"}
        template = family_of(weights.title).template
        settings |= {"embeds": embeds, "template": template.read_text(encoding="utf-8") if template else ""}
        child.stdin.write(json.dumps(settings).encode() + b"\n")
        child.stdin.flush()
        self.address = next((line.decode().strip() for line in child.stdout if line.startswith(b"http")), "")
        deadline = time.monotonic() + _LOAD_SECONDS
        while not self._answers():
            if not self.is_alive or time.monotonic() > deadline:
                self.end()
                reader.join(1)
                raise OSError(b"".join(log).decode(errors="replace").strip() or f"exit {child.returncode}")
            time.sleep(0.05)

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def end(self) -> None:
        atexit.unregister(self.end)
        self._child.kill()
        self._child.wait()

    def _answers(self) -> bool:
        if not self.address:
            return False
        connection = http.client.HTTPConnection(self.address.removeprefix("http://"), timeout=5)
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()
