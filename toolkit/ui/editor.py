"""The editor for one tool's description and its parameters' descriptions."""

from datetime import datetime
from functools import partial

import streamlit as st

from toolkit.i18n import t
from toolkit.lab.lint import lint_tool
from toolkit.store.edits import Version
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Edit
from toolkit.ui import session
from toolkit.ui.diff import edit_diff, text_diff
from toolkit.ui.markup import code, plain
from toolkit.workspace.workspace import Workspace

_VERSIONS_SHOWN = 20


def description_editor(workspace: Workspace, name: str, key: str = "editor") -> None:
    """Each change is saved at once as a new version. `key` tells apart editors on one page."""
    toolbox = workspace.toolbox
    original, edited = toolbox.originals()[name], toolbox.edited()
    text, key = Edit.text_of(edited[name]), f"{key}:{name}"

    def save_parameter(parameter: str, description: str) -> None:
        toolbox.edit(name, Edit(parameters={parameter: description}))

    st.text_area(
        t("sidebar.description"),
        height="content",
        **session.bound(f"{key}:description", text.description, lambda new: toolbox.edit(name, Edit(new))),
    )
    if original.note:
        st.caption(t("sidebar.note", note=plain(original.note)))
    for parameter, description in text.parameters.items():
        st.text_area(
            t("sidebar.parameter", name=code(parameter)),
            height="content",
            **session.bound(f"{key}:parameter:{parameter}", description, partial(save_parameter, parameter)),
        )
    if text.parameters and workspace.models.open().protocol == "guided":
        st.caption(t("sidebar.parameters_shape_arguments"))
    for finding in lint_tool(edited[name], edited):
        st.caption(f":orange[:material/lightbulb:] {plain(finding.reason)} {plain(finding.fix)}")

    versions = toolbox.edits.versions(name)
    if versions and versions[-1].edit:
        _source_change(workspace, original, versions[-1], key)
    with st.container(horizontal=True):
        st.button(
            t("sidebar.reset"),
            key=f"{key}:reset",
            icon=":material/restart_alt:",
            disabled=not (versions and versions[-1].edit),
            on_click=session.action(toolbox.restore),
            args=(name, Edit()),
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
            _versions(workspace, original, versions, key)


def _source_change(workspace: Workspace, original: Tool, latest: Version, key: str) -> None:
    now = Edit.text_of(original)
    if now == latest.base:
        return
    st.warning(t("sidebar.source_changed"), icon=":material/sync_problem:")
    text_diff(latest.base.description or "", original.description)
    edit_diff(Edit(parameters=latest.base.parameters), Edit(parameters=now.parameters))
    keep = session.action(workspace.toolbox.restore)
    st.button(t("sidebar.keep_edit"), key=f"{key}:keep", on_click=keep, args=(original.name, latest.edit))


def _versions(workspace: Workspace, original: Tool, versions: list[Version], key: str) -> None:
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
                on_click=session.action(workspace.toolbox.restore),
                args=(original.name, version.edit),
            )
        edit_diff(texts[number - 1], texts[number])
