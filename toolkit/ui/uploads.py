"""The files that `query_data` and `read_file` can read."""

import streamlit as st

from toolkit.i18n import t
from toolkit.tools.builtin import UPLOAD_TYPES
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.workspace.workspace import Workspace


def uploads(workspace: Workspace) -> None:
    toolbox = workspace.toolbox
    # A new key empties the widget once its files are saved.
    key = f"uploads:{st.session_state.get('upload-batch', 0)}"

    def save() -> None:
        st.session_state["upload-batch"] = st.session_state.get("upload-batch", 0) + 1
        for file in st.session_state[key]:
            session.action(toolbox.upload)(file.name, file.getvalue())

    with st.expander(
        t("sidebar.files", count=len(toolbox.uploads)), icon=":material/attach_file:", key="files"
    ):
        st.file_uploader(
            t("sidebar.upload"), UPLOAD_TYPES, accept_multiple_files=True, key=key, on_change=save
        )
        for name in toolbox.uploads:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(plain(name), width="stretch")
                st.button(
                    t("app.remove"),
                    key=f"delete-upload:{name}",
                    type="tertiary",
                    on_click=session.action(toolbox.delete_upload),
                    args=(name,),
                )
