"""Starting, opening, renaming and deleting chats."""

from functools import partial

import streamlit as st

from toolkit.i18n import t
from toolkit.store.chats import ChatSummary
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.ui.transcript import transcript_downloads
from toolkit.ui.uploads import dismiss_notices
from toolkit.workspace.chat import Chat
from toolkit.workspace.workspace import Workspace

_CHATS_A_PAGE = 10


def chat_list(workspace: Workspace, chat: Chat) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        switch = session.action(_switch)
        st.button(
            t("sidebar.new_chat"), icon=":material/add:", width="stretch", on_click=switch, args=(None,)
        )
        box = st.popover(
            t("sidebar.chats"), icon=":material/history:", width="stretch", key="chats", on_change="rerun"
        )
    if not box.open:
        return
    with box, st.container(width=380, gap="xsmall"):
        summaries = workspace.chats.summaries()
        if not summaries:
            st.caption(t("sidebar.no_chats"))
        pages = -(-len(summaries) // _CHATS_A_PAGE)
        page = st.pagination(pages, key=f"chat-page:{pages}") if pages > 1 else 1
        for summary in summaries[(page - 1) * _CHATS_A_PAGE : page * _CHATS_A_PAGE]:
            if summary.id == chat.id:
                _open_chat(workspace, chat, summary)
            else:
                key = f"open:{summary.id}"
                st.button(plain(summary.title), key=key, type="tertiary", on_click=switch, args=(summary.id,))
        _import_chat(workspace)


def _switch(chat_id: str | None) -> None:
    dismiss_notices()
    session.switch_chat(chat_id)


def _import_chat(workspace: Workspace) -> None:
    def load() -> None:
        if file := st.session_state["chat-file"]:
            _switch(workspace.import_chat(file.name, file.getvalue()))

    st.file_uploader(t("sidebar.open_chat_file"), "json", key="chat-file", on_change=session.action(load))


def _open_chat(workspace: Workspace, chat: Chat, summary: ChatSummary) -> None:
    with st.container(border=True, gap="xsmall"):
        rename = partial(workspace.chats.rename, summary.id)
        options = session.bound(f"title:{summary.id}", summary.title, rename)
        st.text_input(t("sidebar.chat_title"), required=True, **options)
        with st.container(horizontal=True):
            finished = [turn for turn in chat.turns if turn.finished]
            transcript_downloads(session.signed(summary.title), finished, "export")
        st.menu_button(
            t("sidebar.delete_chat"),
            [t("sidebar.confirm_delete")],
            key=f"delete:{summary.id}",
            type="tertiary",
            icon=":material/delete:",
            on_click=session.action(workspace.delete_chat),
            args=(summary.id,),
        )
