"""The Run tab: results as they come, the confusion matrix, and the editor beside it."""

import streamlit as st

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.cases import Case
from toolkit.lab.comparison import Comparison, size_warning
from toolkit.lab.reports import Report
from toolkit.lab.scoring import Result
from toolkit.lab.suite import MAX_REPEATS, SHUFFLED_REPEATS, Run, Suite
from toolkit.lab.summary import Summary
from toolkit.ui import session
from toolkit.ui.editor import description_editor
from toolkit.ui.lab import parts
from toolkit.ui.lab.frame import Bench, live
from toolkit.ui.lab.matrix import confusion_matrix
from toolkit.ui.markup import code, plain

_ALWAYS_COUNTED = ("wrong_tool", "missed_call", "false_call")
_COLUMNS = (1, 1)


def run_tab(bench: Bench) -> None:
    lab, entries = bench.lab, bench.lab.runs.entries()
    run = lab.saved_run(entries[-1].id) if entries and bench.working_on != "suite" else None
    with st.container():
        if cases := bench.checked_cases():
            _controls(bench, cases, run)
    job = lab.job
    if job and bench.working_on == "suite":
        with st.container(key="lab-live"):
            live(lambda: _so_far(Summary(job.results[:])))
    elif job and lab.can_resume:
        _so_far(Summary(job.results))
    elif run:
        with st.container(key="lab-results"):
            _results(bench, run)


def _controls(bench: Bench, cases: list[Case], last: Run | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.container(width="content")
        with st.popover(t("labpage.run.options"), icon=":material/tune:"):
            repeats = st.number_input(
                t("labpage.run.repeats"), 1, MAX_REPEATS, key="repeats", help=t("labpage.run.repeats_help")
            )
            shuffled = st.toggle(t("labpage.run.shuffle"), key="shuffle", help=t("labpage.run.shuffle_help"))
            fresh = st.toggle(t("labpage.run.fresh"), key="fresh", help=t("labpage.run.fresh_help"))
        suite = Suite(cases, SHUFFLED_REPEATS if shuffled and repeats == 1 else repeats, shuffled)
        start.button(
            t("labpage.run.resume") if bench.lab.can_resume else t("labpage.run.start", count=len(cases)),
            key="run-suite",
            type="primary",
            icon=":material/play_arrow:",
            disabled=bench.is_busy,
            # The setup is read on the click, which may also have ended an edit.
            on_click=session.action(lambda: bench.lab.run_suite(suite, bench.workspace.setup(), fresh=fresh)),
        )
        if last:
            parts.report_buttons(Report(last), "run")
            if last.toolset_version != bench.setup.tools.version:
                st.badge(t("labpage.run.outdated"), color="orange", icon=":material/edit:")
    if bench.setup.model.paid and not bench.is_busy:
        parts.cost_note(suite.cost(bench.setup, bench.lab.router(fresh=fresh)))
    if warning := size_warning(cases):
        st.caption(plain(warning))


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
    st.caption(plain(" · ".join([sentences.provenance(run), *sentences.remarks(summary)])))
    with st.container():
        if failed := next((result for result in run.results if result.error), None):
            st.error(plain(failed.error), icon=":material/error:")
        _since_last_version(bench, run)
    left, right = st.columns(_COLUMNS, gap="medium")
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
        results = summary.confusion[cell] if cell else [r for r in run.results if not r.is_correct]
        rows = [(r.case.prompt, sentences.wanted(r), _routed(r)) for r in results]
        with st.container():
            if rows:
                parts.paged_table(["prompt", "expected", "routed"], rows, f"cell-cases:{cell}")
            else:
                st.success(t("labpage.run.all_correct"), icon=":material/check_circle:")
        _editor(bench, results)


def _routed(result: Result) -> str:
    is_apart = result.outcome in ("lost", "error")
    return t(f"lab.outcomes.{result.outcome}") if is_apart else sentences.got(result)


def _figures(summary: Summary) -> None:
    low, high = summary.interval
    with st.container(horizontal=True, key="lab-figures"):
        with st.container(border=True, gap=None, key="lab-accuracy"):
            st.metric(
                t("labpage.run.accuracy"),
                sentences.percent(summary.accuracy),
                help=t("labpage.run.accuracy_help"),
            )
            st.caption(
                t(
                    "labpage.run.interval",
                    correct=summary.correct,
                    answered=summary.answered,
                    low=low,
                    high=high,
                )
            )
        for kind in sentences.MISTAKES:
            if summary.counts[kind] or kind in _ALWAYS_COUNTED:
                label, meaning = t(f"lab.outcomes.{kind}"), t(f"labpage.meanings.{kind}")
                with st.container(border=True, gap=None, height="stretch"):
                    st.metric(label, summary.counts[kind])
                    st.caption(meaning)


def _tool_scores(summary: Summary) -> None:
    percent = sentences.percent
    rows = [
        (tool.name, tool.expected, percent(tool.precision), percent(tool.recall)) for tool in summary.tools
    ]
    parts.table(["tool", "cases", "precision", "recall"], rows)


def _since_last_version(bench: Bench, run: Run) -> None:
    for entry in reversed(bench.lab.runs.entries()):
        is_same_model = (entry.model, entry.protocol) == (run.model, run.protocol)
        if is_same_model and entry.toolset_version != run.toolset_version:
            comparison = Comparison.of(bench.lab.saved_run(entry.id).results, run.results)
            if comparison.paired:
                parts.verdict_banner(
                    comparison, t("labpage.run.since", version=code(entry.toolset_version[:7]))
                )
            return


def _editor(bench: Bench, results: list[Result]) -> None:
    """The tools that these cases involve come first."""
    tools = bench.workspace.toolbox.originals()
    involved = [name for result in results for name in (*result.aim, *result.routed) if name in tools]
    if names := list(dict.fromkeys([*involved, *tools.names])):
        with st.container(border=True):
            name = st.selectbox(t("labpage.run.edit"), names, key=f"lab-edited:{names[:2]}")
            description_editor(bench.workspace, name, "lab")
