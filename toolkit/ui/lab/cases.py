"""The Cases tab: add, import, draft and export."""

from functools import cache, partial

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.lab import sentences
from toolkit.lab.case_export import WRITERS, fits_excel
from toolkit.lab.case_fields import case_from
from toolkit.lab.case_files import BUILTIN, MAX_MEGABYTES, SUFFIXES, load_cases, read_cases
from toolkit.lab.cases import NO_TOOL, Case, for_tools
from toolkit.lab.writing import can_write, draft_estimate
from toolkit.tools.tool import fingerprint
from toolkit.ui import session
from toolkit.ui.lab.case_table import case_table
from toolkit.ui.lab.frame import Bench
from toolkit.ui.lab.parts import cost_note
from toolkit.ui.markup import plain

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines", "yaml": "YAML"}
_shipped = cache(load_cases)


def cases_tab(bench: Bench) -> None:
    by_id, names = bench.lab.cases.by_id(), bench.workspace.toolbox.originals().names
    cases = list(by_id.values())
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
            _delete_all(bench, list(by_id))
    with st.container():
        if bench.setup.model.paid:
            cost_note(draft_estimate(bench.setup.tools), lead=t("labpage.cases.draft_cost"))
        for note in st.session_state.pop("import-notes", ()):
            st.warning(plain(note), icon=":material/warning:")
        if bench.lab.state.drafts and bench.working_on != "cases":
            _drafts(bench)
    if cases:
        case_table(bench.lab, by_id)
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
        if not state["new-prompt"].strip():
            raise InputError(t("lab.cases.no_prompt"))
        case = case_from(row, {"prompt": state["new-prompt"], "expected": state["new-expected"]})
        _add(bench, for_tools([case], names))
        state["new-prompt"] = ""

    with st.form("new-case", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(t("labpage.cases.if_asked"), key="new-prompt", placeholder=t("labpage.cases.example"))
        st.selectbox(
            t("labpage.cases.should_call"),
            [*names, NO_TOOL],
            format_func=sentences.label,
            key="new-expected",
            accept_new_options=True,
            help=t("labpage.fields.expected"),
            width=260,
        )
        st.form_submit_button(t("labpage.cases.add"), icon=":material/add:", on_click=session.action(add))


def _samples(bench: Bench, names: list[str], cases: list[Case]) -> None:
    present = {case.key for case in cases}
    for suite in BUILTIN:
        samples = [
            case for case in _shipped(suite) if {*case.names, *case.forbidden, *case.results} <= set(names)
        ]
        if any(case.names for case in samples) and not {case.key for case in samples} <= present:
            st.button(
                t(f"labpage.samples.{suite}", count=len(samples)),
                icon=":material/library_add:",
                type="secondary" if cases else "primary",
                on_click=session.action(_add),
                args=(bench, samples),
            )


def _import(bench: Bench) -> None:
    def take() -> None:
        if file := st.session_state["cases-file"]:
            notes = st.session_state["import-notes"] = list[str]()
            _add(bench, read_cases(file.getvalue(), file.name, notes.append))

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
                name,
                partial(write, cases),
                f"cases.{suffix}",
                on_click="ignore",
                width="stretch",
                disabled=suffix == "xlsx" and not fits_excel(cases),
            )


def _delete_all(bench: Bench, ids: list[int]) -> None:
    st.menu_button(
        t("labpage.cases.delete"),
        [t("labpage.cases.really_delete", count=len(ids))],
        type="tertiary",
        icon=":material/delete:",
        on_click=session.action(bench.lab.delete_cases),
        args=(ids,),
    )


def _drafts(bench: Bench) -> None:
    drafts, unticked = bench.lab.state.drafts, bench.lab.state.unticked
    key = f"drafts-{fingerprint([case.key for case in drafts])}"

    def tick() -> None:
        for at, row in st.session_state[key]["edited_rows"].items():
            bench.lab.tick(drafts[at].key, row["keep"])

    def settle(*, keep: bool) -> None:
        if keep:
            _add(bench, [case for case in drafts if case.key not in bench.lab.state.unticked])
        bench.lab.drop_drafts(drafts)

    rows = [
        {"keep": case.key not in unticked, "prompt": case.prompt, "expected": case.expected}
        for case in drafts
    ]
    with st.container(border=True):
        st.markdown(t("labpage.cases.drafted", count=len(drafts)))
        st.data_editor(
            rows,
            key=key,
            disabled=["prompt", "expected"],
            column_config={
                "keep": st.column_config.CheckboxColumn(t("labpage.cases.keep"), width=60),
                "prompt": st.column_config.TextColumn(t("lab.columns.prompt"), width="large"),
                "expected": t("lab.columns.expected"),
            },
            on_change=tick,
        )
        with st.container(horizontal=True):
            label = t("labpage.cases.add_drafts", count=sum(row["keep"] is True for row in rows))
            st.button(label, type="primary", on_click=session.action(settle), kwargs={"keep": True})
            st.button(t("labpage.discard"), on_click=session.action(settle), kwargs={"keep": False})
