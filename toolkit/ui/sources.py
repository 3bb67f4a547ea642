"""Where the tools come from, and adding more."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from toolkit.i18n import InputError, t
from toolkit.store.edits import instructions_as_tools
from toolkit.tools.formats.limits import MAX_FILE_MB
from toolkit.tools.sources import Source
from toolkit.tools.tool import Tool, fingerprint
from toolkit.ui import session
from toolkit.ui.editor import instructions_editor
from toolkit.ui.markup import code, plain
from toolkit.workspace.added_sources import ANSWERS, AddedSources, Clash, may_hold_a_key
from toolkit.workspace.toolbox import Toolbox
from toolkit.workspace.workspace import Workspace

_POLL_SECONDS = 0.5
_CLASHES_SHOWN = 5


def source_problems(workspace: Workspace) -> None:
    """What needs the user, and sources still connecting: the page reruns when their tools arrive."""
    toolbox = workspace.toolbox
    tools = toolbox.originals()
    held = [tool.name for tool in [*tools, *instructions_as_tools(tools)] if toolbox.edits.held(tool)]
    waiting = _waiting(toolbox.sources)

    @st.fragment(run_every=_POLL_SECONDS)
    def wait() -> None:
        if _waiting(toolbox.sources) != waiting:
            st.rerun()

    with st.container():
        if held:
            st.warning(
                plain(t("toolspage.edits_held", names=", ".join(held))), icon=":material/sync_problem:"
            )
        for source in toolbox.sources:
            if source.problem:
                st.warning(plain(source.problem), icon=":material/warning:")
        for source, sign_ins in waiting.items():
            for server, url in sign_ins.items():
                st.link_button(t("toolspage.sign_in", server=plain(server)), url, icon=":material/login:")
            if not sign_ins:
                st.caption(t("toolspage.connecting", names=plain(source.label)))
        if waiting:
            wait()


def clash_question(added: AddedSources) -> None:
    @st.dialog(t("toolspage.clash_title"), width="medium", dismissible=False)
    def question(label: str, clash: Clash) -> None:
        session.speak()
        st.markdown(t("toolspage.clash", name=plain(label), count=len(clash.in_use)))
        for tool in list(clash.in_use)[:_CLASHES_SHOWN]:
            new, old = _signature(clash.new[tool.name]), _signature(tool)
            st.markdown(t("toolspage.clash_pair", new=new, old=old, source=plain(tool.source)))
        st.caption(t("toolspage.clash_note"))
        with st.container(horizontal=True):
            for answer in ANSWERS:
                if st.button(t(f"toolspage.answers.{answer}"), f"{answer}:{fingerprint(label)}"):
                    session.action(added.answer)(label, answer)
                    if answer == "text":
                        st.toast(t("toolspage.text_taken", names=plain(", ".join(clash.in_use.names))))
                    st.rerun()

    if first := next(iter(added.clashes.items()), None):
        question(*first)


def undo_row(name: str, key: str, undo: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(t("toolspage.removed", name=plain(name)), width="content")
        st.button(t("toolspage.undo"), f"undo:{key}", icon=":material/undo:", on_click=session.action(undo))


def source_list(toolbox: Toolbox) -> None:
    merge, added = toolbox.merge(), toolbox.added
    servers = instructions_as_tools(merge.tools)
    keys = {source: key for key, source in added.sources.items()}
    for source, notices in merge.notices.items():
        with st.container(border=True, gap="xsmall"):
            row = _heading(source)
            for notice in [*source.notices, *map(str, notices)]:
                st.caption(plain(notice))
            if source in keys:
                _controls(added, keys[source], source, row)
            else:
                row.caption(t("toolspage.from_command_line"), width="content")
            for server in servers:
                if server.id.startswith(source.place):
                    instructions_editor(toolbox, server)
    for key, (label, _) in added.removed.items():
        undo_row(label, fingerprint(key), partial(added.undo, key))
    st.caption(t("toolspage.code_sources"))


def add_definitions(toolbox: Toolbox) -> None:
    state = st.session_state
    # An uploader can only be emptied by taking a new key.
    uploader = f"definition-files:{state.get('definitions-added', 0)}"

    def add() -> None:
        pasted, refusals = state["definition-text"], []
        pasted_name = t("toolspage.pasted", id=fingerprint(pasted)[:4])
        given = [(file.name, file.getvalue()) for file in state.get(uploader) or []]
        if pasted.strip():
            given.append((pasted_name, pasted.encode("utf-8-sig")))
        for name, data in given:
            try:
                label = toolbox.add_definitions(name, data)
            except InputError as error:
                refusals.append(str(error))
            else:
                if label not in toolbox.added.clashes:
                    st.toast(t("toolspage.added", name=plain(label)))
                if name == pasted_name:
                    state["definition-text"] = ""
        state["definitions-added"] = state.get("definitions-added", 0) + 1
        state["definitions-refused"] = refusals if given else [t("toolspage.nothing_given")]

    with st.form("definitions"):
        st.markdown(f"**{t('toolspage.definitions')}**")
        label = t("toolspage.definition_files")
        st.file_uploader(label, accept_multiple_files=True, max_upload_size=MAX_FILE_MB, key=uploader)
        st.text_area(t("toolspage.paste"), key="definition-text")
        st.form_submit_button(t("toolspage.add_definitions"), on_click=session.action(add))
        for refusal in state.pop("definitions-refused", []):
            st.error(plain(refusal))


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


def _waiting(sources: Sequence[Source]) -> dict[Source, dict[str, str]]:
    return {source: source.sign_ins for source in sources if source.connecting or source.sign_ins}


def _signature(tool: Tool) -> str:
    return code(f"{tool.name}({', '.join(tool.properties)})")


def _heading(source: Source) -> DeltaGenerator:
    row = st.container(horizontal=True, vertical_alignment="center")
    kind = t(f"toolspage.kinds.{source.kind}")
    count = t("toolspage.count", count=len(source.tools()))
    row.markdown(f"**{plain(source.label)}** :gray-badge[{kind}] {count}", width="stretch")
    return row


def _controls(added: AddedSources, key: str, source: Source, row: DeltaGenerator) -> None:
    state, id = st.session_state, fingerprint(key)

    def save() -> None:
        added.rewrite(key, state[f"text:{id}"])
        state["source-open"] = None

    if source.kind == "upload":
        is_open = state.get("source-open") == id
        toggled = {"source-open": None if is_open else id}
        label = t("sidebar.close" if is_open else "toolspage.open")
        row.button(label, f"open:{id}", type="tertiary", on_click=state.update, args=(toggled,))
        if is_open:
            with st.form(f"rewrite:{id}", border=False):
                st.text_area(t("toolspage.definitions"), added.text(key), height=300, key=f"text:{id}")
                st.form_submit_button(t("toolspage.save"), on_click=session.action(save))
    elif not may_hold_a_key(key):
        st.caption(code(key))
    remove = session.action(added.remove)
    row.button(t("app.remove"), f"remove:{id}", type="tertiary", on_click=remove, args=(key,))
