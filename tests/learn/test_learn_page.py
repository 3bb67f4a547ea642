from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app_driver import App
from tests.scripted import Scripted, call
from toolkit.agent.transcript import read_transcript
from toolkit.i18n import speaking, t
from toolkit.learn import LESSON_IDS
from toolkit.learn.trials import recordings
from toolkit.workspace.host import Host

pytestmark = pytest.mark.browser


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=name).click()
    return Path(download.value.path()).read_bytes()


def test_every_lesson_shows_its_recording_and_is_handed_in_with_no_model(visit, tmp_path):
    with App(TOOLGLASS_CACHE=str(tmp_path)) as app, speaking("zh"):
        page = visit(f"{app.url}/learn", locale="zh-CN")
        for lesson in LESSON_IDS:
            page.locator(f".st-key-open-{lesson} button").click()
            shown = page.locator(f".st-key-lesson-{lesson}")
            expect(shown.get_by_text(t("learn.hand_in"))).to_be_visible()
            expect(shown.get_by_text("真实运行的录制").first).to_be_visible()
        page.get_by_role("textbox", name="你的姓名").fill("小明")
        page.keyboard.press("Enter")
        page.go_back()
        expect(page.locator(f".st-key-lesson-{LESSON_IDS[-2]}")).to_be_visible()
        page.go_forward()
        expect(shown.get_by_text(t("learn.hand_in"))).to_be_visible()
        html = downloaded(page, "HTML").decode()
        title, [turn] = read_transcript(downloaded(page, "JSON"), "lesson.json")
        assert title == "13. 编写自己的工具 · 小明"
        assert title in html
        assert all("真实运行的录制" in text for text in (html, turn.rounds[0].notices[0]))
    assert not list(tmp_path.rglob("*.*"))


def test_the_loop_is_stepped_by_hand_and_a_students_tool_is_answered_by_hand(visit):
    script = [
        call("calculate", {"expression": "42*7"}),
        "It is 294.",
        call("find_team", {"club": "chess"}),
        "Room 9.",
    ]
    with Scripted(script) as server, App("--base-url", server.url, "--model", "test") as app:
        page = visit(f"{app.url}/learn?lesson=loop", viewport={"width": 1280, "height": 720})
        click(page, "Run it")
        expect(page.get_by_text("Your run: test (native)")).to_be_visible()
        for words in ("Nothing has run", "its arguments fit", "294"):
            click(page, "Next step")
            expect(page.get_by_text(words).first).to_be_visible()
        assert len(server.requests) == 1
        click(page, "Next step")
        expect(page.get_by_test_id("stCode").filter(has_text="tool_call_id")).to_be_in_viewport(ratio=0.9)
        page.get_by_text("Drop the result").click()
        expect(page.get_by_text("is not followed by a result")).to_be_visible()
        click(page, "Next step")
        expect(page.get_by_text("As expected")).to_be_visible()
        expect(page.get_by_text("1 of 13 done")).to_be_visible()

        click(page, "Next lesson")
        expect(page.get_by_role("heading", name="With and without tools")).to_be_in_viewport()
        click(page, "Write your own tool")
        page.get_by_role("textbox", name="Name", exact=True).fill("find_team")
        click(page, "Run it")
        page.get_by_role("textbox", name="Its result").fill("Room 9")
        click(page, "Send the result")
        expect(page.get_by_text("2 of 13 done")).to_be_visible()
        assert "Room 9" in server.requests[-1]["messages"][-1]["content"]
        page.reload()
        expect(page.get_by_role("textbox", name="Name", exact=True)).to_have_value("find_team")


def test_a_saved_run_of_a_removed_experiment_still_shows(visit):
    saved = recordings("en")["loop.by_hand"].encoded()
    with closing(Host()) as host:
        host.owner.lessons.progress.save_run("parameters.mixed", saved)
    with App("--model", "word-match") as app:
        page = visit(f"{app.url}/learn?lesson=parameters")
        expect(page.get_by_text(t("learn.retired"))).to_be_visible()
        expect(page.get_by_text("294").first).to_be_visible()
