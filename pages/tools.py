"""The tools: what a model sees of them, where they come from, and how to take them away."""

import streamlit as st

from toolkit.i18n import t
from toolkit.ui import session, sources, tool_details
from toolkit.ui.groups import groups
from toolkit.ui.tool_form import tool_form

workspace = session.workspace()
tools = workspace.toolbox.edited()

st.title(t("app.pages.tools"), anchor=False)
sources.source_problems(workspace)
names = ("tools", "sources", "define", "groups", "export")
listing, origins, new, grouping, exports = st.tabs(
    [t(f"toolspage.tabs.{name}") for name in names], key="tools-tab", on_change="rerun"
)

if listing.open:
    with listing:
        tool_details.tool_details(workspace, tools)
if workspace.is_student:
    for tab in (origins, new):
        tab.caption(t("classroom.teacher_only"))
else:
    with origins:
        with st.container():
            if origins.open:
                sources.source_list(workspace.toolbox)
        files, servers = st.columns(2)
        with files:
            sources.add_definitions(workspace.toolbox)
        with servers:
            sources.add_mcp_server(workspace.toolbox)
    with new:
        tool_form(workspace.toolbox)
    sources.clash_question(workspace.toolbox.added)
if grouping.open:
    with grouping:
        groups(workspace.toolbox, tools)
if exports.open:
    with exports:
        tool_details.downloads(workspace)
