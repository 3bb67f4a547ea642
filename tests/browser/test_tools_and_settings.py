import json
from contextlib import closing

import pytest
from mcp.server import MCPServer
from playwright.sync_api import expect

from tests.app_driver import App, ask, last_reply
from tests.fakes import until
from tests.mcp_http import Authority, serving
from tests.scripted import Scripted
from toolkit.store.edits import with_saved_edits
from toolkit.tools.sources import combine, mcp_url_source

pytestmark = pytest.mark.browser

TUTORIAL = """tools = [{"type": "function", "name": "get_weather", "description": "Get the temperature.",
    "parameters": {"type": "object", "properties": {"location": {"type": "string"}}}, "strict": True}]"""
POST = '''
import time
from pathlib import Path
from toolkit import tool

@tool
def post() -> str:
    """Post a note."""
    with Path(__file__).with_name("posted").open("a") as notes:
        notes.write("x")
    time.sleep(float(Path(__file__).with_name("seconds").read_text()))
    return "It is posted."
'''


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def json_file(name, text):
    return {"name": name, "mimeType": "application/json", "buffer": text.encode()}


def test_settings_change_nothing_before_use_and_keep_what_was_typed(visit):
    with Scripted(["From A."]) as a, Scripted(["From B."]) as b:
        with App(OPENAI_BASE_URL=a.url, OPENAI_MODEL_NAME="gpt-4o", OPENAI_API_KEY="key-of-a") as app:
            page, chat = visit(f"{app.url}/settings"), visit(app.url)
            page.get_by_role("combobox", name="Provider").click()
            page.get_by_role("option", name="Azure OpenAI").click()
            expect(page.get_by_text("Replace the part in angle brackets")).to_be_visible()
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
            for label, text in [
                ("Address (base URL)", a.url),
                ("API key", "key-of-b"),
                ("Address (base URL)", b.url),
            ]:
                page.get_by_label(label, exact=True).fill(text)
                page.get_by_label(label, exact=True).press("Enter")
            field(page, "Model name").click()
            page.keyboard.press("End")
            page.keyboard.type("-mini")
            button(page, "Test the connection").click()
            expect(page.get_by_test_id("stAlertContentError")).to_contain_text("gpt-4o-mini")
            ask(chat, "Hi")
            expect(last_reply(chat)).to_contain_text("From A.")

            button(page, "Use this endpoint").click()
            expect(page.get_by_text(f"OPENAI_BASE_URL={b.url}")).to_be_visible()
            ask(chat, "Again")
            expect(last_reply(chat)).to_contain_text("From B.")
            assert b.requests[-1]["model"] == "gpt-4o-mini"

            field(page, "Address (base URL)").fill(f"{b.url}/responses")
            button(page, "Use this endpoint").click()
            expect(page.get_by_role("checkbox", name="Responses API")).to_be_checked()
            button(page, "Test the connection").click()
            expect(page.get_by_test_id("stAlertContentError")).to_be_visible()

            page.get_by_label("Temperature", exact=True).fill("5")
            button(page, "Use this endpoint").click()
            expect(page.get_by_test_id("stAlertContentError")).to_contain_text("from 0 to 2")
        assert b.paths[-1].endswith("/v1/responses")
        assert {sent["authorization"] for sent in a.headers} == {"Bearer key-of-a"}
        assert {sent["authorization"] for sent in b.headers} == {"Bearer key-of-b"}


def test_definitions_are_asked_about_removed_undone_and_reopened(visit):
    with App("--model", "word-match") as app:
        page = visit(f"{app.url}/tools")
        page.get_by_role("tab", name="Sources").click()
        files = [json_file("bad.json", "[{"), json_file("tools.json", json.dumps([{"name": "lookup"}]))]
        page.locator("input[type=file]").set_input_files(files)
        expect(page.get_by_text("tools.json")).to_be_visible()
        page.wait_for_load_state("networkidle")
        button(page, "Add the tools").click()
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text("bad.json")
        button(page, "Remove").click()
        expect(page.get_by_text("Removed tools.json")).to_be_visible()
        field(page, "Or paste them").fill(TUTORIAL)
        button(page, "Add the tools").click()
        expect(page.get_by_text("get_weather(location)")).to_be_visible()
        button(page, "Keep both").dblclick()
        expect(page.get_by_text("is called “my_get_weather”")).to_be_visible()
        expect(button(page, "Remove")).to_have_count(1)
        page.get_by_role("button", name="Undo").click()
        expect(button(page, "Remove")).to_have_count(2)
        button(page, "Open").first.click()
        expect(field(page, "Tool definitions")).to_have_value(TUTORIAL)

        page.get_by_role("tab", name="Define a tool").click()
        field(page, "Name").fill("roll")
        field(page, "Parameter 1").fill("sides")
        button(page, "Add the tool").click()
        expect(page.get_by_text("Added roll")).to_be_visible()
        page.reload()
        page.get_by_role("tab", name="Define a tool").click()
        page.get_by_text("roll", exact=True).locator("visible=true").click()
        expect(field(page, "Parameter 1")).to_have_value("sides")
        expect(page.get_by_role("checkbox", name="Required").first).to_be_checked()
        field(page, "Parameter 1").fill("faces")
        button(page, "Save the changes").click()
        expect(page.get_by_text("Saved roll")).to_be_visible()

        page.get_by_role("tab", name="Groups").click()
        for tool in ("roll", "lookup"):
            field(page, "New group's name").fill("Mine")
            page.get_by_role("combobox", name="Its tools").fill(tool)
            page.get_by_role("option", name=tool, exact=True).click()
            page.keyboard.press("Escape")
            button(page, "Add the group").click()
            expect(page.get_by_role("combobox", name="Mine")).to_be_visible()
        expect(page.get_by_text("There is a group named Mine")).to_be_visible()


@pytest.mark.parametrize("seconds", [0, 1])
def test_a_double_click_runs_a_side_effect_once(visit, tmp_path, seconds):
    (tmp_path / "notes.py").write_text(POST)
    (tmp_path / "seconds").write_text(str(seconds))
    with App("--model", "word-match", "--tools", tmp_path / "notes.py") as app:
        page = visit(f"{app.url}/tools")
        run = page.get_by_role("button", name="Run, with its side effects")
        expect(page.get_by_test_id("stDataFrame")).to_be_visible()
        page.wait_for_load_state("networkidle")
        run.dblclick(delay=100)
        expect(page.get_by_text("It is posted.")).to_be_visible()
        expect(run).to_be_disabled()
        assert (tmp_path / "posted").read_text() == "x"
        button(page, "Clear the result, to run it again").click()
        expect(page.get_by_text("It is posted.")).to_have_count(0)
        run.click()
        expect(page.get_by_text("It is posted.")).to_be_visible()
        assert (tmp_path / "posted").read_text() == "xx"


def connect(page, url):
    field(page, "Address").fill(url)
    button(page, "Connect").click()


def instructions_for_commands(url):
    with closing(mcp_url_source(url)) as source:
        source.wait()
        return with_saved_edits(combine([source]))["hello"].instructions


def test_a_servers_instructions_are_edited_and_switched_and_another_asks_to_sign_in(visit):
    server = MCPServer("shop", instructions="Greet first.")
    server.tool(name="hello")(lambda: "Hello")
    with serving(lambda _: server.streamable_http_app()) as shop, serving(Authority().app) as guarded:
        with App("--model", "word-match") as app:
            page = visit(f"{app.url}/tools")
            page.get_by_role("tab", name="Sources").click()
            connect(page, f"{shop}/mcp")
            page.get_by_text("Instructions from").click()
            text, switch = field(page, "Instructions"), page.get_by_label("Send to the model")
            expect(text).to_have_value("Greet first.")
            expect(switch).to_be_checked()
            text.fill("Greet last.")
            text.press("Control+Enter")
            expect(page.get_by_role("button", name="Reset")).to_be_enabled()
            assert instructions_for_commands(f"{shop}/mcp") == "Greet last."
            page.get_by_text("Send to the model").click()
            until(lambda: instructions_for_commands(f"{shop}/mcp") == "")

            connect(page, f"{guarded}/mcp")
            page.get_by_role("link", name="Sign in to").click()
            expect(page.get_by_text("Tools: 1")).to_have_count(2)
            expect(page.get_by_role("link", name="Sign in to")).to_have_count(0)
