"""The editor for one tool's description and its parameters' descriptions."""

from datetime import datetime
from functools import partial

import streamlit as st

from toolkit.i18n import t
from toolkit.lab.lint import lint_tool
from toolkit.store.edits import EditStore, Version
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Edit
from toolkit.ui import session
from toolkit.ui.diff import edit_diff
from toolkit.ui.markup import code, plain
from toolkit.workspace.toolbox import Toolbox
from toolkit.workspace.workspace import Workspace

_VERSIONS_SHOWN = 20


def description_editor(workspace: Workspace, name: str, key: str = "editor") -> None:
    """Each change is saved at once as a new version. `key` tells apart editors on one page."""
    edits = workspace.toolbox.edits
    original, edited = workspace.toolbox.originals()[name], workspace.toolbox.edited()
    text, key = Edit.text_of(edited[name]), f"{key}:{name}"

    def parameter_field(parameter: str) -> None:
        def save(description: str) -> None:
            edits.change(original, Edit(parameters={parameter: description}))

        options = session.bound(f"{key}:parameter:{parameter}", text.parameters[parameter], save)
        st.text_area(t("sidebar.parameter", name=code(parameter)), height="content", **options)

    _description_field(edits, original, t("sidebar.description"), key)
    if original.note:
        st.caption(t("sidebar.note", note=plain(original.note)))
    nested = [parameter for parameter in text.parameters if parameter not in original.properties]
    for parameter in text.parameters:
        if parameter in original.properties:
            parameter_field(parameter)
    if nested and st.toggle(t("toolspage.nested", count=len(nested)), key=f"{key}:nested"):
        for parameter in nested:
            parameter_field(parameter)
    if text.parameters and workspace.models.open().protocol == "guided":
        st.caption(t("sidebar.parameters_shape_arguments"))
    for finding in lint_tool(edited[name], edited):
        st.caption(f":orange[:material/lightbulb:] {plain(finding.reason)} {plain(finding.fix)}")
    if not edits.versions(original) and (other := edits.from_elsewhere(original)):
        with st.expander(t("toolspage.edit_elsewhere"), type="compact"):
            edit_diff(Edit.text_of(original).only(other), other)
            use = session.action(edits.change)
            st.button(t("toolspage.use_here"), f"{key}:adopt", on_click=use, args=(original, other))
    _history(edits, original, key)


def instructions_editor(toolbox: Toolbox, server: Tool) -> None:
    """`server` is one of `instructions_as_tools`."""
    key, is_on = f"instructions:{server.id}", toolbox.is_on(server)
    label = t("toolspage.instructions", server=plain(server.source))
    with st.expander(label, icon=":material/assignment:", key=f"{key}:box"):
        switch = partial(toolbox.switch_tools, [server])
        st.toggle(t("toolspage.send_instructions"), **session.bound(f"{key}:on", is_on, switch))
        _description_field(toolbox.edits, server, t("toolspage.instructions_text"), key)
        st.caption(t("toolspage.instructions_note"))
        _history(toolbox.edits, server, key)


def _description_field(edits: EditStore, original: Tool, label: str, key: str) -> None:
    text = edits.in_force([original]).get(original.name, Edit()).apply(original).description
    options = session.bound(f"{key}:description", text, lambda new: edits.change(original, Edit(new)))
    st.text_area(label, height="content", **options)


def _history(edits: EditStore, original: Tool, key: str) -> None:
    versions = edits.versions(original)
    if held := edits.held(original):
        _choice(edits, original, held, key)
    with st.container(horizontal=True):
        st.button(
            t("sidebar.reset"),
            key=f"{key}:reset",
            icon=":material/restart_alt:",
            disabled=not (versions and versions[-1].edit),
            on_click=session.action(edits.replace),
            args=(original, Edit()),
        )
        history = st.popover(
            t("sidebar.versions"),
            icon=":material/history:",
            disabled=not versions,
            key=f"{key}:versions",
            on_change="rerun",
        )
    if history.open:
        with history:
            _versions(edits, original, versions, key)


def _choice(edits: EditStore, original: Tool, held: Edit, key: str) -> None:
    now = Edit.text_of(original).only(held)
    st.warning(t("toolspage.source_changed"), icon=":material/sync_problem:")
    edit_diff(edits.versions(original)[-1].base.only(held), now)
    st.markdown(f"**{t('toolspage.your_edit')}**")
    for parameter, text in [(None, held.description), *held.parameters.items()]:
        if text is not None:
            st.markdown(plain(text) if parameter is None else f"{code(parameter)} {plain(text)}")
    with st.container(horizontal=True):
        for choice, edit in (("use_edit", held), ("use_source", now)):
            choose = session.action(edits.change)
            st.button(t(f"toolspage.{choice}"), f"{key}:{choice}", on_click=choose, args=(original, edit))


def _versions(edits: EditStore, original: Tool, versions: list[Version], key: str) -> None:
    texts = [Edit.text_of(edit.apply(original)) for edit in (Edit(), *(each.edit for each in versions))]
    all_shown = len(versions) <= _VERSIONS_SHOWN or st.toggle(t("sidebar.all_versions"), key=f"{key}:all")
    for number, version in list(enumerate(versions, 1))[::-1][: None if all_shown else _VERSIONS_SHOWN]:
        saved = datetime.fromtimestamp(version.saved).strftime("%Y-%m-%d %H:%M")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(t("sidebar.version", number=number, saved=saved))
            st.button(
                t("sidebar.restore"),
                key=f"{key}:restore:{number}",
                type="tertiary",
                disabled=number == len(versions),
                on_click=session.action(edits.replace),
                args=(original, version.edit),
            )
        edit_diff(texts[number - 1], texts[number])
