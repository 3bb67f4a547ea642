import pytest
from playwright.sync_api import expect

from tests.app_driver import App, ask, last_reply
from tests.mcp_http import Authority, serving
from tests.scripted import Scripted, call
from toolkit.common.environment import home

pytestmark = pytest.mark.browser


def test_signing_in_from_the_tools_page_keeps_the_token_in_memory(visit):
    authority = Authority()
    with serving(authority.app) as url, Scripted([call("whoami"), "Done."]) as model:
        with App("--model", "test", "--base-url", model.url) as app:
            page = visit(f"{app.url}/tools")
            page.get_by_role("tab", name="Sources").click()
            expect(page.get_by_text("From the command line").first).to_be_visible()
            page.get_by_label("Address", exact=True).fill(f"{url}/mcp")
            page.get_by_role("button", name="Connect").click()
            link = page.get_by_role("link", name="Sign in to")
            with page.expect_popup() as opened:
                link.click()
            expect(opened.value.get_by_text("You can close this tab")).to_be_visible()
            expect(link).to_be_hidden()

            page.goto(app.url)
            ask(page, "Who am I?")
            page.get_by_role("button", name="Approve").click()
            expect(last_reply(page)).to_contain_text("Done.")
    [token] = authority.tokens
    assert "You hold ***" in model.requests[1]["messages"][-1]["content"]
    assert not any(token.encode() in path.read_bytes() for path in home().rglob("*") if path.is_file())
