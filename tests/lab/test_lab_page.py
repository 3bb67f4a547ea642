import json
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app_driver import App, ask, edit_description, sidebar_tool
from tests.fakes import until
from tests.lab.lab_kit import overlap_script, topical_cases, write_tools
from tests.scripted import Scripted, call, error
from toolkit.lab.cases import Case
from toolkit.store.cases import CaseStore
from toolkit.store.database import OWNER, Database
from toolkit.ui.lab.case_table import Editing

NOTES = """
from toolkit import tool

@tool(read_only=True)
def find() -> list:
    "Lists notes."
    return [{"id": 7}]

@tool(read_only=True)
def read(id: int) -> str:
    "Reads a note."
    return "Buy milk"
"""
CASES = topical_cases({"sky": ["rain", "snow"], "kitchen": ["bake", "soup"]})


@pytest.fixture
def store():
    return CaseStore(Database(), OWNER)


@pytest.fixture
def server():
    with Scripted(overlap_script) as scripted:
        yield scripted


@pytest.fixture
def app(server, store, tmp_path):
    write_tools(tmp_path / "tools.json", sky="Outdoors.", kitchen="Bake, or make soup.")
    with App("--base-url", server.url, "--model", "test", "--tools", tmp_path / "tools.json") as running:
        yield running


@pytest.fixture
def page(app, visit):
    return visit(f"{app.url}/lab")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name).click()


@pytest.mark.browser
def test_import_run_edit_compare_and_explain(page, store):
    rows = "".join(f"{case.prompt};{case.expected}\n" for case in CASES)
    data = f"提问;预期工具\n{rows}<b>下雨</b> :red[rain];sky\n".encode("utf-16")
    press(page, "Import")
    page.locator("input[type=file]").set_input_files(
        {"name": "c.csv", "mimeType": "text/csv", "buffer": data}
    )
    expect(page.get_by_text("Cases: 31.")).to_be_visible()
    page.keyboard.press("Escape")

    open_tab(page, "Run")
    press(page, "Run 31 cases")
    page.locator(".st-key-lab-matrix").get_by_role("button", name="16 expected sky, got no tool").click()
    expect(page.get_by_role("heading", name="sky → no tool")).to_be_visible()
    page.get_by_role("textbox", name="Description").fill("Outdoors. Knows rain and snow. Is quick.")
    page.get_by_role("textbox", name="Description").press("Control+Enter")
    expect(page.get_by_text("The tools have changed since this run")).to_be_visible()
    press(page, "Run 31 cases")
    expect(page.get_by_text("Better: 48.4% → 100.0%")).to_be_visible()

    open_tab(page, "Compare")
    expect(page.locator("ins", has_text="Knows rain")).to_be_visible()
    with page.expect_download() as download:
        press(page, "HTML report")
    assert "&lt;b&gt;下雨" in Path(download.value.path()).read_text(encoding="utf-8")

    open_tab(page, "Explain")
    page.get_by_role("textbox", name="Prompt").fill("snow")
    press(page, "Explain")
    expect(page.locator(".lab-heat span", has_text="+100")).to_contain_text("Knows rain and snow.")
    assert len(store.all()) == 31


@pytest.mark.browser
def test_a_run_fills_in_live_stops_and_resumes_and_tuning_is_applied(page, store, server):
    store.add(*CASES)
    gate = threading.Event()

    def kitchen_waits(body):
        if "soup" in json.dumps(body["messages"]):
            gate.wait(60)
        return overlap_script(body)

    server.script = kitchen_waits
    open_tab(page, "Run")
    press(page, "Options")
    page.get_by_role("spinbutton", name="Repeats").fill("2")
    page.get_by_text("Ask afresh").click()
    expect(page.get_by_text("2 repeats · Ask afresh")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "Run 30 cases")
    expect(page.get_by_text("0 of 15 · interval")).to_be_visible()
    page.reload()
    expect(page.get_by_text(re.compile(r"\d+ of 60 attempts"))).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("button", name="Resume")).to_be_enabled()
    answered = sum("soup" not in json.dumps(body["messages"]) for body in server.requests)
    open_tab(page, "Cases")
    open_tab(page, "Run")
    expect(page.get_by_text("2 repeats · Ask afresh")).to_be_visible()
    gate.set()
    server.requests.clear()
    press(page, "Resume")
    expect(page.get_by_text("15 of 30 · interval")).to_be_visible()
    assert len(server.requests) == 60 - answered

    open_tab(page, "Tune")
    press(page, "Start tuning")
    expect(page.get_by_text("Better: 50.0% → 100.0%")).to_be_visible()
    page.get_by_text("Accept for").click()
    open_tab(page, "Run")
    open_tab(page, "Tune")
    expect(page.get_by_role("checkbox", name="Accept for")).not_to_be_checked()
    page.get_by_text("Accept for").click()
    press(page, "Apply the rewrites")
    expect(page.get_by_role("button", name="Start tuning")).to_be_visible()
    open_tab(page, "Run")
    press(page, "Run 30 cases")
    expect(page.get_by_text("30 of 30 · interval")).to_be_visible()


@pytest.mark.browser
def test_a_kept_chat_fails_at_its_step_and_opens_as_a_trace(server, visit, tmp_path):
    def script(body):
        results = [message for message in body["messages"] if message["role"] == "tool"]
        if not results:
            return call("find")
        return (
            call("read", {"id": 7}) if len(results) == 1 and "Reads" in json.dumps(body["tools"]) else "Done."
        )

    server.script = script
    (tmp_path / "notes.py").write_text(NOTES)
    with App("--base-url", server.url, "--model", "test", "--tools", tmp_path / "notes.py") as app:
        page = visit(app.url)
        ask(page, "What is in my note?")
        press(page, "Keep as a case")
        expect(page.get_by_text("find > read")).to_be_visible()
        edit_description(page, "read", "Vague.")
        page.goto(f"{app.url}/lab?tab=run")
        press(page, "Run 1 cases")
        expect(page.get_by_text("Missed call at step 2: expected read")).to_be_visible()
        expect(page.locator(".st-key-lab-failure-run .toolglass-trace").first).to_contain_text("find")
        press(page, "Explain step 2")
        expect(page.get_by_text("At step 2 of this case")).to_be_visible()

        open_tab(page, "Grid")
        press(page, "Run the grid (2)")
        expect(page.get_by_role("row", name="My tools now")).to_contain_text("Unclear (+0 −1)")

        server.script = [error(401)]
        open_tab(page, "Cases")
        press(page, "Draft with the model")
        expect(page.get_by_text("requests for drafts failed")).to_be_visible()
        press(page, "Dismiss")
        expect(page.get_by_text("requests for drafts failed")).to_be_hidden()


@pytest.mark.browser
def test_a_rewrite_never_overwrites_a_later_edit_and_ticks_are_kept(app, page, store, visit):
    store.add(*CASES)
    page.goto(f"{app.url}/lab?tab=tune")
    press(page, "Start tuning")
    expect(page.get_by_role("button", name="Apply the rewrites")).to_be_visible()
    chat = visit(app.url)
    edit_description(chat, "sky", "My own words.")
    press(page, "Apply the rewrites")
    expect(page.get_by_role("checkbox", name="Accept for")).to_be_disabled()
    chat.reload()
    sidebar_tool(chat, "sky").get_by_role("button", name="Edit").click()
    expect(chat.get_by_role("textbox", name="Description").first).to_have_value("My own words.")

    open_tab(page, "Cases")
    press(page, "Draft with the model")
    expect(page.get_by_role("button", name="Add 1 drafts")).to_be_visible()
    tick(page, "drafts", 1, 88)
    expect(page.get_by_role("button", name="Add 0 drafts")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Add 0 drafts")).to_be_visible()


def tick(page, table, row, x):
    canvas = page.locator(f"[class*=st-key-{table}] .dvn-scroller")
    canvas.hover(position={"x": x, "y": 35 * row + 17})
    canvas.click(position={"x": x, "y": 35 * row + 17}, delay=100)


def type_in_cell(page, row, x, text):
    """The table is a canvas, so a cell is found by its place."""
    table = page.locator("[class*=st-key-case-table] .dvn-scroller")
    table.dblclick(position={"x": x, "y": 35 * row + 17})
    page.locator("#portal textarea").fill(text)
    page.keyboard.press("Enter")


@pytest.mark.browser
def test_cells_are_saved_one_by_one_from_any_tab_and_after_a_restart(store, visit):
    store.add(Case("one"), Case("two", "calculate"))
    with App("--model", "word-match") as app:
        page, other = visit(f"{app.url}/lab"), visit(f"{app.url}/lab")
        expect(other.get_by_text("Cases: 2.")).to_be_visible()
        type_in_cell(page, 2, 200, "second")
        until(lambda: store.all()[1].prompt == "second")
        type_in_cell(page, 2, 720, "to=bob")
        expect(page.get_by_text("Row 2, Arguments")).to_be_visible()
        type_in_cell(other, 1, 200, "first")
        until(lambda: store.all()[0].prompt == "first")
        type_in_cell(other, 3, 200, "third")
        expect(other.get_by_text("Cases: 3.")).to_be_visible()
    with app:
        page.close()
        expect(other.get_by_role("button", name="Import")).to_be_enabled()
        other.wait_for_function("document.querySelector('[data-test-connection-state=CONNECTED]')")
        type_in_cell(other, 3, 200, "last")
        until(lambda: store.all()[2].prompt == "last")
        tick(other, "case-table", 1, 67)
        press(other, "Delete the ticked cases (1)")
        expect(other.get_by_text("Cases: 2.")).to_be_visible()
    assert store.all() == [Case("second", "calculate"), Case("last")]


def test_a_bad_cell_is_the_only_one_refused(store):
    store.add(Case("one"), Case("two", "a"))
    editing = Editing(list(store.by_id()))
    editing.apply(store, {1: {"prompt": "second"}})
    editing.apply(
        store, {1: {"prompt": "second", "arguments": "to=bob"}, 2: {"prompt": "new", "arguments": "{"}}
    )
    assert store.all() == [Case("one"), Case("second", "a"), Case("new")]
    assert [column for _, column in editing.refused] == ["arguments", "arguments"]


def test_cells_that_need_each_other_are_saved_together(store):
    store.add(Case("one", "a", {"x": 1}))
    editing = Editing(list(store.by_id()))
    editing.apply(store, {0: {"expected": "a > b"}})
    editing.apply(store, {0: {"expected": "a > b", "arguments": '[{"x": 1}, {}]'}})
    assert (store.all(), editing.refused) == ([Case("one", "a > b", [{"x": 1}, {}])], {})


def test_an_edit_from_a_stale_tab_brings_back_no_case(store):
    store.add(Case("one"), Case("two"), Case("three"))
    first, *_ = ids = list(store.by_id())
    stale = Editing(ids)
    store.delete([first])
    Editing(list(store.by_id())).apply(store, {0: {"expected": "a"}})
    stale.apply(store, {0: {"prompt": "gone"}, 1: {"prompt": "second"}})
    assert store.all() == [Case("second", "a"), Case("three")]
    assert list(stale.refused) == [(first, "prompt")]
