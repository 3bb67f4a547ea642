"""The user's named groups of tools."""

from functools import partial

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.ui.sources import undo_row
from toolkit.workspace.toolbox import Toolbox


def groups(toolbox: Toolbox, tools: Toolset) -> None:
    st.caption(t("toolspage.groups_note"))
    saved = toolbox.named_groups(tools)
    for name, members in saved.items():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = session.bound(f"group:{name}", members, partial(toolbox.set_group, name))
            st.multiselect(plain(name), tools.names, placeholder=t("toolspage.group_empty"), **options)
            delete = session.action(toolbox.delete_group)
            st.button(t("app.remove"), f"delete-group:{name}", type="tertiary", on_click=delete, args=(name,))
    for name in list(toolbox.deleted_groups):
        undo_row(name, f"group:{name}", partial(toolbox.restore_group, name))
    _new_group(toolbox, tools)


def _new_group(toolbox: Toolbox, tools: Toolset) -> None:
    state = st.session_state

    def save(name: str, members: list[str]) -> None:
        toolbox.set_group(name, members)
        state.update({"group-name": "", "group-members": [], "group-asked": None})

    def add() -> None:
        name, members = state["group-name"].strip(), state["group-members"]
        if not members:
            raise InputError(t("toolspage.group_needs_tools"))
        if name in toolbox.named_groups(tools):
            state["group-asked"] = name, members
        else:
            save(name, members)

    with st.form("group"):
        st.text_input(t("toolspage.group_name"), key="group-name")
        st.multiselect(t("toolspage.group_members"), tools.names, key="group-members", placeholder="")
        st.form_submit_button(t("toolspage.add_group"), on_click=session.action(add))
    if asked := state.get("group-asked"):
        name, members = asked
        both = [*toolbox.named_groups(tools).get(name, []), *members]
        st.warning(t("toolspage.group_in_use", name=plain(name)), icon=":material/help:")
        with st.container(horizontal=True):
            st.button(t("toolspage.group_extend"), on_click=session.action(save), args=(name, both))
            st.button(t("toolspage.group_replace"), on_click=session.action(save), args=(name, members))
            st.button(t("toolspage.answers.cancel"), on_click=state.update, args=({"group-asked": None},))
