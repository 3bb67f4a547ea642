import json
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app_driver import App
from tests.lab.lab_kit import overlap_script, topical_cases, write_tools
from tests.scripted import Scripted
from toolkit.lab.cases import Case
from toolkit.store.cases import CaseStore
from toolkit.store.database import OWNER, Database
from toolkit.ui.lab.case_table import Editing

CASES = topical_cases({"sky": ["rain", "snow"], "kitchen": ["bake", "soup"]})


@pytest.fixture
def store():
    return CaseStore(Database(), OWNER)


@pytest.fixture
def server():
    with Scripted(overlap_script) as scripted:
        yield scripted


@pytest.fixture
def page(server, store, visit, tmp_path):
    write_tools(tmp_path / "tools.json", sky="Outdoors.", kitchen="Bake, or make soup.")
    with App("--base-url", server.url, "--model", "test", "--tools", tmp_path / "tools.json") as app:
        yield visit(f"{app.url}/lab")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name).click()


@pytest.mark.browser
def test_import_run_edit_compare_and_explain(page, store):
    rows = "".join(f"{case.prompt};{case.expected}\n" for case in CASES)
    data = f"提问;预期工具\n{rows}<b>下雨</b> :red[rain];sky\n".encode("gbk")
    press(page, "Import")
    page.locator("input[type=file]").set_input_files(
        {"name": "c.csv", "mimeType": "text/csv", "buffer": data}
    )
    expect(page.get_by_text("Cases: 31.")).to_be_visible()
    page.keyboard.press("Escape")

    open_tab(page, "Run")
    press(page, "Run 31 cases")
    page.locator(".st-key-lab-matrix").get_by_role("button", name="16").click()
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
    press(page, "Run 30 cases")
    expect(page.get_by_text("0 of 15 · interval")).to_be_visible()
    page.reload()
    expect(page.get_by_text("15 of 30 cases")).to_be_visible()
    press(page, "Stop")
    open_tab(page, "Run")
    expect(page.get_by_role("button", name="Resume")).to_be_enabled()
    gate.set()
    server.requests.clear()
    press(page, "Resume")
    expect(page.get_by_text("15 of 30 · interval")).to_be_visible()
    assert len(server.requests) == 15

    open_tab(page, "Tune")
    press(page, "Start tuning")
    expect(page.get_by_text("Better: 50.0% → 100.0%")).to_be_visible()
    press(page, "Apply the rewrites")
    expect(page.get_by_role("button", name="Start tuning")).to_be_visible()
    open_tab(page, "Run")
    press(page, "Run 30 cases")
    expect(page.get_by_text("30 of 30 · interval")).to_be_visible()


def test_a_bad_row_in_the_table_keeps_its_case_and_holds_up_no_other(store):
    store.add(Case("one"), Case("two", "a"), Case("three"))
    editing = Editing(store.all(), store.all())
    changes = {
        "edited_rows": {0: {"expected": "b"}, 1: {"arguments": "{oops"}},
        "deleted_rows": [2],
        "added_rows": [{"prompt": "four", "expected": "a | b"}, {"expected": "none"}],
    }
    editing.apply(store, changes)
    assert store.all() == [Case("one", "b"), Case("two", "a"), Case("four", "a|b")]
    assert ["Row 2" in problem for problem in editing.problems] == [True]
