"""Each tool as a model sees it, running one by hand, and the way back out."""

import threading
from dataclasses import dataclass, field

import streamlit as st

from toolkit.i18n import t
from toolkit.models.shortlist import takes_all
from toolkit.tools.formats.patch import DIFF
from toolkit.tools.sources import FORMATS, export, patch
from toolkit.tools.tool import JsonObject, Tool, ToolCall, ToolResult, fingerprint
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.argument_form import ArgumentForm
from toolkit.ui.markup import plain
from toolkit.ui.step import pretty, result_download, show_result, show_text
from toolkit.workspace.workspace import Workspace


@dataclass
class _HandRun:
    """A second click ends the page's run and starts another beside it. Both find the one result here."""

    running: "threading.Lock" = field(default_factory=threading.Lock)
    arguments: JsonObject | None = None
    result: ToolResult | None = None


def tool_details(workspace: Workspace, tools: Toolset) -> None:
    model, off = workspace.models.open(), workspace.toolbox.switched_off()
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
    key = "toolspage.total" if takes_all(tools.without(off), model) else "toolspage.total_shortlisted"
    st.caption(t(key, tokens=total, model=plain(model.name), protocol=model.protocol))
    if name := st.selectbox(t("toolspage.look_at"), tools.names, key="tool-shown"):
        definition, by_hand = st.columns(2, gap="medium")
        with definition:
            st.markdown(t("toolspage.as_seen", tokens=costs[name]))
            show_text(pretty({"type": "function", "function": tools[name].definition}))
        with by_hand:
            _run_by_hand(workspace, tools[name])


def downloads(workspace: Workspace) -> None:
    st.caption(t("toolspage.export_note"))
    toolbox = workspace.toolbox
    exports = {name: export(toolbox.enabled(), name) for name in FORMATS}
    if not workspace.is_student:  # A patch quotes the host's files.
        edits = patch(toolbox.originals(), toolbox.edited())
        exports["patch" if edits.mime == DIFF else "listing"] = edits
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
    key = f"by-hand-{fingerprint(tool.id)}"
    form, last = ArgumentForm(key, tool), st.session_state.setdefault(f"{key}:run", _HandRun())

    def is_spent() -> bool:
        return not tool.read_only and last.arguments == form.arguments()

    def run() -> None:
        with last.running:
            if not is_spent():
                last.arguments = form.arguments()
                last.result = workspace.run_by_hand(ToolCall(tool.name, last.arguments))

    is_sound = form.draw()
    with last.running, st.container(horizontal=True):
        label = t("toolspage.run" if tool.read_only else "toolspage.run_side_effects")
        disabled = not is_sound or is_spent()
        st.button(
            label, f"{key}:go", icon=":material/play_arrow:", disabled=disabled, on_click=session.action(run)
        )
        form.switch_button()
    if last.result:
        show_result(last.result)
        result_download(last.result, key)
    if is_sound and disabled:
        st.button(t("toolspage.run_again"), on_click=st.session_state.pop, args=(f"{key}:run", None))
