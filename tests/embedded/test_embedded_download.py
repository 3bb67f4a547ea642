"""Preparing weights, against a local stand-in for the hub."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from toolkit.common.stop import Stop
from toolkit.i18n import InputError, speaking
from toolkit.models.base import ModelError
from toolkit.models.embedded import Engine
from toolkit.models.embedded.download import Unusable, pick_gguf
from toolkit.models.embedded.source import ORIGINAL, PUBLISHED, Repository, folder_of
from toolkit.models.guided import embedded_model

WEIGHTS = b"GGUF" + bytes(range(256)) * 400
COMMIT = "a" * 40
# The hub's address is read once, on import, so each attempt is a process of its own.
PREPARE = """
import sys
from toolkit.models.base import ModelError
from toolkit.models.embedded import engine_for
from toolkit.common.stop import Stop
try:
    for event in engine_for(sys.argv[1]).wait(Stop()):
        print(event.message)
except ModelError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        tag = "b" * 64  # A mirror's tag can look like a SHA-256 and be none.
        self._send(200, WEIGHTS, {"X-Repo-Commit": COMMIT, "ETag": f'"{tag}"'})

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Range"]))
        if PUBLISHED.id in self.path:
            self._send(403, b"{}")
        elif self.path.startswith("/api/models/"):
            info = {"id": self.path.removeprefix("/api/models/").partition("?")[0], "sha": COMMIT}
            lfs = {"size": len(WEIGHTS), "sha256": hashlib.sha256(WEIGHTS).hexdigest(), "pointerSize": 130}
            self._send(
                200, json.dumps(info | {"siblings": [{"rfilename": "m-Q8_0.gguf", "lfs": lfs}]}).encode()
            )
        elif wanted := self.headers["Range"]:
            self._send(206, WEIGHTS[int(wanted.removeprefix("bytes=").rstrip("-")) :])
        else:
            self._send(200, WEIGHTS)

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests = []
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("TOOLGLASS_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def start(name):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", PREPARE, name]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8")


def prepare(name):
    return start(name).communicate(timeout=60)[0]


def leave_partial(data):
    folder = folder_of(Repository("some/model"))
    folder.mkdir(parents=True)
    (folder / "m-Q8_0.gguf.partial").write_bytes(data)


def test_before_the_download_it_names_the_model_and_touches_nothing(hub):
    engine = Engine("embedded")
    assert (engine.is_downloaded, engine.status.stage) == (False, "absent")
    assert "SmolLM3-3B" in engine.status.message
    assert "1.9 GB; or 6.2 GB" in engine.status.message
    with speaking("zh"):
        assert "下载一次（1.9 GB" in engine.status.message
    assert hub.requests == []


def test_a_refusal_takes_the_fallback_says_so_and_is_not_asked_again(hub):
    output = prepare("embedded")
    assert f"The hub refused {PUBLISHED.id}, so the model’s original weights" in output
    assert "could not be prepared" in output  # These weights are no model.
    assert Engine("embedded").weights.title == ORIGINAL.title
    hub.requests.clear()
    prepare("embedded")
    assert hub.requests == []


def test_an_engine_that_cannot_load_is_found_before_the_download(hub, tmp_path, monkeypatch):
    (tmp_path / "xllamacpp.py").write_text(
        "raise ImportError('libgomp.so.1: cannot open shared object file')"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(ModelError, match=r"nothing was downloaded: ImportError: libgomp\.so\.1"):
        list(Engine("embedded").wait(Stop()))
    assert hub.requests == []


def test_a_named_repository_has_no_fallback(hub):
    assert "HTTP 403" in prepare(f"hf:{PUBLISHED.id}")


def test_an_interrupted_download_resumes_once_for_two_processes(hub):
    leave_partial(WEIGHTS[:5000])
    for process in [start("hf:some/model"), start("hf:some/model")]:
        process.communicate(timeout=60)
    assert Path(Engine("hf:some/model").weights.path).read_bytes() == WEIGHTS
    assert [wanted for path, wanted in hub.requests if path.endswith(".gguf")] == ["bytes=5000-"]


def test_a_damaged_download_is_thrown_away(hub):
    leave_partial(b"x" * 5000)
    assert "damaged" in prepare("hf:some/model")
    assert not Engine("hf:some/model").is_downloaded
    prepare("hf:some/model")
    assert Engine("hf:some/model").is_downloaded


def test_an_unreachable_hub_is_no_refusal(hub):
    hub.shutdown()
    hub.server_close()
    output = prepare("embedded")
    assert "set HF_ENDPOINT" in output
    assert "original weights" not in output


@pytest.mark.parametrize(
    ("quant", "picked"),
    [
        (None, ["m-Q4_K_M.gguf"]),
        ("f16", ["m.F16.gguf"]),
        ("Q8_0", ["big/m-Q8_0-00001-of-00002.gguf", "big/m-Q8_0-00002-of-00002.gguf"]),
    ],
)
def test_picking_a_file(quant, picked):
    names = ["mmproj-F16.gguf", "m-BF16.gguf", "m.F16.gguf", "m-Q4_K_M.gguf", "README.md"]
    shards = [f"big/m-Q8_0-0000{number}-of-00002.gguf" for number in (2, 1)]
    assert pick_gguf(names + shards, Repository("a/m", quant)) == picked


def test_a_missing_quantisation_lists_those_that_exist():
    with pytest.raises(Unusable, match=r"m-Q8_0\.gguf"):
        pick_gguf(["m-Q8_0.gguf"], Repository("a/m", "Q2_K"))


def test_bad_names(tmp_path):
    (tmp_path / "page.gguf").write_text("<html>")
    for name, cause in [
        ("hf:../x", "hub name"),
        ("gone.gguf", "be read"),
        (tmp_path / "page.gguf", "not a GGUF"),
    ]:
        with pytest.raises(InputError, match=cause):
            embedded_model(str(name))
