import subprocess
import sys
import textwrap
from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode(encoding))
        return str(path)

    return write


@pytest.fixture
def toolglass(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))

    def run(*words):
        command = [sys.executable, "-m", "toolkit", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, input=b"", timeout=60)

    return run
