"""Each tool as a model sees it, running one by hand, groups, and the way back out."""

import streamlit as st

from toolkit.i18n import t
from toolkit.tools.sources import FORMATS, export, patch
from toolkit.tools.tool import JsonObject, Tool, ToolCall
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.approval import parse_arguments
from toolkit.ui.markup import plain
from toolkit.ui.step import pretty, result_download, show_result, show_text
from toolkit.workspace.workspace import Workspace

_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


def tool_details(workspace: Workspace, tools: Toolset) -> None:
    model, off = workspace.models.open(), set(workspace.settings.current.switched_off)
    costs = {tool.name: model.tool_tokens(tool) for tool in tools}
    rows = [
        {
            t("toolspage.name"): tool.name,
            t("toolspage.on"): tool.name not in off,
            t("toolspage.tokens"): costs[tool.name],
            t("toolspage.asks_first"): not tool.read_only,
            t("toolspage.source"): tool.source,
            t("sidebar.description"): tool.description,
        }
        for tool in tools
    ]
    st.dataframe(rows, hide_index=True)
    total = sum(cost for name, cost in costs.items() if name not in off)
    st.caption(t("toolspage.total", tokens=total, model=plain(model.name), protocol=model.protocol))
    if name := st.selectbox(t("toolspage.look_at"), tools.names, key="tool-shown"):
        definition, by_hand = st.columns(2, gap="medium")
        with definition:
            st.markdown(t("toolspage.as_seen", tokens=costs[name]))
            show_text(pretty({"type": "function", "function": tools[name].definition}))
        with by_hand:
            _run_by_hand(workspace, tools[name])


def groups(workspace: Workspace, tools: Toolset) -> None:
    saved = workspace.settings.current.groups
    st.caption(t("toolspage.groups_note"))
    for name, members in saved.items():

        def save(chosen: list[str], name: str = name) -> None:
            # Members whose source is away for now stay in the group.
            workspace.toolbox.set_group(name, [*chosen, *(each for each in saved[name] if each not in tools)])

        st.multiselect(
            plain(name), tools.names, **session.bound(f"group:{name}", tools.only(members).names, save)
        )

    def add() -> None:
        workspace.toolbox.set_group(st.session_state["group-name"], st.session_state["group-members"])
        st.session_state.update({"group-name": "", "group-members": []})

    with st.form("group"):
        st.text_input(t("toolspage.group_name"), key="group-name")
        st.multiselect(t("toolspage.group_members"), tools.names, key="group-members", placeholder="")
        st.form_submit_button(t("toolspage.add_group"), on_click=session.action(add))


def downloads(workspace: Workspace) -> None:
    st.caption(t("toolspage.export_note"))
    toolbox = workspace.toolbox
    exports = {name: export(toolbox.enabled(), name) for name in FORMATS}
    if not workspace.is_student:  # A patch quotes the host's files.
        exports["patch"] = patch(toolbox.originals(), toolbox.edited())
    for name, exported in exports.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.download_button(
                t(f"toolspage.formats.{name}"),
                exported.text,
                exported.file_name,
                exported.mime,
                icon=":material/download:",
                on_click="ignore",
                disabled=not exported.text.strip(),
                width=260,
            )
            st.caption(plain("\n".join(exported.dropped)))


def _run_by_hand(workspace: Workspace, tool: Tool) -> None:
    st.markdown(t("toolspage.by_hand"))
    if tool.function is None:
        st.caption(t("toolspage.no_function"))
        return
    key = f"by-hand:{tool.name}"

    def run() -> None:
        call = ToolCall(tool.name, parse_arguments(st.session_state[key]))
        st.session_state[f"{key}:result"] = workspace.run_by_hand(call)

    with st.form(f"{key}:form", border=False):
        st.text_area(t("toolspage.arguments"), pretty(_blank_arguments(tool)), height="content", key=key)
        label = t("toolspage.run" if tool.read_only else "toolspage.run_side_effects")
        st.form_submit_button(label, icon=":material/play_arrow:", on_click=session.action(run))
    if result := st.session_state.get(f"{key}:result"):
        show_result(result, key)
        result_download(result, key)


def _blank_arguments(tool: Tool) -> JsonObject:
    return {
        name: (schema.get("enum") or [_BLANKS.get(str(schema.get("type")))])[0]
        for name, schema in tool.properties.items()
        if name in tool.parameters.get("required", [])
    }
