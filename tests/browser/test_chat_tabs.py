import json
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.app_driver import App, ask, attach, last_reply, sidebar_tool
from tests.fakes import until
from tests.scripted import Scripted, call, calls
from tests.store.old_data import files_holding

pytestmark = pytest.mark.browser


def served_by(server):
    return App("--base-url", server.url, "--model", "test")


def test_the_approval_form_marks_checks_and_survives_a_reload(visit):
    script = [call("send_email", {"to": "ann@example.com", "subject": "Hi", "body": "One"}), "Drafted."]
    with Scripted(script) as server, served_by(server) as app:
        page = visit(app.url)
        ask(page, "Mail ann@example.org")
        form = page.locator("[class*=st-key-approval-]")
        to, body = form.get_by_role("textbox").first, form.get_by_role("textbox", name="body")
        expect(form).to_contain_text("made up: ann@example.com")
        to.fill("ann@example")
        expect(form).to_contain_text("is not an email address")
        expect(form.get_by_role("button", name="Approve")).to_be_disabled()
        to.fill("ann@example.org")
        body.press("End")
        body.press_sequentially("\nTwo")

        other = visit(page.url)
        expect(other.get_by_role("textbox", name="body")).to_have_value("One\nTwo")
        page.reload()
        expect(to).to_have_value("ann@example.org")
        expect(form).not_to_contain_text("made up")
        form.get_by_role("button", name="Edit as JSON").click()
        edited = {"to": "ann@example.org", "subject": "Later", "body": "One\nTwo"}
        form.get_by_role("textbox", name="Arguments").fill(json.dumps(edited))
        form.get_by_role("button", name="Edit as a form").click()
        expect(form.get_by_role("textbox", name="subject")).to_have_value("Later")
        form.get_by_role("button", name="Approve").dblclick()
        expect(last_reply(other)).to_contain_text("Drafted.")
        assert (
            json.loads(server.requests[1]["messages"][-2]["tool_calls"][0]["function"]["arguments"]) == edited
        )
        assert len(server.requests) == 2


def test_edits_to_a_waiting_call_outlast_a_restart_but_not_their_chat(visit):
    mail = {"to": "ann@example.com", "subject": "Hi", "body": "One"}
    with Scripted([call("send_email", mail)]) as server:
        app = served_by(server)
        with app:
            page = visit(app.url)
            ask(page, "Mail Ann")
            form = page.locator("[class*=st-key-approval-]")
            expect(form.get_by_role("button", name="Approve")).to_be_enabled()
            form.get_by_role("textbox").first.fill("private@example.org")
            expect(form).not_to_contain_text("made up")
            assert files_holding("private@example.org")
        with app:
            page.reload()
            expect(form.get_by_role("textbox").first).to_have_value("private@example.org")
        with app:
            page.reload()
            page.get_by_role("button", name="Chats").click()
            page.get_by_role("button", name="Delete this chat").click()
            page.get_by_role("menuitem").click()
            expect(form).to_have_count(0)
            assert files_holding("private@example.org") == []


def test_widgets_that_load_slowly_erase_nothing(visit):
    mail = {"to": "ann@example.com", "subject": "Hi", "body": "One"}
    with Scripted([call("send_email", mail)]) as server, served_by(server) as app:
        page, held = visit("about:blank"), []
        page.route(
            re.compile(r"/js/(Checkbox|Selectbox|TextInput|TextArea)\."), lambda route: held.append(route)
        )
        page.goto(app.url)
        ask(page, "Mail Ann")
        expect(page.get_by_role("button", name="Approve")).to_be_visible()
        page.get_by_role("button", name="Chats").click()
        expect(page.get_by_role("button", name="Delete this chat")).to_be_visible()
        page.keyboard.press("Escape")
        assert len(held) == 4
        for route in held:
            route.continue_()
        expect(page.get_by_role("textbox", name="body")).to_have_value("One")
        expect(sidebar_tool(page, "send_email").locator("input")).to_be_checked()
        page.get_by_role("button", name="Approve").click()
        until(lambda: len(server.requests) > 1)
        sent = server.requests[1]
        assert json.loads(sent["messages"][-2]["tool_calls"][0]["function"]["arguments"]) == mail
        assert sent["tools"] == server.requests[0]["tools"]


def test_a_turn_with_many_steps_waits_for_a_click_once_it_is_past(visit):
    sums = calls(*(("calculate", {"expression": f"{n}+1"}) for n in range(31)))
    with Scripted([sums, "Added.", "Hello."]) as server, served_by(server) as app:
        page = visit(app.url)
        ask(page, "Add them")
        expect(last_reply(page)).to_contain_text("Added.")
        ask(page, "Hi")
        expect(last_reply(page)).to_contain_text("Hello.")
        expect(page.get_by_test_id("stChatMessage")).to_have_count(2)
        page.get_by_role("button", name="earlier").click()
        expect(page.get_by_test_id("stChatMessage")).to_have_count(4)


def test_tabs_follow_one_chat_and_back_goes_back(visit):
    may_answer = threading.Event()

    def model(request):
        question = request["messages"][-1]["content"]
        if question == "Slow":
            may_answer.wait(30)
        return f"About {question}."

    with Scripted(model) as server, served_by(server) as app:
        page = visit(app.url)
        ask(page, "First")
        expect(last_reply(page)).to_contain_text("About First.")
        other = visit(page.url)
        expect(last_reply(other)).to_contain_text("About First.")
        ask(page, "Slow")
        expect(other.get_by_text("Slow", exact=True)).to_be_visible()
        ask(other, "Meanwhile")
        expect(other.get_by_text("still answering")).to_be_visible()
        expect(other.get_by_test_id("stChatInputTextArea")).to_have_value("Meanwhile")
        may_answer.set()
        expect(last_reply(other)).to_contain_text("About Slow.")

        page.get_by_role("button", name="New chat").click()
        expect(page.get_by_test_id("stChatMessage")).to_have_count(0)
        page.go_back()
        expect(last_reply(page)).to_contain_text("About Slow.")

        other.get_by_role("button", name="Chats").click()
        other.get_by_role("button", name="Delete this chat").click()
        other.get_by_role("menuitem").click()
        expect(other.get_by_test_id("stChatMessage")).to_have_count(0)
        ask(page, "Afresh")
        expect(last_reply(page)).to_contain_text("About Afresh.")
        expect(page.get_by_test_id("stChatMessage")).to_have_count(2)
        expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("")


def test_bad_files_are_each_named_and_the_question_waits(visit, tmp_path):
    for name in ("one.xlsx", "two.xlsx"):
        (tmp_path / name).write_bytes(b"\x00\x01 not a workbook")
    with Scripted() as server, served_by(server) as app:
        page = visit(app.url)
        attach(page, tmp_path / "one.xlsx", tmp_path / "two.xlsx")
        ask(page, "Add them up")
        for name in ("one.xlsx", "two.xlsx"):
            expect(page.get_by_role("alert").filter(has_text=name)).to_be_visible()
        expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("Add them up")
        assert server.requests == []
