"""The table in which cases are edited. Each change is saved at once."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.lab.cases import NO_TOOL, Case, case_from
from toolkit.store.cases import CaseStore
from toolkit.tools.tool import JsonObject, to_json
from toolkit.ui import session
from toolkit.ui.markup import plain


@dataclass
class Editing:
    """The editor reports its changes against the rows that it began with, so those are kept."""

    base: list[Case]
    saved: list[Case]
    problems: list[str] = field(default_factory=list)
    key: str = field(default_factory=lambda: f"case-table-{uuid.uuid4().hex}")

    def apply(self, store: CaseStore, changes: Mapping[str, Any]) -> None:
        """A row that is not a case yet stays as it was, and does not hold up the others."""
        edited, deleted = changes["edited_rows"], set(changes["deleted_rows"])
        rows: list[tuple[Case | None, JsonObject | None]] = [
            (case, _row(case) | edited[at] if at in edited else None)
            for at, case in enumerate(self.base)
            if at not in deleted
        ]
        rows += [(None, row) for row in changes["added_rows"] if row.get("prompt")]
        cases, self.problems = [], []
        for number, (case, row) in enumerate(rows, 1):
            try:
                cases.append(_case(number, row) if row else case)
            except InputError as problem:
                self.problems.append(str(problem))
                cases.append(case)
        kept = [case for case in cases if case]
        store.change(self.saved, kept)
        self.saved = kept


def case_table(store: CaseStore, cases: list[Case]) -> None:
    editing: Editing | None = st.session_state.get("case-editing")
    if editing is None or editing.saved != cases or editing.key not in st.session_state:
        editing = st.session_state["case-editing"] = Editing(cases, cases)
    column = st.column_config
    st.data_editor(
        pd.DataFrame(list(map(_row, editing.base)), index=pd.RangeIndex(1, len(editing.base) + 1)),
        key=editing.key,
        num_rows="dynamic",
        hide_index=False,
        height=min(500, 35 * len(editing.base) + 108),
        column_config={
            "_index": column.Column("", width=45),
            "prompt": column.TextColumn(t("lab.columns.prompt"), width=360),
            "expected": column.TextColumn(
                t("lab.columns.expected"), width=190, default=NO_TOOL, help=t("labpage.cases.expected_help")
            ),
            "arguments": column.TextColumn(
                t("lab.columns.arguments"), default="", help=t("labpage.cases.arguments_help")
            ),
            "model_labelled": column.CheckboxColumn(t("lab.columns.model_labelled"), default=False),
        },
        on_change=session.action(lambda: editing.apply(store, st.session_state[editing.key])),
    )
    st.caption(t("labpage.cases.count", count=len(cases)))
    for problem in editing.problems:
        st.warning(t("labpage.cases.not_saved", problem=plain(problem)), icon=":material/warning:")


def _row(case: Case) -> JsonObject:
    arguments = to_json(case.arguments) if case.arguments else ""
    texts = {"prompt": case.prompt, "expected": case.expected, "arguments": arguments}
    return {**texts, "model_labelled": case.model_labelled}


def _case(number: int, row: JsonObject) -> Case:
    prompt, expected = row.get("prompt") or "", row.get("expected") or ""
    return case_from(number, prompt, expected, row.get("arguments"), bool(row.get("model_labelled")))
