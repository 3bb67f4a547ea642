"""Where the tools come from, and adding more."""

import json

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolkit.i18n import InputError, t
from toolkit.tools.sources import Source
from toolkit.tools.tool import fingerprint
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.workspace.toolbox import Toolbox
from toolkit.workspace.workspace import Workspace

_POLL_SECONDS = 0.5
_TYPES = ("string", "integer", "number", "boolean")
_PARAMETER_ROWS = 4


def source_problems(workspace: Workspace) -> None:
    """Broken sources, and those still connecting: the page reruns when their tools arrive."""
    sources = workspace.toolbox.sources
    connecting = [source for source in sources if source.connecting]

    @st.fragment(run_every=_POLL_SECONDS)
    def wait() -> None:
        if not all(source.connecting for source in connecting):
            st.rerun()

    with st.container():
        for source in sources:
            if source.problem:
                st.warning(plain(source.problem), icon=":material/warning:")
        if connecting:
            st.caption(t("toolspage.connecting", names=plain(", ".join(each.label for each in connecting))))
            wait()


def source_list(toolbox: Toolbox) -> None:
    for source in toolbox.shared_sources:
        with _source_row(source):
            st.caption(t("toolspage.from_command_line"), width="content")
    for key, source in toolbox.own_sources.items():
        with _source_row(source):
            remove = session.action(toolbox.remove_source)
            st.button(
                t("app.remove"), f"remove:{fingerprint(key)}", type="tertiary", on_click=remove, args=(key,)
            )
    st.caption(t("toolspage.code_sources"))


def add_definitions(toolbox: Toolbox) -> None:
    def add() -> None:
        files, pasted = st.session_state["definition-files"], st.session_state["definition-text"]
        if not files and not pasted.strip():
            raise InputError(t("toolspage.nothing_given"))
        for file in files:
            toolbox.add_definitions(file.name, file.getvalue())
        if pasted.strip():
            toolbox.add_definitions(t("toolspage.pasted", id=fingerprint(pasted)[:4]), pasted.encode())
            st.session_state["definition-text"] = ""

    with st.form("definitions"):
        st.markdown(f"**{t('toolspage.definitions')}**")
        st.file_uploader(t("toolspage.definition_files"), accept_multiple_files=True, key="definition-files")
        st.text_area(t("toolspage.paste"), key="definition-text")
        st.form_submit_button(t("toolspage.add_definitions"), on_click=session.action(add))


def add_mcp_server(toolbox: Toolbox) -> None:
    def add() -> None:
        name, value = st.session_state["mcp-header"].strip(), st.session_state["mcp-value"].strip()
        toolbox.add_mcp_server(st.session_state["mcp-url"].strip(), {name: value} if value else {})
        st.session_state.update({"mcp-url": "", "mcp-value": ""})

    with st.form("mcp"):
        st.markdown(f"**{t('toolspage.mcp')}**")
        st.text_input(t("toolspage.mcp_url"), key="mcp-url", placeholder="http://localhost:8000/mcp")
        st.text_input(t("toolspage.header_name"), "Authorization", key="mcp-header")
        st.text_input(t("toolspage.header_value"), key="mcp-value", type="password", autocomplete="off")
        st.caption(t("toolspage.header_note"))
        st.form_submit_button(t("toolspage.connect"), on_click=session.action(add))


def define_tool(toolbox: Toolbox) -> None:
    rows = range(st.session_state.get("new-rows", _PARAMETER_ROWS))
    state = st.session_state

    def add() -> None:
        name = state["new-name"].strip()
        if not name or name in toolbox.originals():
            raise InputError(t("tools.duplicate_name", name=name) if name else t("toolspage.needs_name"))
        named = {state[f"new-{row}-name"].strip(): row for row in rows if state[f"new-{row}-name"].strip()}
        parameters = {
            "type": "object",
            "properties": {
                key: {"type": state[f"new-{row}-type"], "description": state[f"new-{row}-about"]}
                for key, row in named.items()
            },
            "required": [key for key, row in named.items() if state[f"new-{row}-required"]],
        }
        function = {"name": name, "description": state["new-description"], "parameters": parameters}
        toolbox.add_definitions(
            f"{name}.json", json.dumps([{"type": "function", "function": function}]).encode()
        )
        st.toast(t("toolspage.defined", name=plain(name)))

    st.caption(t("toolspage.define_note"))
    with st.form("new-tool"):
        st.text_input(t("toolspage.name"), key="new-name")
        st.text_area(t("sidebar.description"), key="new-description")
        for row in rows:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.text_input(t("toolspage.parameter", number=row + 1), key=f"new-{row}-name", width=180)
                st.selectbox(t("toolspage.type"), _TYPES, key=f"new-{row}-type", width=140)
                st.text_input(t("toolspage.parameter_about"), key=f"new-{row}-about")
                st.checkbox(t("toolspage.required"), True, key=f"new-{row}-required")
        with st.container(horizontal=True):
            st.form_submit_button(t("toolspage.define"), type="primary", on_click=session.action(add))
            more = {"new-rows": len(rows) + 1}
            st.form_submit_button(t("toolspage.more_parameters"), on_click=state.update, args=(more,))


def _source_row(source: Source) -> DeltaGenerator:
    box = st.container(border=True, gap="xsmall")
    row = box.container(horizontal=True, vertical_alignment="center")
    kind = t(f"toolspage.kinds.{source.kind}")
    count = t("toolspage.count", count=len(source.tools()))
    row.markdown(f"**{plain(source.label)}** :gray-badge[{kind}] {count}", width="stretch")
    for notice in source.notices:
        box.caption(plain(notice))
    return row
