import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.app_driver import ROOT, TOOLGLASS, App, ask, last_reply
from tests.scripted import Scripted, call

pytestmark = pytest.mark.browser
SCRIPT = [call("calculate", {"expression": "42*7"}), "It is 294."]


def chats(visit, app):
    page = visit(app.url)
    ask(page, "What is 42 * 7?")
    expect(last_reply(page)).to_contain_text("It is 294.")
    expect(last_reply(page).locator("summary", has_text="calculate")).to_contain_text("done")
    return page


def test_the_wheel_runs_the_chat_outside_the_checkout(visit, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.partition("/")[0].partition("-")[0] for name in wheel.namelist()} == {
            "toolkit",
            "toolglass",
        }
        wheel.extractall(tmp_path / "installed")
    with Scripted(SCRIPT) as server:
        with App("--base-url", server.url, "--model", "test", PYTHONPATH=str(tmp_path / "installed")) as app:
            # The colour shows that the packaged configuration was found.
            expect(chats(visit, app).get_by_test_id("stSidebar")).to_have_css(
                "background-color", "rgb(240, 245, 244)"
            )


def test_streamlit_run_works_with_an_endpoint_from_dot_env(visit, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port={port}"]
    with Scripted(SCRIPT) as server:
        settings = f"OPENAI_BASE_URL={server.url}\r\nOPENAI_MODEL_NAME=test\r\nOPENAI_API_KEY=secret-key\r\n"
        (tmp_path / ".env").write_bytes(settings.encode("utf-8-sig"))
        with App(command=[*command, "--server.headless=true"], cwd=tmp_path, PYTHONPATH="") as app:
            chats(visit, app)
    assert server.headers[0]["authorization"] == "Bearer secret-key"


def test_a_taken_port_is_named():
    with Scripted() as server:
        port = server.url.split(":")[2].removesuffix("/v1")
        ran = subprocess.run(
            [*TOOLGLASS, "--port", port], capture_output=True, text=True, cwd=ROOT, timeout=60
        )
    assert ran.returncode == 1
    assert f"Port {port} is in use" in ran.stderr
