"""The Cases tab: add, import, draft and export."""

from functools import partial

import streamlit as st

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.case_export import WRITERS
from toolkit.lab.case_files import BUILTIN, MAX_MEGABYTES, SUFFIXES, load_cases, read_cases
from toolkit.lab.cases import NO_TOOL, Case, case_from, for_tools
from toolkit.lab.writing import can_write, draft_cost
from toolkit.ui import session
from toolkit.ui.lab.case_table import case_table
from toolkit.ui.lab.frame import Bench
from toolkit.ui.lab.parts import cost_note

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines", "yaml": "YAML"}


def cases_tab(bench: Bench) -> None:
    cases, names = bench.lab.cases.all(), bench.workspace.toolbox.originals().names
    _new_case(bench, names)
    with st.container(horizontal=True, vertical_alignment="center"):
        _samples(bench, names, cases)
        _import(bench)
        can_draft = can_write(bench.setup.model)
        st.button(
            t("labpage.cases.draft"),
            icon=":material/auto_awesome:",
            disabled=bench.is_busy or not can_draft,
            help=t("labpage.cases.draft_help" if can_draft else "labpage.cases.cannot_draft"),
            on_click=session.action(bench.lab.draft),
            args=(bench.setup,),
        )
        if cases:
            _export(cases)
            _delete_all(bench, cases)
    with st.container():
        if bench.setup.model.paid:
            cost_note(draft_cost(bench.setup.tools), lead=t("labpage.cases.draft_cost"))
        if bench.lab.drafts:
            _drafts(bench)
    if cases:
        case_table(bench.lab.cases, cases)
        bench.checked_cases()
    else:
        st.info(t("labpage.cases.empty"), icon=":material/lightbulb:")


def _add(bench: Bench, cases: list[Case]) -> None:
    added = bench.lab.cases.add(*cases)
    key = "labpage.cases.added" if added == len(cases) else "labpage.cases.added_some"
    st.toast(t(key, count=added, known=len(cases) - added), icon=":material/check:")


def _new_case(bench: Bench, names: list[str]) -> None:
    def add() -> None:
        state, row = st.session_state, len(bench.lab.cases.all()) + 1
        _add(bench, for_tools([case_from(row, state["new-prompt"], state["new-expected"], None)], names))
        state["new-prompt"] = ""

    with st.form("new-case", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(t("labpage.cases.if_asked"), key="new-prompt", placeholder=t("labpage.cases.example"))
        st.selectbox(
            t("labpage.cases.should_call"),
            [*names, NO_TOOL],
            format_func=sentences.label,
            key="new-expected",
            accept_new_options=True,
            help=t("labpage.cases.expected_help"),
            width=260,
        )
        st.form_submit_button(t("labpage.cases.add"), icon=":material/add:", on_click=session.action(add))


def _samples(bench: Bench, names: list[str], cases: list[Case]) -> None:
    samples = [case for case in load_cases(BUILTIN) if set(case.names) <= set(names)]
    if any(case.names for case in samples) and not {c.key for c in samples} <= {c.key for c in cases}:
        st.button(
            t("labpage.cases.samples", count=len(samples)),
            icon=":material/library_add:",
            type="secondary" if cases else "primary",
            on_click=session.action(_add),
            args=(bench, samples),
        )


def _import(bench: Bench) -> None:
    def take() -> None:
        if file := st.session_state["cases-file"]:
            _add(bench, read_cases(file.getvalue(), file.name))

    with st.popover(t("labpage.cases.import"), icon=":material/upload:"):
        st.file_uploader(
            t("labpage.cases.import_help"),
            SUFFIXES,
            key="cases-file",
            max_upload_size=MAX_MEGABYTES,
            on_change=session.action(take),
        )


def _export(cases: list[Case]) -> None:
    with st.popover(t("labpage.cases.export"), icon=":material/download:"):
        for suffix, write in WRITERS.items():
            name = _FORMAT_NAMES[suffix]
            st.download_button(
                name, partial(write, cases), f"cases.{suffix}", on_click="ignore", width="stretch"
            )


def _delete_all(bench: Bench, cases: list[Case]) -> None:
    with st.popover(t("labpage.cases.delete"), icon=":material/delete:", type="tertiary"):
        delete = session.action(bench.lab.cases.change)
        st.button(t("labpage.cases.really_delete", count=len(cases)), on_click=delete, args=(cases, []))


def _drafts(bench: Bench) -> None:
    drafts = bench.lab.drafts

    def settle(kept: list[Case]) -> None:
        if kept:
            _add(bench, kept)
        bench.lab.drafts = []

    with st.container(border=True):
        st.markdown(t("labpage.cases.drafted", count=len(drafts)))
        rows = st.data_editor(
            [{"keep": True, "prompt": case.prompt, "expected": case.expected} for case in drafts],
            key=f"drafts:{id(drafts)}",
            disabled=["prompt", "expected"],
            column_config={
                "keep": st.column_config.CheckboxColumn(t("labpage.cases.keep"), width=60),
                "prompt": st.column_config.TextColumn(t("lab.columns.prompt"), width="large"),
                "expected": t("lab.columns.expected"),
            },
        )
        kept = [case for case, row in zip(drafts, rows, strict=True) if row["keep"]]
        with st.container(horizontal=True):
            label = t("labpage.cases.add_drafts", count=len(kept))
            st.button(label, type="primary", on_click=session.action(settle), args=(kept,))
            st.button(t("labpage.discard"), on_click=session.action(settle), args=([],))
