import json
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.app_driver import App, ask, edit_description, last_reply, sidebar_tool
from tests.scripted import Scripted, call
from toolkit.common.environment import home

pytestmark = pytest.mark.browser


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).press("Enter")


def test_the_first_visit_offers_the_download_and_settings_connect_an_endpoint(visit, tmp_path):
    canary = "canary-0123456789"
    with Scripted([call("ping"), "Hello."], models=["small", "large"]) as server:
        with App(TOOLGLASS_CACHE=str(tmp_path), HF_HOME=str(tmp_path)) as app:
            page = visit(app.url)
            expect(page.get_by_role("button", name="Download the model (1.9 GB)")).to_be_visible()
            page.get_by_role("link", name="Use my own endpoint").click()
            fill(page, "Address (base URL)", server.url)
            fill(page, "API key", canary)
            page.get_by_role("button", name="List models").click()
            page.get_by_role("combobox", name="The endpoint's models").click()
            page.get_by_role("option", name="large").click()
            expect(page.get_by_label("Model name")).to_have_value("large")
            page.get_by_role("button", name="Test the connection").click()
            expect(page.get_by_test_id("stAlertContentSuccess")).to_contain_text("large")
            page.get_by_role("button", name="Use this endpoint").click()
            expect(page.get_by_text("Saved.")).to_be_visible()
            assert canary not in page.content()
            page.get_by_role("link", name="Chat").click()
            ask(page, "Hi")
            expect(last_reply(page)).to_contain_text("Hello.")
        assert server.headers[-1]["authorization"] == f"Bearer {canary}"
    assert not any(canary.encode() in path.read_bytes() for path in home().iterdir() if path.is_file())


def test_the_tools_page_runs_adds_groups_and_exports_tools(visit):
    pasted = [{"name": f"widget_{n}", "description": f"Count widgets of kind {n}."} for n in range(20)]
    with Scripted([call("roll_die", {"sides": 6}), "You rolled 4."]) as server:
        with App("--base-url", server.url, "--model", "test") as app:
            page = visit(f"{app.url}/tools")
            page.get_by_role("textbox", name="expression").fill("111*111")
            page.get_by_role("button", name="Run").click()
            expect(page.get_by_text("12321")).to_be_visible()

            page.get_by_role("tab", name="Sources").click()
            page.get_by_label("Or paste them").fill('{"mcpServers": {"x": {"command": "true"}}}')
            page.get_by_role("button", name="Add the tools").click()
            expect(page.get_by_test_id("stAlertContentError")).to_contain_text("command line")
            page.get_by_label("Or paste them").fill(json.dumps(pasted))
            page.get_by_role("button", name="Add the tools").click()
            expect(page.get_by_text("Tools: 20")).to_be_visible()

            page.get_by_role("tab", name="Define a tool").click()
            page.get_by_role("textbox", name="Name", exact=True).fill("roll_die")
            page.get_by_role("textbox", name="Description").fill("Roll a die.")
            page.get_by_role("button", name="Add the tool", exact=True).click()
            expect(page.get_by_text("Added roll_die")).to_be_visible()

            page.get_by_role("link", name="Chat").click()
            page.get_by_role("button", name="pasted-").click()
            expect(page.get_by_text("8 of 28 on")).to_be_visible()
            fill(page, "Search tools", "roll")
            expect(sidebar_tool(page, "calculate")).to_have_count(0)
            edit_description(page, "roll_die", "Roll a fair die.")
            ask(page, "Roll")
            page.get_by_label("Its result").fill('{"face": 4}')
            page.get_by_role("button", name="Send the result").click()
            expect(last_reply(page)).to_contain_text("You rolled 4.")
            assert json.loads(server.requests[-1]["messages"][-1]["content"])["data"] == {"face": 4}

            page.get_by_role("link", name="Tools").click()
            page.get_by_role("tab", name="Export").click()
            with page.expect_download() as download:
                page.get_by_role("button", name="Anthropic").click()
            assert "Roll a fair die." in Path(download.value.path()).read_text()


def test_a_saved_source_shows_its_error_or_its_new_text_beside_the_edit(visit, tmp_path):
    source = tmp_path / "mine.py"
    code = 'from toolkit import tool\n\n@tool\ndef greet() -> str:\n    """Say hello."""\n    return "hi"\n'
    source.write_text(code)
    with App("--model", "word-match", "--tools", source) as app:
        page = visit(app.url)
        edit_description(page, "greet", "Wave at people.")
        source.write_text(code + "def broken(:\n")
        page.reload()
        expect(page.get_by_test_id("stSidebar")).to_contain_text("line 7")
        source.write_text(code.replace("Say hello.", "Say goodbye."))
        sidebar_tool(page, "greet").get_by_role("button", name="Edit").click()
        expect(page.locator("ins", has_text="goodbye")).to_be_visible()
        expect(page.get_by_role("textbox", name="Description")).to_have_value("Say goodbye.")
        page.get_by_role("button", name="Use my edit").click()
        expect(page.get_by_role("textbox", name="Description")).to_have_value("Wave at people.")

        page.get_by_role("button", name="Reset").first.click()
        expect(page.get_by_role("textbox", name="Description")).to_have_value("Say goodbye.")
        page.get_by_role("button", name="Versions").click()
        page.get_by_role("button", name="Restore").nth(1).click()
        expect(page.get_by_role("textbox", name="Description")).to_have_value("Wave at people.")


def test_other_sites_are_kept_out():
    with App("--model", "word-match") as app:
        own = httpx2.get(app.url, trust_env=False)
        assert (own.status_code, "default-src 'self'" in own.headers["content-security-policy"]) == (
            200,
            True,
        )
        for headers in ({"Host": "example.com"}, {"Origin": "http://127.0.0.1:1"}):
            assert httpx2.get(app.url, headers=headers, trust_env=False).status_code == 403
        with pytest.raises(InvalidStatus):
            connect(f"ws://127.0.0.1:{app.port}/_stcore/stream", origin="http://localhost:1", proxy=None)
