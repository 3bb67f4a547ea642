"""The lab's background work, without a page."""

import pytest

from tests.fakes import until
from tests.lab.lab_kit import by_overlap, setup_with, toolset
from toolkit.lab.cases import Case
from toolkit.store.database import Database
from toolkit.workspace.lab import Lab

CASES = [Case(f"rain {number}", "sky") for number in range(6)]


@pytest.fixture
def lab():
    return Lab(Database(), "w")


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
    assert [case.prompt for case in lab.drafts] == ["Is it raining"]


def test_deleting_runs_and_cases_leaves_nothing_in_the_file(tmp_path):
    database = Database(tmp_path / "lab.sqlite3")
    lab = Lab(database, "w")
    lab.cases.add(Case("my private words", "sky", answer="x"))
    lab.run_suite("run", lab.cases.all(), setup_with(lambda prompt, _: prompt, toolset(sky="Rain.")))
    until(lambda: lab.job.state == "done")
    lab.delete_runs()
    lab.cases.delete(lab.cases.by_id())
    assert b"private words" not in b"".join(path.read_bytes() for path in tmp_path.iterdir())
