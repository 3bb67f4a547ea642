import itertools
import time
from xml.etree import ElementTree

import pytest

from tests.lab.lab_kit import setup_with, toolset
from toolkit.common.stop import Stopped
from toolkit.i18n import speaking
from toolkit.lab import sentences
from toolkit.lab.cases import Case
from toolkit.lab.comparison import Comparison
from toolkit.lab.html_report import html_report
from toolkit.lab.junit import junit_report
from toolkit.lab.reports import Report
from toolkit.lab.runner import Runner
from toolkit.lab.suite import Suite
from toolkit.models.base import ModelError
from toolkit.store.cases import CaseStore
from toolkit.store.database import Database
from toolkit.store.runs import RunStore
from toolkit.store.samples import SampleStore
from toolkit.tools.tool import ToolCall

TOOLS = toolset(a="Apples.", b="Bananas.", c="Cherries.")


def as_told(prompt, tools):
    if "fail" in prompt:
        raise ModelError("boom")
    return [word for word in prompt.split() if word in tools]


def score(case, calls):
    return Suite([case]).run(setup_with(lambda *_: calls, TOOLS), Runner()).results[0]


@pytest.fixture
def cache():
    return SampleStore(Database(), "w")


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
    summary = suite.run(setup, Runner(cache)).summary
    assert (summary.errors, summary.correct, summary.accuracy) == (1, 1, 0.5)
    assert [(tool.name, tool.precision, tool.recall) for tool in summary.tools] == [
        ("a", 0.5, 1),
        ("b", None, 0),
    ]
    assert set(summary.confusion) == {("a", "a"), ("b", "a")}
    assert suite.estimate(setup, Runner(cache)).requests == 1


def test_a_tool_that_the_shortlist_lost_is_counted_apart():
    setup = setup_with(as_told, TOOLS, max_tools=1)
    summary = Suite([Case("apples please", "b")]).run(setup, Runner()).summary
    assert dict(summary.counts) == {"lost": 1}
    assert not summary.confusion


def test_a_short_reply_never_serves_a_case_that_needs_the_whole(cache):
    setup = setup_with(as_told, TOOLS)
    for case in (Case("a b", "a"), Case("a b", "a"), Case("a b", "a+b")):
        assert Suite([case]).run(setup, Runner(cache)).summary.correct == 1
    assert len(setup.model.requests) == 2


def test_repeats_are_separate_requests_and_the_cache_gives_the_same_result(cache):
    answers = itertools.cycle([["a"], ["b"], ["a"]])
    setup, suite = setup_with(lambda *_: next(answers), TOOLS), Suite([Case("p", "a")], repeats=3)
    first, again = (suite.run(setup, Runner(cache)).results for _ in range(2))
    assert first == again
    assert (first[0].is_correct, first[0].right_attempts, first[0].unsteady) == (True, 2, True)
    assert len(setup.model.requests) == 3
    suite.run(setup, Runner(cache, since=time.time() + 1))
    assert len(setup.model.requests) == 6


def test_shuffling_shows_a_bias_for_the_first_tool():
    setup = setup_with(lambda _, tools: tools.names[:1], TOOLS)
    assert not Suite([Case("p", "a")], repeats=4).run(setup, Runner()).summary.unsteady
    assert Suite([Case("p", "a")], repeats=4, shuffled=True).run(setup, Runner()).summary.unsteady


def test_a_stopped_run_resumes(cache):
    setup, suite = setup_with(as_told, TOOLS), Suite([Case(f"a {n}", "a") for n in range(30)])
    runner = Runner(cache, concurrency=1)
    with pytest.raises(Stopped):
        suite.run(setup, runner, lambda result, *_: result.case.prompt == "a 9" and runner.stop.request())
    assert suite.run(setup, Runner(cache)).summary.correct == 30
    assert len(setup.model.requests) == 30


def test_a_refused_key_is_not_tried_on_every_case():
    def refuse(*_):
        raise ModelError("bad key", "key")

    setup = setup_with(refuse, TOOLS)
    run = Suite([Case(str(n)) for n in range(500)]).run(setup, Runner(concurrency=1))
    assert (run.summary.errors, len(setup.model.requests)) == (500, 10)


def test_reports_keep_text_as_text():
    prompt = '<script>x</script> & "\x01" ]]>'
    run = Suite([Case(prompt, "a"), Case("fail"), Case("b", "b")]).run(setup_with(as_told, TOOLS), Runner())
    report = Report(run, run, {"gate": "a gate"})
    suite = ElementTree.fromstring(junit_report([report]))[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["5", "2", "1"]
    assert (suite.get("name"), suite[0][0].text) == ("rule (native)", "Missed call: expected a, got no tool")
    assert "Unclear" in suite.find("*[@name='verdict']/system-out").text
    assert suite[0].get("name") == prompt.replace("\x01", "\\u0001")
    assert "<script" not in html_report([report])
    assert "&lt;script&gt;x" in html_report([report])
    assert [case["routed"] for case in report.json()["cases"]] == [(), None, ("b",)]


def test_runs_and_cases_are_saved_for_their_workspace_alone():
    database, cases = Database(), [Case("a", "a", {"x": 1}, True), Case("fail")]
    run = Suite(cases).run(setup_with(as_told, TOOLS), Runner())
    assert RunStore(database, "w").get(RunStore(database, "w").save(run)) == run
    assert CaseStore(database, "w").add(*cases, *cases) == 2
    assert CaseStore(database, "w").all() == cases
    assert not RunStore(database, "other").entries()
    assert not CaseStore(database, "other").all()


def test_copies_of_a_case_count_once():
    setup = setup_with(as_told, TOOLS)
    run = Suite([Case("a", "a")] * 99 + [Case("b", "a")]).run(setup, Runner())
    assert sentences.accuracy(run.summary).startswith("Accuracy 50.0%: 1 of 2")
    assert (len(run.results), len(setup.model.requests)) == (100, 2)


def test_a_run_in_which_most_requests_fail_has_no_figure_and_no_verdict():
    cases = [Case(f"a {n}", "a") for n in range(8)] + [Case(f"fail {n}") for n in range(9)]
    before = Suite(cases).run(setup_with(lambda *_: [], TOOLS), Runner())
    run = Suite(cases).run(setup_with(as_told, TOOLS), Runner())
    comparison = Comparison.of(before.results, run.results)
    assert (run.accuracy, len(comparison.fixed), comparison.verdict) == (None, 8, "unclear")
    assert "%" not in sentences.accuracy(run.summary) + sentences.verdict(comparison)
    some = Suite(cases[:10]).run(setup_with(as_told, TOOLS), Runner())
    assert sentences.accuracy(some.summary).endswith("failed and left out: 2")


def test_a_tool_that_is_switched_off_is_not_the_models_miss():
    summary = Suite([Case("a", "a")]).run(setup_with(as_told, TOOLS.without(["a"])), Runner()).summary
    assert (dict(summary.counts), summary.tools) == ({"not_offered": 1}, [])


def test_only_all_is_a_hundred_per_cent():
    shares = [299 / 300, 99_999 / 100_000, 1, 1 / 100_000, 0]
    assert list(map(sentences.percent, shares)) == ["99.7%", "99.9%", "100.0%", "0.1%", "0.0%"]


def test_a_run_records_its_system_prompt_and_language():
    english = Suite([Case("a")]).run(setup_with(as_told, TOOLS), Runner())
    with speaking("zh"):
        chinese = Suite([Case("a")]).run(setup_with(as_told, TOOLS), Runner())
    assert (english.language, chinese.language) == ("en", "zh")
    assert english.system_prompt != chinese.system_prompt
    assert english.version != chinese.version
