"""Pieces that several tabs show."""

from collections.abc import Iterable, Sequence
from contextvars import copy_context
from functools import partial
from html import escape

import streamlit as st

from toolkit.common.words import clipped
from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.comparison import Comparison
from toolkit.lab.html_report import html_report
from toolkit.lab.junit import junit_report
from toolkit.lab.reports import Report
from toolkit.lab.runner import Estimate
from toolkit.lab.suite import MAX_REPEATS
from toolkit.ui.lab.frame import Bench
from toolkit.ui.markup import plain

_ROWS_A_PAGE = 8
_CELL_CHARACTERS = 400
_VERDICT_LOOKS = {
    "better": (st.success, "trending_up"),
    "worse": (st.error, "trending_down"),
    "unclear": (st.info, "help"),
}


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain text that wraps. `columns` are keys of `lab.columns`."""
    head = "".join(f"<th>{escape(t(f'lab.columns.{column}'))}</th>" for column in columns)
    cells = ("".join(f"<td>{escape(clipped(str(c), _CELL_CHARACTERS))}</td>" for c in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    st.html(f'<table class="lab-table"><tr>{head}</tr>{body}</table>')


def paged_table(columns: Sequence[str], rows: Sequence[Sequence[object]], key: str) -> None:
    place, pages = st.container(), -(-len(rows) // _ROWS_A_PAGE)
    page = st.pagination(pages, max_visible_pages=5, key=f"{key}:{pages}") if pages > 1 else 1
    with place:
        table(columns, rows[(page - 1) * _ROWS_A_PAGE : page * _ROWS_A_PAGE])


def verdict_banner(comparison: Comparison, lead: str = "") -> None:
    show, icon = _VERDICT_LOOKS[comparison.verdict]
    show(f"{lead} **{plain(sentences.verdict(comparison))}**".strip(), icon=f":material/{icon}:")


def changed_cases(comparison: Comparison, key: str) -> None:
    for kind, changes in (("broken", comparison.broken), ("fixed", comparison.fixed)):
        if changes:
            st.markdown(f"**{t(f'lab.compare.{kind}')}** :gray-badge[{len(changes)}]")
            rows = [
                (
                    c.after.case.prompt,
                    sentences.wanted(c.after.case),
                    sentences.got(c.before),
                    sentences.got(c.after),
                )
                for c in changes
            ]
            paged_table(["prompt", "expected", "before", "after"], rows, f"{key}:{kind}")


def cost_note(sent: Estimate, *, at_most: bool = False, lead: str = "") -> None:
    if sent.requests:
        st.caption(f":material/payments: {lead} {plain(sentences.estimate(sent, at_most=at_most))}")


def run_options(bench: Bench) -> None:
    options = bench.lab.state
    repeats = options.suite([]).repeats
    in_force = [t("labpage.run.repeats_on", count=repeats)] * (repeats > 1) + [
        t("labpage.run.fresh")
    ] * options.fresh
    with st.popover(t("labpage.run.options"), icon=":material/tune:"):
        st.number_input(
            t("labpage.run.repeats"),
            1,
            MAX_REPEATS,
            help=t("labpage.run.repeats_help"),
            **bench.option("repeats"),
        )
        st.toggle(t("labpage.run.shuffle"), help=t("labpage.run.shuffle_help"), **bench.option("shuffled"))
        st.toggle(t("labpage.run.fresh"), help=t("labpage.run.fresh_help"), **bench.option("fresh"))
    if in_force:
        st.badge(" · ".join(in_force), color="gray")


def report_buttons(reports: Sequence[Report], key: str) -> None:
    files = (
        ("html", partial(html_report, reports), "report.html", "text/html"),
        ("junit", partial(junit_report, reports), "junit.xml", "text/xml"),
    )
    for name, render, file_name, mime in files:
        st.download_button(
            t(f"labpage.run.{name}"),
            # The file is made on the click, in a thread that does not know the language.
            partial(copy_context().run, render),
            file_name,
            mime,
            key=f"{key}:{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
