import itertools
import time
from xml.etree import ElementTree

import pytest

from tests.lab.lab_kit import setup_with, toolset
from toolkit.lab.cases import Case
from toolkit.lab.reports import Report
from toolkit.lab.router import Router
from toolkit.lab.scoring import score
from toolkit.lab.suite import Suite
from toolkit.models.base import ModelError
from toolkit.store.cases import CaseStore
from toolkit.store.database import Database
from toolkit.store.routes import RouteStore
from toolkit.store.runs import RunStore
from toolkit.tools.stop import Stopped
from toolkit.tools.tool import ToolCall

TOOLS = toolset(a="Apples.", b="Bananas.", c="Cherries.")


def as_told(prompt, tools):
    if "fail" in prompt:
        raise ModelError("boom")
    return [word for word in prompt.split() if word in tools]


@pytest.fixture
def cache():
    return RouteStore(Database(), "w")


@pytest.mark.parametrize(
    ("expected", "called", "outcome"),
    [
        ("a", "a b", "correct"),
        ("a", "b a", "wrong_tool"),
        ("a", "", "missed_call"),
        ("none", "a", "false_call"),
        ("", "", "correct"),
        ("a|b", "b", "correct"),
        ("a|none", "", "correct"),
        ("a+b", "b a", "correct"),
        ("a+b", "a", "missed_call"),
        ("a+b", "a b c", "wrong_tool"),
        ("a+a", "a", "missed_call"),
        ("a+b|c", "c a", "correct"),
    ],
)
def test_outcomes(expected, called, outcome):
    assert score(Case("p", expected), [ToolCall(name, {}) for name in called.split()]).outcome == outcome


@pytest.mark.parametrize(
    ("wanted", "is_right"),
    [({"city": "new york"}, True), ({"days": 1.0}, True), ({"days": "1"}, False), ({"days": True}, False)],
)
def test_arguments_are_checked_where_given(wanted, is_right):
    result = score(Case("p", "a", wanted), [ToolCall("a", {"city": "New York", "days": 1})])
    assert result.outcome == ("correct" if is_right else "wrong_arguments")


def test_each_wanted_object_needs_a_call_of_its_own():
    case, rome, oslo = Case("p", "a+a", [{"x": "Rome"}, {"x": "Oslo"}]), {"x": "Rome"}, {"x": "Oslo"}
    assert score(case, [ToolCall("a", oslo), ToolCall("a", rome)]).is_correct
    assert not score(case, [ToolCall("a", rome), ToolCall("a", rome)]).is_correct


def test_a_failed_request_is_an_error_and_is_not_cached(cache):
    setup, suite = (
        setup_with(as_told, TOOLS),
        Suite([Case("fail", "none"), Case("a", "a"), Case("a too", "b")]),
    )
    summary = suite.run(setup, Router(cache)).summary
    assert (summary.errors, summary.correct, summary.accuracy) == (1, 1, 0.5)
    assert [(tool.name, tool.precision, tool.recall) for tool in summary.tools] == [
        ("a", 0.5, 1),
        ("b", None, 0),
    ]
    assert set(summary.confusion) == {("a", "a"), ("b", "a")}
    assert suite.cost(setup, Router(cache)).requests == 1


def test_a_tool_that_the_shortlist_lost_is_counted_apart():
    setup = setup_with(as_told, TOOLS, max_tools=1)
    summary = Suite([Case("apples please", "b")]).run(setup, Router()).summary
    assert dict(summary.counts) == {"lost": 1}
    assert not summary.confusion


def test_a_short_reply_never_serves_a_case_that_needs_the_whole(cache):
    setup = setup_with(as_told, TOOLS)
    for case in (Case("a b", "a"), Case("a b", "a"), Case("a b", "a+b")):
        assert Suite([case]).run(setup, Router(cache)).summary.correct == 1
    assert len(setup.model.requests) == 2


def test_repeats_are_separate_requests_and_the_cache_gives_the_same_result(cache):
    answers = itertools.cycle([["a"], ["b"], ["a"]])
    setup, suite = setup_with(lambda *_: next(answers), TOOLS), Suite([Case("p", "a")], repeats=3)
    first, again = (suite.run(setup, Router(cache)).results for _ in range(2))
    assert first == again
    assert (first[0].is_correct, first[0].right_attempts, first[0].unsteady) == (True, 2, True)
    assert len(setup.model.requests) == 3
    suite.run(setup, Router(cache, since=time.time() + 1))
    assert len(setup.model.requests) == 6


def test_shuffling_shows_a_bias_for_the_first_tool():
    setup = setup_with(lambda _, tools: tools.names[:1], TOOLS)
    assert not Suite([Case("p", "a")], repeats=4).run(setup, Router()).summary.unsteady
    assert Suite([Case("p", "a")], repeats=4, shuffled=True).run(setup, Router()).summary.unsteady


def test_a_stopped_run_resumes(cache):
    setup, suite = setup_with(as_told, TOOLS), Suite([Case(f"a {n}", "a") for n in range(30)])
    router = Router(cache, concurrency=1)
    with pytest.raises(Stopped):
        suite.run(setup, router, lambda result: result.case.prompt == "a 9" and router.stop.request())
    assert suite.run(setup, Router(cache)).summary.correct == 30
    assert len(setup.model.requests) == 30


def test_a_refused_key_is_not_tried_on_every_case():
    def refuse(*_):
        raise ModelError("bad key", "key")

    setup = setup_with(refuse, TOOLS)
    run = Suite([Case(str(n)) for n in range(500)]).run(setup, Router(concurrency=1))
    assert (run.summary.errors, len(setup.model.requests)) == (500, 10)


def test_reports_keep_text_as_text():
    prompt = '<script>x</script> & "\x01" ]]>'
    run = Suite([Case(prompt, "a"), Case("fail"), Case("b", "b")]).run(setup_with(as_told, TOOLS), Router())
    report = Report(run, run, ["a gate"])
    suite = ElementTree.fromstring(report.junit())[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert suite[0].get("name") == prompt.replace("\x01", "\\u0001")
    assert "<script" not in report.html()
    assert "&lt;script&gt;x" in report.html()
    assert [case["routed"] for case in report.json()["cases"]] == [(), None, ("b",)]


def test_runs_and_cases_are_saved_for_their_workspace_alone():
    database, cases = Database(), [Case("a", "a", {"x": 1}, True), Case("fail")]
    run = Suite(cases).run(setup_with(as_told, TOOLS), Router())
    assert RunStore(database, "w").get(RunStore(database, "w").save(run)) == run
    assert CaseStore(database, "w").add(*cases, *cases) == 2
    assert CaseStore(database, "w").all() == cases
    assert not RunStore(database, "other").entries()
    assert not CaseStore(database, "other").all()


def test_an_edit_keeps_a_case_that_another_tab_added():
    store = CaseStore(Database(), "w")
    store.add(Case("one"), Case("two"))
    shown = store.all()
    store.add(Case("three"))
    store.change(shown, [Case("two", "a")])
    assert store.all() == [Case("two", "a"), Case("three")]
