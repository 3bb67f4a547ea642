"""The lab's background work, without a page."""

from dataclasses import replace

import pytest

from tests.fakes import until
from tests.lab.lab_kit import by_overlap, setup_with, toolset
from toolkit.lab import sentences
from toolkit.lab.cases import Case
from toolkit.lab.comparison import Comparison
from toolkit.models.choice import ModelChoice
from toolkit.store.database import Database
from toolkit.store.lab_state import GridPlace
from toolkit.tools.tool import ToolCall
from toolkit.workspace.lab import Lab

CASES = [Case(f"rain {number}", "sky") for number in range(6)]


@pytest.fixture
def lab():
    return Lab(Database(), "w")


def finish(lab, start, *arguments):
    start(*arguments)
    until(lambda: lab.job.state == "done")


def stopping_at(lab, count, rule):
    """A setup whose model presses Stop during its request of this number."""

    def answer(prompt, tools):
        if len(setup.model.requests) == count:
            until(lambda: lab.job).stop()
        return rule(prompt, tools)

    setup = setup_with(answer, toolset(sky="Outdoors."), concurrency=1)
    return setup


def test_resume_finishes_both_sides_of_a_comparison(lab):
    original, edited = stopping_at(lab, 3, by_overlap), setup_with(by_overlap, toolset(sky="Rain."))
    lab.run_suite("compare", CASES, original, edited)
    until(lambda: lab.job.state == "stopped")
    lab.resume()
    until(lambda: lab.job.state == "done")
    assert [entry.correct for entry in lab.runs.entries()] == [0, 6]
    assert len(original.model.requests) == 6


def test_a_stopped_draft_keeps_what_is_finished(lab):
    lab.draft(stopping_at(lab, 1, lambda *_: "1. Is it raining"))
    until(lambda: lab.job.state == "stopped")
    assert [case.prompt for case in lab.state.drafts] == ["Is it raining"]


def test_options_ticks_drafts_and_the_grid_outlast_a_restart(lab):
    place = GridPlace(ModelChoice("m", "http://127.0.0.1:1/v1", temperature=0.5), "current")
    setup = setup_with(lambda *_: "1. Is it raining", toolset(sky="Rain."))
    lab.change(repeats=2, grid_models=[place.model], prices={"m": 1.5})
    finish(lab, lab.draft, setup)
    lab.tick(lab.state.drafts[0].key, False)
    finish(lab, lab.run_grid, CASES, {place: setup})
    restarted = Lab(Database(), "w")
    assert restarted.state == lab.state
    assert restarted.state.unticked == {case.key for case in restarted.state.drafts}
    assert [(at, restarted.saved_run(id).repeats) for at, id in restarted.state.grid] == [(place, 2)]


def test_a_deleted_case_is_gone_from_the_file_and_runs_keep_their_figures(tmp_path):
    lab = Lab(Database(tmp_path / "lab.sqlite3"), "w")
    setup = setup_with(lambda prompt, _: [ToolCall("sky", {"q": prompt})], toolset(sky="Rain."))
    lab.cases.add(Case("private one", "sky", {"q": "private wish"}), Case("kept", "sky"))
    secret, _ = lab.cases.by_id()
    for prompt in ("private one", "private two", "private two"):
        lab.cases.update(secret, lambda case, prompt=prompt: replace(case, prompt=prompt))
        finish(lab, lab.run_suite, "run", lab.cases.all(), setup)
    details = sentences.details(lab.saved_run(lab.runs.entries()[0].id))
    lab.change(prompt="private two")
    lab.delete_cases([secret])
    assert b"private" not in b"".join(path.read_bytes() for path in tmp_path.glob("lab.*"))
    runs = [lab.saved_run(entry.id) for entry in lab.runs.entries()]
    assert [run.accuracy for run in runs] == [0.5] * 3
    assert sentences.details(runs[0]) == details
    assert Comparison.of(runs[1].results, runs[2].results).paired == 2
    finish(lab, lab.run_suite, "run", lab.cases.all(), setup)
    assert len(setup.model.requests) == 3

    lab.delete_runs()
    assert b'"q"' not in b"".join(path.read_bytes() for path in tmp_path.glob("lab.*"))
