"""The box for a question and its files."""

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.ui import session
from toolkit.workspace.chat import Chat


def message_box(chat: Chat) -> None:
    with st.bottom, st.container(horizontal=True, horizontal_alignment="right"):
        if chat.is_open:
            st.button(t("chat.stop"), key="stop", icon=":material/stop:", on_click=session.action(chat.stop))
    # Outside any container, or the page would not scroll with the answer.
    st.chat_input(
        t("chat.placeholder"),
        key="message",
        on_submit=session.action(_submit),
    )


def ask(prompt: str) -> None:
    """Ask in the tab's chat, or in a new one if another tab has deleted it."""
    workspace, chat = session.workspace(), session.open_chat()
    if chat.is_working and chat.turns[-1].id != st.session_state.get("own-turn"):
        raise InputError(t("chat.answering_elsewhere"))
    attached = [name for name in st.session_state.get("attached", ()) if name in workspace.toolbox.uploads]
    workspace.ask(chat, prompt, attached)
    st.session_state.update({"own-turn": chat.turns[-1].id, "attached": []})


def _submit() -> None:
    ask(st.session_state["message"])
