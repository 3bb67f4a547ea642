import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app_driver import App, ask, attach, edit_description, last_reply, sidebar_tool
from tests.fakes import until
from tests.scripted import Scripted, call, calls, error, text

pytestmark = pytest.mark.browser

SLOW_TOOL = '''
import time
from pathlib import Path
from toolkit import tool

@tool(read_only=True)
def slow() -> str:
    """Wait for a file."""
    with Path("runs").open("a") as runs:
        runs.write("x")
    while not Path("go").exists():
        time.sleep(0.02)
    return "waited"
'''
MAIL = {"to": "team@example.com", "subject": "Hello", "body": "Hi"}


def served_by(server, *options, **environment):
    return App("--base-url", server.url, "--model", "test", *options, **environment)


def offered(request):
    return {each["function"]["name"]: each["function"] for each in request.get("tools", [])}


def test_a_step_shows_its_call_and_the_sidebar_changes_the_next_request(visit):
    def model(request):
        if request["messages"][-1]["role"] == "tool":
            return text("It is 294.")
        if "poem" in offered(request).get("calculate", {"description": "poem"})["description"]:
            return text("I have no calculator.")
        return call("calculate", {"expression": "42 * 7"}, usage=(50, 9))

    with Scripted(model) as server, served_by(server) as app:
        page = visit(app.url)
        page.get_by_role("button", name="What is 42 * 7?").click()
        expect(last_reply(page)).to_contain_text("It is 294.")
        last_reply(page).locator("summary", has_text="calculate").click()
        expect(last_reply(page).get_by_text("50 tokens in, 9 out")).to_be_visible()
        expect(last_reply(page)).to_contain_text(offered(server.requests[0])["calculate"]["description"])
        page.get_by_role("button", name="Requests").click()
        expect(last_reply(page)).to_contain_text('"stream": true')
        page.get_by_role("button", name="Hide requests").click()
        expect(last_reply(page)).not_to_contain_text('"stream": true')
        last_reply(page).locator("summary", has_text="calculate").click()

        edit_description(page, "calculate", "Writes a poem.")
        expect(page.get_by_text("With today's tools it would go to no tool")).to_be_visible()
        expect(page.get_by_text("1 of 1 past turns would route differently")).to_be_visible()
        page.get_by_role("button", name="Replay").click()
        page.get_by_role("menuitem", name="With today's tools").click()
        expect(page.locator("ins", has_text="poem")).to_be_visible()
        expect(
            page.get_by_test_id("stColumn").filter(has=page.get_by_text("Now", exact=True))
        ).to_contain_text("I have no calculator.")

        sidebar_tool(page, "calculate").get_by_role("button", name="Reset").click()
        expect(sidebar_tool(page, "calculate").get_by_text("edited", exact=True)).to_have_count(0)
        sidebar_tool(page, "calculate").get_by_text("calculate", exact=True).click()
        expect(page.get_by_text("6 of 7 on")).to_be_visible()
        ask(page, "And 6 * 7?")
        expect(page.get_by_test_id("stChatMessage")).to_have_count(4)
        expect(last_reply(page)).to_contain_text("No tool was called")
        assert "calculate" not in offered(server.requests[-1])

        page.reload()
        expect(page.get_by_test_id("stChatMessage")).to_have_count(4)
        expect(page.get_by_text("6 of 7 on")).to_be_visible()


def test_widgets_pages_and_a_crash_mid_turn_lose_nothing_and_run_nothing_twice(visit, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_TOOL)
    options = ("--tools", "slow.py", "--tools", "builtin")
    script = [call("slow"), "All done.", call("slow"), "Still here."]
    with Scripted(script) as server:
        with served_by(server, *options, cwd=tmp_path) as app:
            page = visit(app.url)
            ask(page, "Go slowly")
            expect(last_reply(page)).to_contain_text("running")
            sidebar_tool(page, "slow").get_by_role("button", name="Edit").click()
            page.get_by_role("link", name="Settings").click()
            expect(page.get_by_text("Your own endpoint")).to_be_visible()
            page.get_by_role("link", name="Chat").click()
            expect(last_reply(page)).to_contain_text("running")
            (tmp_path / "go").touch()
            expect(last_reply(page)).to_contain_text("All done.")
            assert (tmp_path / "runs").read_text() == "x"

            (tmp_path / "go").unlink()
            ask(page, "Again")
            until(lambda: page.wait_for_timeout(20) or (tmp_path / "runs").read_text() == "xx")
            query = page.url.partition("?")[2]
            app.process.kill()
        with served_by(server, *options, cwd=tmp_path) as app:
            page = visit(f"{app.url}?{query}")
            expect(last_reply(page)).to_contain_text("The app closed before this turn ended")
            expect(page.get_by_text("All done.")).to_be_visible()
            ask(page, "Are you there?")
            expect(last_reply(page)).to_contain_text("Still here.")
            assert (tmp_path / "runs").read_text() == "xx"


def test_stop_and_approval(visit):
    script = [
        text("Never finished", end="hang", delay=60),
        *[call("send_email", MAIL), "Not sent."],
        *[call("send_email", MAIL), "Drafted."],
        *[call("send_email", MAIL), "Drafted again."],
    ]
    with Scripted(script) as server, served_by(server) as app:
        page = visit(app.url)
        ask(page, "Hang")
        until(lambda: page.wait_for_timeout(20) or server.requests)
        page.get_by_test_id("stBottom").get_by_role("button", name="Stop").click()
        expect(last_reply(page)).to_contain_text("Stopped")

        ask(page, "Mail")
        page.get_by_role("button", name="Deny").click()
        expect(last_reply(page)).to_contain_text("Not sent.")
        assert "denied" in server.requests[-1]["messages"][-1]["content"]

        ask(page, "Mail after all")
        page.get_by_role("textbox", name="subject").fill("Edited")
        page.get_by_role("button", name="Always allow").click()
        expect(last_reply(page)).to_contain_text("Drafted.")
        with page.expect_download() as download:
            page.get_by_role("button", name=re.compile("Download .*eml")).click()
        assert "Subject: Edited" in Path(download.value.path()).read_text()

        ask(page, "Once more")
        expect(last_reply(page)).to_contain_text("Drafted again.")


def test_uploads_reach_the_model_and_tables_show_as_tables(visit, tmp_path):
    (tmp_path / "pets.csv").write_text("name;legs\nspider;8\nhen;2\n")
    script = [calls(("query_data", {"sql": "SELECT * FROM pets"}), ("nonsense", {})), "Two pets."]
    with Scripted(script) as server, served_by(server) as app:
        page = visit(app.url)
        attach(page, tmp_path / "pets.csv")
        ask(page, "List my pets")
        expect(page.get_by_test_id("stChatMessage").first).to_contain_text("pets.csv")
        expect(last_reply(page)).to_contain_text("Two pets.")
        assert "legs" in offered(server.requests[0])["query_data"]["description"]
        expect(last_reply(page).locator(".step", has_text="nonsense")).to_contain_text("failed")
        expect(last_reply(page).get_by_role("cell", name="spider")).to_be_visible()
        ask(page, "Thanks")
        expect(page.get_by_test_id("stChatMessage").nth(2)).to_have_text(re.compile(r"Thanks$"))


def test_model_text_stays_text_and_loads_nothing(visit):
    with Scripted() as elsewhere:
        image = f"![x]({elsewhere.url}/pixel.png)"
        literal = "$HOME/$USER :red[alert] 6*7*8 2**3**4 10~20 and 30~40 <b>bold</b>"
        script = [call("calculate", {"expression": image}), f"{literal} {image} **strong**"]
        with Scripted(script) as server, served_by(server) as app:
            page = visit(app.url)
            foreign = []
            page.on("request", lambda sent: sent.url.startswith(elsewhere.url) and foreign.append(sent.url))
            ask(page, image)
            expect(last_reply(page).locator("strong", has_text="strong")).to_be_visible()
            assert literal in last_reply(page).inner_text().replace("\u2060", "")
            assert foreign == []
            expect(page.get_by_test_id("stChatMessage").locator("img")).to_have_count(0)


def test_prompted_is_offered_when_the_endpoint_has_no_tools(visit):
    def model(request):
        return error(400, "test does not support tools") if "tools" in request else "Hello there."

    with Scripted(model) as server, served_by(server) as app:
        page = visit(app.url)
        ask(page, "Hi")
        page.get_by_role("button", name="Ask again with tools listed in the prompt").click()
        expect(last_reply(page)).to_contain_text("Hello there.")


def test_chats_are_renamed_reopened_and_deleted_in_chinese(visit):
    with Scripted(["你好。"]) as server, served_by(server) as app:
        page = visit(app.url, locale="zh-CN")
        ask(page, "你好")
        expect(last_reply(page)).to_contain_text("没有调用工具")
        assert "算术" in server.requests[0]["messages"][0]["content"]
        page.get_by_role("button", name="对话记录").click()
        page.get_by_label("当前对话的名称").fill("问候")
        page.get_by_label("当前对话的名称").press("Enter")

        other = visit(app.url, locale="zh-CN")
        other.get_by_role("button", name="对话记录").click()
        other.get_by_role("button", name="问候").click()
        expect(last_reply(other)).to_contain_text("你好。")
        other.get_by_role("button", name="删除当前对话").click()
        other.get_by_role("menuitem", name="确定永久删除").click()
        expect(other.get_by_test_id("stChatMessage")).to_have_count(0)
