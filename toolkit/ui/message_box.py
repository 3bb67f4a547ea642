"""The box for a question and its files."""

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.tools.builtin import MAX_UPLOAD_MB, UPLOAD_TYPES
from toolkit.ui import session
from toolkit.ui.uploads import add_files, added_names, dismiss_notices
from toolkit.workspace.chat import Chat


def message_box(chat: Chat) -> None:
    with st.bottom, st.container(horizontal=True, horizontal_alignment="right"):
        if chat.is_open:
            st.button(t("chat.stop"), key="stop", icon=":material/stop:", on_click=session.action(chat.stop))
    # Outside any container, or the page would not scroll with the answer.
    st.chat_input(
        t("chat.placeholder"),
        key="message",
        accept_file="multiple",
        file_type=UPLOAD_TYPES,
        max_upload_size=MAX_UPLOAD_MB,
        on_submit=session.action(_submit),
    )


def ask(prompt: str) -> None:
    """Ask in the tab's chat, or in a new one if another tab has deleted it."""
    workspace, chat = session.workspace(), session.open_chat()
    if chat.is_working and chat.turns[-1].id != st.session_state.get("own-turn"):
        raise InputError(t("chat.answering_elsewhere"))
    # A file's preview outlasts the question that it came with.
    added = added_names()
    workspace.ask(chat, prompt, () if added is st.session_state.get("attached") else added)
    st.session_state.update({"own-turn": chat.turns[-1].id, "attached": added})


def _submit() -> None:
    message = st.session_state["message"]
    # The text goes back into the box, unless it is sent.
    st.session_state["message"] = message.text
    if message.files and not (add_files(session.workspace(), message.files) and message.text.strip()):
        return
    ask(message.text)
    st.session_state["message"] = None
    if not message.files:
        dismiss_notices()
