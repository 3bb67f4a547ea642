"""Adding the files that `query_data` and `read_file` can read, and listing them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from toolkit.i18n import InputError, t
from toolkit.tools.builtin import MAX_UPLOAD_MB, UPLOAD_TYPES
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.ui.upload_preview import preview
from toolkit.workspace.workspace import Workspace


@dataclass
class _Notices:
    """What this tab has to say about the files that it was last given."""

    problems: list[str] = field(default_factory=list)
    # Files whose name is in use, until the user says what to do.
    waiting: dict[str, bytes] = field(default_factory=dict)
    added: list[str] = field(default_factory=list)
    previewed: list[str] = field(default_factory=list)


def add_files(workspace: Workspace, files: Iterable[UploadedFile]) -> bool:
    """Whether all of them are in. `upload_notices` shows what became of each."""
    dismiss_notices()
    notices = _notices()
    for file in files:
        if file.name in workspace.toolbox.uploads:
            notices.waiting[file.name] = file.getvalue()
        else:
            _add(workspace, file.name, file.getvalue())
    return not notices.problems and not notices.waiting


def added_names() -> list[str]:
    """The names under which files were stored since the notices were last dismissed."""
    return _notices().added


def dismiss_notices() -> None:
    """A question stays until it is answered, or its file would be lost."""
    st.session_state["upload-notices"] = _Notices(waiting=_notices().waiting)


def upload_notices(workspace: Workspace) -> None:
    notices = _notices()
    for problem in notices.problems:
        st.error(plain(problem), icon=":material/error:")
    for name in notices.waiting:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(plain(t("tables.preview.in_use", name=name)), width="stretch")
            for answer in ("replace", "keep_both", "cancel"):
                st.button(
                    t(f"tables.preview.{answer}"),
                    key=f"upload-{answer}:{name}",
                    on_click=session.action(_answer),
                    args=(workspace, name, answer),
                )
    for name in notices.previewed:
        if name in workspace.toolbox.uploads:
            with st.container(border=True):
                preview(workspace, name)
    if notices.problems or notices.previewed:
        st.button(t("tables.preview.close"), key="close-upload-notices", on_click=dismiss_notices)


def uploads(workspace: Workspace) -> None:
    toolbox = workspace.toolbox
    # A new key empties the widget once its files are saved.
    key = f"uploads:{st.session_state.get('upload-batch', 0)}"

    def save() -> None:
        st.session_state["upload-batch"] = st.session_state.get("upload-batch", 0) + 1
        add_files(workspace, st.session_state[key])

    with st.expander(
        t("sidebar.files", count=len(toolbox.uploads)), icon=":material/attach_file:", key="files"
    ):
        st.file_uploader(
            t("sidebar.upload"),
            UPLOAD_TYPES,
            accept_multiple_files=True,
            key=key,
            on_change=session.action(save),
            max_upload_size=MAX_UPLOAD_MB,
        )
        for name in toolbox.uploads:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(plain(name), width="stretch")
                st.button(
                    t("tables.preview.open"),
                    key=f"preview:{name}",
                    type="tertiary",
                    on_click=_show,
                    args=(name,),
                )
                st.button(
                    t("app.remove"),
                    key=f"delete-upload:{name}",
                    type="tertiary",
                    on_click=session.action(toolbox.delete_upload),
                    args=(name,),
                )


def _notices() -> _Notices:
    notices: _Notices = st.session_state.setdefault("upload-notices", _Notices())
    return notices


def _show(name: str) -> None:
    _notices().previewed = [name]


def _add(workspace: Workspace, name: str, data: bytes) -> None:
    notices = _notices()
    try:
        workspace.toolbox.upload(name, data)
    except (InputError, OSError) as error:
        notices.problems.append(str(error) if name in str(error) else f"{name}: {error}")
    else:
        notices.added = notices.previewed = list(dict.fromkeys([*notices.added, name]))


def _answer(workspace: Workspace, name: str, answer: str) -> None:
    data = _notices().waiting.pop(name, None)
    if data is None or answer == "cancel":
        return
    if answer == "keep_both":
        path = PurePath(name)
        numbered = (f"{path.stem}_{number}{path.suffix}" for number in count(2))
        name = next(each for each in numbered if each not in workspace.toolbox.uploads)
    _add(workspace, name, data)
