"""The Compare tab: accuracy by version, and any two runs case by case."""

from dataclasses import replace
from datetime import datetime

import streamlit as st

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.comparison import size_warning
from toolkit.lab.reports import Report
from toolkit.lab.runner import Estimate
from toolkit.lab.statistics import has_figure, interval
from toolkit.store.runs import RunEntry
from toolkit.ui import session
from toolkit.ui.diff import definitions_diff, text_diff
from toolkit.ui.lab import parts
from toolkit.ui.lab.failure import failure_panel
from toolkit.ui.lab.frame import Bench
from toolkit.ui.markup import plain

_VERSIONS_CHARTED = 20
_PANEL_HEIGHT = 300


def compare_tab(bench: Bench) -> None:
    with st.container():
        _against_originals(bench)
    entries = bench.lab.runs.entries()
    if len(entries) < 2:
        st.info(t("labpage.compare.needs_two"), icon=":material/compare_arrows:")
    else:
        _two_runs(bench, entries)
    if entries:
        delete, label = (
            session.action(bench.lab.delete_runs),
            t("labpage.compare.really_delete", count=len(entries)),
        )
        st.menu_button(
            t("labpage.compare.delete"), [label], type="tertiary", icon=":material/delete:", on_click=delete
        )


def _against_originals(bench: Bench) -> None:
    now = bench.setup
    original = replace(now, tools=bench.workspace.toolbox.originals().only(now.tools.names))
    if original.tools.version == now.tools.version or not (cases := bench.checked_cases()):
        return
    suite = bench.lab.state.suite(cases)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            t("labpage.compare.originals"),
            icon=":material/play_arrow:",
            disabled=bench.is_busy,
            on_click=session.action(bench.lab.run_suite),
            args=("compare", cases, original, now),
        )
        parts.run_options(bench)
    if now.model.paid and not bench.is_busy:
        parts.cost_note(
            sum((suite.estimate(setup, bench.lab.suite_runner()) for setup in (original, now)), Estimate())
        )
    if warning := size_warning(cases):
        st.caption(plain(warning))


def _two_runs(bench: Bench, entries: list[RunEntry]) -> None:
    labels = {entry.id: _label(number, entry) for number, entry in enumerate(entries, 1)}
    newest, ids = entries[-1], list(reversed(labels))
    others = (
        e.id
        for e in reversed(entries)
        if (e.version, e.model) != (newest.version, newest.model) and not e.errors
    )
    defaults = {"before": next(others, ids[1]), "after": newest.id}
    before, after = (
        bench.lab.saved_run(
            column.selectbox(
                t(f"lab.columns.{side}"),
                ids,
                ids.index(default),
                labels.__getitem__,
                key=f"{side}:{newest.id}",
            )
        )
        for column, (side, default) in zip(st.columns(2), defaults.items(), strict=True)
    )
    report = Report(after, before)
    assert report.comparison
    if not (report.comparison.paired or report.comparison.failed):
        st.warning(t("labpage.compare.nothing_shared"), icon=":material/warning:")
        return
    parts.verdict_banner(report.comparison)
    with st.container(gap="xsmall"):
        for change in report.breaking_changes:
            st.warning(plain(change), icon=":material/link_off:")
    with st.container(horizontal=True, vertical_alignment="center"):
        notes = [t(f"labpage.compare.{report.comparison.verdict}")] if report.comparison.has_figures else []
        for side, run in (("before", before), ("after", after)):
            if run.summary.metrics.rounds:
                notes.append(f"{t(f'lab.columns.{side}')}: {sentences.cache(run.summary.metrics)}")
        st.caption("  \n".join(notes))
        parts.report_buttons([report], "compare")
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader(t("labpage.compare.chart"), anchor=False, help=t("labpage.compare.chart_help"))
        _chart([entry for entry in entries if entry.suite == newest.suite and not entry.errors])
    with right:
        st.subheader(t("labpage.compare.differences"), anchor=False)
        with st.container(height=_PANEL_HEIGHT, gap="xsmall"):
            if not definitions_diff(before.definitions, after.definitions):
                st.caption(t("replay.same_tools"))
            if before.system_prompt != after.system_prompt and None not in (
                before.system_prompt,
                after.system_prompt,
            ):
                st.markdown(t("lab.columns.system"))
                text_diff(before.system_prompt or "", after.system_prompt or "")
    parts.changed_cases(report.comparison, "compare")
    failure_panel(bench, after, [change.after for change in report.comparison.broken], "compare")


def _label(number: int, entry: RunEntry) -> str:
    when = datetime.fromtimestamp(entry.finished).strftime("%m-%d %H:%M")
    score = f"{entry.correct}/{entry.answered}" if has_figure(entry.answered, entry.errors) else "–"
    score += t("labpage.compare.failed", count=entry.errors) if entry.errors else ""
    return f"#{number} · {score} · {entry.version[:7]} · {entry.model} ({entry.protocol}) · {when}"


def _chart(entries: list[RunEntry]) -> None:
    """The latest run of each version on each model, in the order in which the versions first ran."""
    series: dict[str, list[str]] = {}
    latest = {}
    for entry in entries:
        # One name can stand for several endpoints, temperatures or numbers of repeats.
        name = f"{entry.model} ({entry.protocol})"
        alike = series[name] = list(dict.fromkeys([*series.get(name, []), entry.series]))
        number = alike.index(entry.series)
        latest[entry.version[:7], f"{name} #{number + 1}" if number else name] = entry
    points = [
        {"version": version, "model": model, "accuracy": entry.correct / entry.answered}
        | dict(zip(("low", "high"), interval(entry.correct, entry.answered), strict=True))
        for (version, model), entry in list(latest.items())[-_VERSIONS_CHARTED:]
    ]
    share = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": {"format": "%"}, "title": None}
    spec = {
        "height": _PANEL_HEIGHT,
        "encoding": {
            "x": {
                "field": "version",
                "sort": None,
                "title": t("labpage.compare.version"),
                "axis": {"labelAngle": 0},
            },
            "xOffset": {"field": "model"},
            "color": {"field": "model", "title": None, "legend": {"orient": "top", "labelLimit": 400}},
        },
        "layer": [
            {
                "mark": {"type": "rule", "strokeWidth": 6, "opacity": 0.3, "strokeCap": "round"},
                "encoding": {"y": {"field": "low", **share}, "y2": {"field": "high"}},
            },
            {
                "mark": {"type": "line", "point": {"size": 110}},
                "encoding": {
                    "y": {"field": "accuracy", **share},
                    "tooltip": {"field": "accuracy", "type": "quantitative", "format": ".1%"},
                },
            },
        ],
    }
    if points:
        st.vega_lite_chart(points, spec)
