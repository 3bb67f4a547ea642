"""The Run tab: results as they come, the confusion matrix, and the editor beside it."""

import streamlit as st

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.cases import Case, suite_version
from toolkit.lab.comparison import Comparison, size_warning
from toolkit.lab.reports import Report
from toolkit.lab.results import Result
from toolkit.lab.run import Run
from toolkit.lab.summary import Summary
from toolkit.ui import session
from toolkit.ui.editor import description_editor
from toolkit.ui.lab import parts
from toolkit.ui.lab.failure import failure_panel
from toolkit.ui.lab.frame import Bench, live
from toolkit.ui.lab.matrix import confusion_matrix
from toolkit.ui.markup import code, plain

_ALWAYS_COUNTED = ("wrong_tool", "missed_call", "false_call")
_COLUMNS = (1, 1)


def run_tab(bench: Bench) -> None:
    lab, entries = bench.lab, bench.lab.runs.entries()
    run = lab.saved_run(entries[-1].id) if entries and bench.working_on != "run" else None
    with st.container():
        if cases := bench.checked_cases():
            _controls(bench, cases, run)
    if (job := lab.job) and bench.working_on == "run":
        with st.container(key="lab-live"):
            live(lambda: _so_far(Summary.of(job.results)))
    elif run:
        with st.container(key="lab-results"):
            _results(bench, run)


def _controls(bench: Bench, cases: list[Case], last: Run | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            t("labpage.run.start", count=len(cases)),
            key="run-suite",
            type="primary",
            icon=":material/play_arrow:",
            disabled=bench.is_busy,
            # The setup is read on the click, which may also have ended an edit.
            on_click=session.action(lambda: bench.lab.run_suite("run", cases, bench.workspace.setup())),
        )
        parts.run_options(bench)
        if last:
            parts.report_buttons([Report(last)], "run")
            for change in _changes_since(bench, cases, last):
                st.badge(t(f"labpage.outdated.{change}"), color="orange", icon=":material/edit:")
    if bench.setup.model.paid and not bench.is_busy:
        parts.cost_note(bench.lab.state.suite(cases).estimate(bench.setup, bench.lab.suite_runner()))
    if warning := size_warning(cases):
        st.caption(plain(warning))


def _changes_since(bench: Bench, cases: list[Case], run: Run) -> list[str]:
    setup = bench.setup
    is_same = {
        "tools": run.toolset_version == setup.tools.version,
        "system": run.system_prompt in (None, setup.offer(setup.tools).system_prompt),
        "model": run.model == setup.model.name and run.model_identity in ("", setup.model.identity),
        "cases": suite_version(result.case for result in run.results) == suite_version(cases),
    }
    return [name for name, same in is_same.items() if not same]


def _so_far(summary: Summary) -> None:
    _figures(summary)
    if summary.confusion:
        left, right = st.columns(_COLUMNS, gap="medium")
        with left:
            confusion_matrix(summary, is_live=True)
        with right:
            _tool_scores(summary)


def _results(bench: Bench, run: Run) -> None:
    summary = run.summary
    _figures(summary)
    st.caption(plain(" ".join([f"{sentences.provenance(run)} ·", *sentences.remarks(run)])))
    with st.container():
        if failed := next((result for result in run.results if result.error), None):
            st.error(plain(failed.error), icon=":material/error:")
        if summary.accuracy is None:
            return
        _since_last_version(bench, run)
    # A failed task is best read as a trace, and wrong choices as a matrix.
    first, second = st.container(), st.container()
    opened, overview = (first, second) if any(r.case.is_task for r in run.failures) else (second, first)
    left, right = overview.columns(_COLUMNS, gap="medium")
    with left:
        st.subheader(t("lab.report.confusion"), anchor=False, help=t("labpage.run.matrix_help"))
        cell = confusion_matrix(summary) if summary.confusion else None
        st.subheader(t("lab.report.tools"), anchor=False, help=t("labpage.run.scores_help"))
        _tool_scores(summary)
    with right:
        if cell:
            expected, routed = map(sentences.label, cell)
            st.subheader(f"{plain(expected)} → {plain(routed)}", anchor=False)
        else:
            st.subheader(t("labpage.run.mistakes"), anchor=False)
        results = summary.confusion[cell] if cell else run.failures
        rows = [(r.case.prompt, sentences.wanted(r.case), _routed(r)) for r in results]
        with st.container():
            if rows:
                parts.paged_table(["prompt", "expected", "routed"], rows, f"cell-cases:{cell}")
            else:
                st.success(t("labpage.run.all_correct"), icon=":material/check_circle:")
        with opened:
            shown = failure_panel(bench, run, results, "run")
        _editor(bench, [shown, *results] if shown else results)


def _routed(result: Result) -> str:
    is_apart = result.outcome in ("lost", "not_offered", "error")
    return t(f"lab.outcomes.{result.outcome}") if is_apart else sentences.got(result)


def _figures(summary: Summary) -> None:
    with st.container(horizontal=True, key="lab-figures"):
        with st.container(border=True, gap=None, key="lab-accuracy"):
            st.metric(
                t("labpage.run.accuracy"),
                sentences.percent(summary.accuracy),
                help=t("labpage.run.accuracy_help"),
            )
            st.caption(_interval(summary))
        for kind in sentences.MISTAKES:
            if summary.counts[kind] or kind in _ALWAYS_COUNTED:
                label, meaning = t(f"lab.outcomes.{kind}"), t(f"labpage.meanings.{kind}")
                with st.container(border=True, gap=None, height="stretch"):
                    st.metric(label, summary.counts[kind])
                    st.caption(meaning)


def _interval(summary: Summary) -> str:
    if summary.accuracy is None:
        return sentences.accuracy(summary) if summary.errors else t("labpage.job.starting")
    low, high = map(sentences.percent, summary.interval)
    text = t("labpage.run.interval", correct=summary.correct, answered=summary.answered, low=low, high=high)
    return text + sentences.left_out(summary.errors)


def _tool_scores(summary: Summary) -> None:
    percent = sentences.percent
    rows = [
        (tool.name, tool.expected, percent(tool.precision), percent(tool.recall)) for tool in summary.tools
    ]
    parts.table(["tool", "cases", "precision", "recall"], rows)


def _since_last_version(bench: Bench, run: Run) -> None:
    for entry in reversed(bench.lab.runs.entries()):
        is_same_model = (entry.model, entry.protocol) == (run.model, run.protocol)
        if is_same_model and entry.version != run.version and not entry.errors:
            comparison = Comparison.of(bench.lab.saved_run(entry.id).results, run.results)
            if comparison.paired:
                parts.verdict_banner(comparison, t("labpage.run.since", version=code(entry.version[:7])))
            return


def _editor(bench: Bench, results: list[Result]) -> None:
    """The tools that these cases involve come first."""
    tools = bench.workspace.toolbox.originals()
    involved = [
        name for result in results for name in (*result.choice.aim, *result.choice.routed) if name in tools
    ]
    if names := list(dict.fromkeys([*involved, *tools.names])):
        with st.container(border=True):
            name = st.selectbox(t("labpage.run.edit"), names, key=f"lab-edited:{names[:2]}")
            description_editor(bench.workspace, name, "lab")
