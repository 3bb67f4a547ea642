from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.app_driver import App, ask, edit_description, last_reply, sidebar_tool
from tests.scripted import Scripted, call

pytestmark = pytest.mark.browser
CANARY = "canary-0123456789"


@pytest.fixture
def app():
    def model(request):
        is_tuned = request["tools"][0]["function"]["description"] == "Does sums."
        return call("tool_a") if is_tuned else "Hello."

    with Scripted(model) as server:
        endpoint = {"OPENAI_BASE_URL": server.url, "OPENAI_MODEL_NAME": "test", "OPENAI_API_KEY": CANARY}
        with App("--classroom", SMTP_HOST="127.0.0.1", SMTP_PORT="1", **endpoint) as served:
            yield served


def join(page, name, code=None):
    page.get_by_label("Your name").fill(name)
    if code:
        page.get_by_label("Code").fill(code)
    page.get_by_role("button", name="Join").dblclick()
    expect(page.get_by_test_id("stMain").or_(page.get_by_test_id("stChatInput")).first).to_be_visible()
    return page


def pick(page, box, option):
    page.get_by_role("combobox", name=box).click()
    page.get_by_role("option", name=option).click()


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return Path(download.value.path()).read_text(encoding="utf-8-sig")


def test_a_visitor_gets_nothing_without_the_code_and_a_student_only_their_own(visit, app, tmp_path):
    for path in ("/", "/classroom", "/media/x", "/_stcore/health", "/join?teacher=x"):
        assert httpx2.get(app.url + path, trust_env=False).status_code == 403
    with pytest.raises(InvalidStatus):
        connect(f"ws://127.0.0.1:{app.port}/_stcore/stream", proxy=None)

    first = join(visit(app.url), "First", app.link("code").partition("=")[2].lower())
    ask(first, "My secret")
    expect(last_reply(first)).to_contain_text("Hello.")
    edit_description(first, "get_weather", "Private edit.")
    (tmp_path / "diary.txt").write_text("Dear diary")
    first.get_by_text("Files (0)").click()
    first.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(tmp_path / "diary.txt")
    expect(first.get_by_text("Files (1)")).to_be_visible()
    first.reload()
    for kept in ("My secret", "Private edit.", "Files (1)"):
        expect(first.get_by_text(kept)).to_be_visible()
    first.get_by_role("button", name="Chats").click()
    assert "First #1 · My secret" in downloaded(first, "HTML")

    second, received = visit("about:blank"), []
    second.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    second.goto(app.link("code"))
    join(second, "Second").goto(first.url)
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
        pick(second, "Look at a tool", name)
        for field, value in arguments.items():
            second.get_by_role("textbox", name=f"**{field}**").last.fill(value)
        second.get_by_role("button", name="Run").click()
        expect(second.get_by_text(outcome).first).to_be_visible()
    second.get_by_role("tab", name="Sources").click()
    expect(second.get_by_text("only the teacher").first).to_be_visible()
    assert b"Hello." in b"".join(received)
    for private in (CANARY, "My secret", "Private edit.", "Dear diary"):
        assert private.encode() not in b"".join(received)


def test_a_challenge_from_start_to_leaderboard(visit, app):
    teacher, student = visit(app.link("teacher")), join(visit(app.link("code")), "=1+1")
    expect(teacher.get_by_text("Scan the QR code")).to_be_visible()
    teacher.get_by_role("tab", name="Challenge").click()
    teacher.get_by_role("button", name="Prepare the ready-made challenge").click()
    expect(teacher.get_by_text("The model will need about")).to_be_visible()
    teacher.get_by_role("button", name="Start the challenge").click()
    expect(teacher.get_by_role("heading", name="Leaderboard")).to_be_visible()

    student.get_by_role("link", name="Class").click()
    student.set_viewport_size({"width": 375, "height": 700})
    tokens = student.get_by_text("Your descriptions have about")
    before = tokens.inner_text()
    student.get_by_role("textbox", name="tool_a").fill("Does sums.")
    expect(tokens).not_to_have_text(before)
    student.reload()
    expect(student.get_by_role("textbox", name="tool_a")).to_have_value("Does sums.")
    student.get_by_role("button", name="Try the visible cases").click()
    expect(student.get_by_text("Last try")).to_be_visible()
    mark = student.get_by_text("went to").first
    expect(mark).to_be_visible()
    assert mark.evaluate("mark => mark.getBoundingClientRect().right") <= 375
    student.get_by_role("button", name="Submit").click()
    student.get_by_role("menuitem", name="Yes, these are final").click()
    expect(student.get_by_text("Submitted:")).to_be_visible()
    expect(student.get_by_test_id("stTable").last).to_contain_text("=1+1 #1")

    teacher.get_by_role("button", name="Refresh").click()
    results = downloaded(teacher, "Download the results")
    assert all(cell in results for cell in ('"\'=1+1 #1"', "test (native)", "Does sums."))
    teacher.get_by_role("tab", name="Progress").click()
    assert '"\'=1+1 #1"' in downloaded(teacher, "Download as CSV")


def test_the_teacher_shares_a_tool_restarts_and_removes_a_student(visit, tmp_path):
    (tmp_path / "clubs.json").write_text('[{"name": "find_club"}, {"name": "read_marks"}]')
    app = App("--classroom", "--model", "word-match", "--tools", tmp_path / "clubs.json")
    with app:
        teacher = visit(app.link("teacher"))
        pick(teacher, "Your tools that students may use", "find_club")
        student = join(visit(f"{app.url}/tools?from=link"), "Stays", app.link("code").partition("=")[2])
        assert student.url == f"{app.url}/tools?from=link"
        leaver = join(visit(app.link("code")), "Leaves")
        expect(sidebar_tool(leaver, "find_club")).to_be_visible()
        expect(sidebar_tool(leaver, "read_marks")).to_have_count(0)
    with app:
        expect(teacher.get_by_text("Open the new teacher's link")).to_be_visible(timeout=40_000)
        teacher.goto(app.link("teacher"))
        expect(teacher.get_by_test_id("stMultiSelect")).to_contain_text("find_club")
        teacher.get_by_role("tab", name="Progress").click()
        pick(teacher, "Which students", "Leaves #2")
        teacher.keyboard.press("Escape")
        teacher.get_by_role("button", name="Remove (1)").click()
        teacher.get_by_role("menuitem", name="Yes, remove 1 of 2").click()
        expect(teacher.get_by_text("Students: 1")).to_be_visible()
        student.goto(f"{app.url}/classroom")
        expect(student.get_by_label("Your name")).to_have_value("Stays")
        leaver.reload()
        expect(leaver.get_by_role("button", name="Join")).to_be_visible()
