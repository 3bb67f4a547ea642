"""The table in which cases are edited. Each cell is saved at once, to its own case."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

from toolkit.common.words import one_line
from toolkit.i18n import InputError, t
from toolkit.lab.case_fields import case_from, cells_of
from toolkit.lab.cases import FIELDS, NO_TOOL, Case
from toolkit.store.cases import CaseStore
from toolkit.tools.tool import JsonObject, fingerprint
from toolkit.ui import session
from toolkit.ui.markup import code, plain
from toolkit.workspace.lab import Lab

_TICK = "tick"
_WIDTHS = {"prompt": 330, "expected": 210, "arguments": 190}


@dataclass
class Editing:
    """One table in one tab. It reports every cell ever changed in it, by the position of its row."""

    # Of the rows. The blank row after them is for a new case.
    ids: list[int]
    generation: int = 0
    # By case and column: what was typed, and what that became.
    saved: dict[tuple[int, str], tuple[object, str]] = field(default_factory=dict)
    # By case and column: what was typed, and why it was refused.
    refused: dict[tuple[int, str], tuple[object, str]] = field(default_factory=dict)
    reported: JsonObject = field(default_factory=dict)

    @property
    def key(self) -> str:
        """The same after a restart, so that an edit in a page that stayed open still arrives."""
        return f"case-table-{fingerprint(self.ids)}-{self.generation}"

    def apply(self, store: CaseStore, edited_rows: Mapping[int, JsonObject]) -> bool:
        """Save what is new, and say whether anything was."""
        if (reported := {str(at): dict(row) for at, row in edited_rows.items()}) == self.reported:
            return False
        self.reported, self.refused = reported, {}
        for at, row in edited_rows.items():
            cells = {column: value for column, value in row.items() if column != _TICK}
            if at < len(self.ids):
                self._save(store, self.ids[at], cells)
            elif str(cells.get("prompt") or "").strip():
                new = case_from(at + 1, {"prompt": cells["prompt"], "expected": NO_TOOL})
                self._save(store, store.append(new), cells)
        return True

    def is_behind(self, cases: Mapping[int, Case]) -> bool:
        """Another tab has changed a cell that this table would go on showing as it was typed here."""
        return any(cells_of(cases[id])[column] != text for (id, column), (_, text) in self.saved.items())

    def _save(self, store: CaseStore, id: int, cells: JsonObject) -> None:
        """Cells that depend on each other are tried together. Otherwise a bad one holds up no other."""
        new = {
            c: value
            for c, value in cells.items()
            if (id, c) not in self.saved or self.saved[id, c][0] != value
        }
        with suppress(InputError):
            return self._update(store, id, new)
        for column, value in new.items():
            try:
                self._update(store, id, {column: value})
            except InputError as problem:
                self.refused[id, column] = value, str(problem.__cause__ or problem)
        return None

    def _update(self, store: CaseStore, id: int, cells: JsonObject) -> None:
        if cells:
            texts = cells_of(store.update(id, lambda case: case_from(case.row, case.record | cells)))
            self.saved |= {(id, column): (value, texts[column]) for column, value in cells.items()}


def case_table(lab: Lab, cases: Mapping[int, Case]) -> None:
    editing = _editing(cases)
    key = editing.key

    def save() -> bool:
        return editing.apply(lab.cases, st.session_state[key]["edited_rows"])

    rows = [_row(case) for case in (*cases.values(), Case("", NO_TOOL))]
    shown = st.data_editor(
        pd.DataFrame(rows, index=[*map(str, range(1, len(rows))), "+"]),
        key=key,
        hide_index=False,
        disabled=["_index"],
        height=min(500, 35 * len(rows) + 50),
        column_config=_columns(),
        on_change=session.action(save),
    )
    # The first run after a restart calls no callback.
    if st.session_state[key]["edited_rows"] and save():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(t("labpage.cases.count", count=len(cases)))
        if ticked := [id for id, is_ticked in zip(cases, shown[_TICK], strict=False) if is_ticked]:
            delete = session.action(partial(lab.delete_cases, ticked))
            st.button(
                t("labpage.cases.delete_ticked", count=len(ticked)), icon=":material/delete:", on_click=delete
            )
    for (id, column), (value, problem) in editing.refused.items():
        cell = {"column": t(f"lab.columns.{column}"), "value": code(one_line(str(value or "")))}
        row = cases[id].row if id in cases else "–"
        st.warning(
            t("labpage.cases.not_saved", row=row, problem=plain(problem), **cell), icon=":material/warning:"
        )


def _editing(cases: Mapping[int, Case]) -> Editing:
    editing: Editing = st.session_state.get("case-editing") or Editing(list(cases))
    if editing.ids != list(cases):
        editing = Editing(list(cases), refused=editing.refused)
    elif editing.key not in st.session_state:
        editing = Editing(list(cases))
    elif editing.is_behind(cases):
        editing = Editing(list(cases), editing.generation + 1)
    st.session_state["case-editing"] = editing
    return editing


def _row(case: Case) -> JsonObject:
    cells = cells_of(case)
    del cells["model_labelled"]
    return {_TICK: False, **cells, "model_labelled": case.model_labelled}


def _columns() -> JsonObject:
    config = st.column_config
    texts = {
        name: config.TextColumn(
            t(f"lab.columns.{name}"), width=_WIDTHS.get(name, 120), help=t(f"labpage.fields.{name}")
        )
        for name in FIELDS
    }
    return texts | {
        "_index": config.Column("", width=45),
        _TICK: config.CheckboxColumn("", width=45, help=t("labpage.cases.tick")),
        "model_labelled": config.CheckboxColumn(
            t("lab.columns.model_labelled"), help=t("labpage.fields.model_labelled")
        ),
    }
