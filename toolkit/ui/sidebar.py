"""The chat's sidebar: chats, the model, the tools, the system prompt and files."""

from functools import partial

import streamlit as st

from toolkit.agent.setup import default_system_prompt
from toolkit.common.words import one_line
from toolkit.i18n import t
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.chat_list import chat_list
from toolkit.ui.editor import description_editor
from toolkit.ui.markup import plain
from toolkit.ui.model_picker import model_picker
from toolkit.ui.sources import source_problems
from toolkit.ui.uploads import uploads
from toolkit.workspace.chat import Chat
from toolkit.workspace.workspace import Workspace

_TOOLS_A_PAGE = 8
_PREVIEW_CHARS = 90


def sidebar(workspace: Workspace, chat: Chat) -> None:
    with st.sidebar, st.container(gap="xsmall"):
        chat_list(workspace, chat)
        model_picker(workspace)
        _tools(workspace)
        _system_prompt(workspace)
        uploads(workspace)


def _tools(workspace: Workspace) -> None:
    tools = workspace.toolbox.edited()
    off, badges = workspace.toolbox.switched_off(), workspace.toolbox.badges()
    st.subheader(t("sidebar.tools", on=len(tools.without(off)), total=len(tools)), anchor=False)
    source_problems(workspace)
    _groups(workspace, tools, off)
    shown = list(tools)
    if len(tools) > _TOOLS_A_PAGE:
        shown = _matching(tools)
    pages = -(-len(shown) // _TOOLS_A_PAGE)
    rows = st.container(gap="xsmall")
    page = st.pagination(pages, max_visible_pages=5, key=f"page-of-tools:{pages}") if pages > 1 else 1
    with rows:
        for tool in shown[(page - 1) * _TOOLS_A_PAGE : page * _TOOLS_A_PAGE]:
            _tool_row(workspace, tool, tool.name not in off, badges.get(tool.name))
        if not shown:
            st.caption(t("sidebar.no_tools"))


def _groups(workspace: Workspace, tools: Toolset, off: set[str]) -> None:
    groups = workspace.toolbox.groups(tools)
    if not groups:
        return
    on = [name for name, members in groups.items() if off.isdisjoint(members)]

    def switch(chosen: list[str]) -> None:
        for name in set(chosen).symmetric_difference(on):
            workspace.toolbox.switch(groups[name], name in chosen)

    st.pills(
        t("sidebar.groups"),
        list(groups),
        selection_mode="multi",
        format_func=plain,
        **session.bound("groups", on, switch),
    )


def _matching(tools: Toolset) -> list[Tool]:
    label = t("sidebar.search")
    query = st.text_input(
        label, key="search-tools", placeholder=label, icon=":material/search:", label_visibility="collapsed"
    )
    terms = query.lower().split()
    found = [
        tool for tool in tools if all(term in f"{tool.name} {tool.description}".lower() for term in terms)
    ]
    return sorted(found, key=lambda tool: not all(term in tool.name.lower() for term in terms))


def _tool_row(workspace: Workspace, tool: Tool, on: bool, badge: str | None) -> None:
    editing = st.session_state.get("editing") == tool.name
    with st.container(border=editing, gap="xsmall" if editing else None, key=f"tool-{tool.name}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            switch = partial(workspace.toolbox.switch, [tool.name])
            st.toggle(
                f"**{plain(tool.name)}**", width="stretch", **session.bound(f"on:{tool.name}", on, switch)
            )
            if badge:
                st.badge(t(badge), color="orange")
            st.button(
                t("sidebar.close" if editing else "sidebar.edit"),
                key=f"edit:{tool.name}",
                type="tertiary",
                size="small",
                icon=":material/expand_less:" if editing else ":material/edit:",
                on_click=st.session_state.update,
                kwargs={"editing": None if editing else tool.name},
            )
        if editing:
            description_editor(workspace, tool.name)
        else:
            st.caption(plain(one_line(tool.description, _PREVIEW_CHARS)), wrap=False)


def _system_prompt(workspace: Workspace) -> None:
    def save(text: str | None) -> None:
        workspace.settings.change(system_prompt=None if text == default_system_prompt() else text)

    edited = workspace.settings.current.system_prompt is not None
    label = t("sidebar.system_prompt")
    badge = f" :orange-badge[{t('sidebar.edited')}]" if edited else ""
    with st.expander(label + badge, icon=":material/assignment:", key="system-prompt-box"):
        options = session.bound("system-prompt", workspace.system_prompt, save)
        st.text_area(label, height="content", label_visibility="collapsed", **options)
        st.button(
            t("sidebar.reset"),
            key="system-prompt-reset",
            icon=":material/restart_alt:",
            disabled=not edited,
            on_click=session.action(save),
            args=(None,),
        )
