"""What was read from an upload: its columns, its first rows, and each row that is left out or in doubt."""

import math

import streamlit as st

from toolkit.i18n import t
from toolkit.tools.builtin.table_names import NamedTable, named_tables
from toolkit.tools.tables.figures import written_time
from toolkit.tools.tables.table import Choice, Remark
from toolkit.ui import session
from toolkit.ui.markup import code, plain
from toolkit.workspace.workspace import Workspace

_ROWS_SHOWN = 5
_CHARACTERS_SHOWN = 300
_REMARKS_A_PAGE = 10
# By button. Tables are joined by leaving out the lower one's header.
_CHOICES: dict[str, Choice] = {
    "put_back": "count",
    "keep": "count",
    "take_out": "skip",
    "join": "skip",
    "split": "split",
}


def preview(workspace: Workspace, name: str) -> None:
    contents = workspace.toolbox.uploads[name].contents
    st.markdown(":material/attach_file: " + plain(t("tables.preview.read", name=name)))
    if contents.text is not None and not contents.tables:
        st.caption(t("tables.preview.text", count=contents.characters))
        st.code(contents.text[:_CHARACTERS_SHOWN], language=None, wrap_lines=True)
    if contents.hidden_sheets:
        st.caption(plain(t("tables.preview.hidden", names=", ".join(contents.hidden_sheets))))
    for named in named_tables(workspace.toolbox.uploads):
        if named.file_name == name:
            _table(workspace, named)


def _table(workspace: Workspace, named: NamedTable) -> None:
    table = named.table
    title = t("tables.preview.table", name=code(named.name))
    st.markdown(f"{title} · {t('tables.preview.rows', count=table.row_count)}")
    st.caption(" · ".join(f"{code(column.name)} {column.kind}" for column in table.columns))
    rows = table.first_rows(_ROWS_SHOWN).to_pydict()
    # Streamlit would show 26:30:00 as "a day".
    for name in (column.name for column in table.columns if column.kind == "time"):
        rows[name] = [None if time is None else written_time(time) for time in rows[name]]
    st.dataframe(rows, hide_index=True)
    pages, page = math.ceil(len(table.remarks) / _REMARKS_A_PAGE), 1
    if pages > 1:
        page = st.pagination(pages, key=f"remarks:{named.name}")
    for remark in table.remarks[(page - 1) * _REMARKS_A_PAGE : page * _REMARKS_A_PAGE]:
        _remark(workspace, named, remark)


def _remark(workspace: Workspace, named: NamedTable, remark: Remark) -> None:
    if remark.reason == "next_table":
        state, colour, buttons = "next_table", "blue", ["join", "put_back"]
    elif not remark.is_counted:
        state, colour, buttons = "left_out", "gray", ["put_back"]
    elif remark.is_chosen:
        state, colour, buttons = "counted", "green", ["take_out"]
    else:
        state, colour, buttons = "in_doubt", "orange", ["keep", "take_out"]
    if remark.reason in ("header", "words"):
        buttons.append("split")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":{colour}-badge[{t(f'tables.preview.{state}')}] {t('tables.preview.line', line=remark.line)} "
            f"{code(remark.text)} {plain(t(f'tables.reasons.{remark.reason}'))}",
            width="stretch",
        )
        for label in buttons:
            st.button(
                t(f"tables.preview.{label}"),
                key=f"{label}:{named.name}:{remark.line}",
                on_click=session.action(workspace.toolbox.choose_row),
                args=(named.file_name, named.table.title, remark.line, _CHOICES[label]),
            )
