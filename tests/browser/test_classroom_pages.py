import json
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.app_driver import App, ask, edit_description, last_reply
from tests.scripted import Scripted, call

pytestmark = pytest.mark.browser
CANARY = "canary-0123456789"


@pytest.fixture
def app():
    def model(request):
        is_tuned = request["tools"][0]["function"]["description"] == "Does sums."
        return call("calculate", {"expression": "1+1"}) if is_tuned else "Hello."

    with Scripted(model) as server:
        endpoint = {"OPENAI_BASE_URL": server.url, "OPENAI_MODEL_NAME": "test", "OPENAI_API_KEY": CANARY}
        with App("--classroom", SMTP_HOST="127.0.0.1", SMTP_PORT="1", **endpoint) as served:
            yield served


def test_a_visitor_gets_nothing_without_the_code_and_a_student_only_their_own(visit, app, tmp_path):
    for path in ("/", "/classroom", "/media/x", "/_stcore/health", "/join?teacher=x"):
        assert httpx2.get(app.url + path, trust_env=False).status_code == 403
    with pytest.raises(InvalidStatus):
        connect(f"ws://127.0.0.1:{app.port}/_stcore/stream", proxy=None)

    first = visit(app.url)
    first.get_by_role("textbox").fill(app.link("code").partition("=")[2].lower())
    first.get_by_role("button", name="Join").click()
    ask(first, "My secret")
    expect(last_reply(first)).to_contain_text("Hello.")
    edit_description(first, "get_weather", "Private edit.")
    (tmp_path / "diary.txt").write_text("Dear diary")
    first.get_by_text("Files (0)").click()
    first.locator("input[type=file]").set_input_files(tmp_path / "diary.txt")
    expect(first.get_by_text("Files (1)")).to_be_visible()
    first.reload()
    for kept in ("My secret", "Private edit.", "Files (1)"):
        expect(first.get_by_text(kept)).to_be_visible()

    second, received = visit("about:blank"), []
    second.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    second.goto(app.link("code"))
    second.goto(first.url)
    expect(second.get_by_text("Files (0)")).to_be_visible()
    ask(second, "Hi")
    expect(last_reply(second)).to_contain_text("Hello.")
    second.get_by_role("button", name="Requests").click()
    second.get_by_role("link", name="Settings").click()
    expect(second.get_by_text("Round limit")).to_be_visible()
    expect(second.get_by_text("Your own endpoint")).to_have_count(0)
    second.get_by_role("link", name="Tools").click()
    mail = {"to": "team@example.com", "subject": "Hi", "body": "Hi"}
    for name, arguments, outcome in [
        ("read_file", {"name": str(tmp_path / "diary.txt")}, "no file"),
        ("send_email", mail, "Download draft"),
    ]:
        second.get_by_role("combobox", name="Look at a tool").click()
        second.get_by_role("option", name=name).click()
        second.locator(f".st-key-by-hand-{name} textarea").fill(json.dumps(arguments))
        second.get_by_role("button", name="Run").click()
        expect(second.get_by_text(outcome).first).to_be_visible()
    second.get_by_role("tab", name="Sources").click()
    expect(second.get_by_text("only the teacher").first).to_be_visible()
    assert b"Hello." in b"".join(received)
    for private in (CANARY, "My secret", "Private edit.", "Dear diary"):
        assert private.encode() not in b"".join(received)


def test_a_challenge_from_start_to_leaderboard(visit, app):
    teacher, student = visit(app.link("teacher")), visit(app.link("code"))
    expect(teacher.get_by_text("Scan the QR code")).to_be_visible()
    teacher.get_by_role("tab", name="Challenge").click()
    teacher.get_by_role("button", name="Prepare the ready-made challenge").click()
    expect(teacher.get_by_text("The model will need about")).to_be_visible()
    teacher.get_by_role("button", name="Start the challenge").click()
    expect(teacher.get_by_role("heading", name="Leaderboard")).to_be_visible()

    student.get_by_role("link", name="Class").click()
    student.get_by_label("Your name").fill("=1+1")
    student.get_by_role("textbox", name="calculate").fill("Does sums.")
    student.get_by_role("button", name="Try the visible cases").click()
    expect(student.get_by_text("Last try")).to_be_visible()
    student.get_by_role("button", name="Submit").click()
    student.get_by_role("menuitem", name="Yes, these are final").click()
    expect(student.get_by_text("Submitted:")).to_be_visible()
    expect(student.get_by_test_id("stDataFrame").last).to_contain_text("=1+1 #1")

    teacher.get_by_role("tab", name="Progress").click()
    with teacher.expect_download() as download:
        teacher.get_by_role("button", name="Download as CSV").click()
    assert '"\'=1+1 #1"' in Path(download.value.path()).read_text(encoding="utf-8-sig")
