"""The chat itself: its turns and the empty screen."""

from dataclasses import replace
from itertools import accumulate

import streamlit as st

from toolkit.agent.turn import Turn
from toolkit.i18n import entry, t
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.doctor import doctor_panel
from toolkit.ui.live import live_trace
from toolkit.ui.markup import plain
from toolkit.ui.message_box import ask
from toolkit.ui.replay import keep_as_case, replay_menu, replay_panel, reroute_note
from toolkit.ui.trace import exchanges
from toolkit.workspace.chat import Chat
from toolkit.workspace.workspace import Workspace

# Drawing is what makes a long chat slow, so older turns wait for a click.
_TURNS_AT_FIRST, _STEPS_AT_FIRST = 7, 30
_MORE_TURNS = 20


def shown_turns(chat: Chat) -> list[Turn]:
    """At first, the last turn and a few before it: fewer if they have many steps."""
    steps = accumulate(len(turn.steps) for turn in reversed(chat.turns[-_TURNS_AT_FIRST:-1]))
    at_first = 1 + sum(count <= _STEPS_AT_FIRST for count in steps)
    return chat.turns[-st.session_state.get(f"shown:{chat.id}", at_first) :]


def welcome(tools: Toolset) -> None:
    st.space("medium")
    st.title(t("chat.welcome"), anchor=False)
    st.markdown(t("chat.introduction"))
    with st.container(horizontal=True):
        for suggestion in entry("chat.suggestions"):
            if all(name in tools for name in suggestion["needs"]):
                st.button(
                    plain(suggestion["prompt"]),
                    icon=f":material/{suggestion['icon']}:",
                    on_click=session.action(ask),
                    args=(suggestion["prompt"],),
                )


def turns(workspace: Workspace, chat: Chat, tools: Toolset, *, was_working: bool) -> None:
    shown = shown_turns(chat)
    header = st.container()
    if hidden := len(chat.turns) - len(shown):
        header.button(
            t("chat.show_earlier", count=hidden),
            type="tertiary",
            icon=":material/expand_less:",
            on_click=st.session_state.update,
            args=({f"shown:{chat.id}": len(shown) + _MORE_TURNS},),
        )
    for turn in shown:
        with st.container(key=f"turn-{turn.id}"):
            _question(turn)
            with st.chat_message("assistant", avatar=":material/search_insights:"):
                live_trace(workspace, chat, turn, was_working=was_working)
                if turn.finished:
                    _after_turn(workspace, chat, turn, tools)


def _question(turn: Turn) -> None:
    with st.chat_message("user", avatar=":material/person:"), st.container(horizontal=True, gap="xsmall"):
        st.text(turn.prompt)
        for name in turn.files:
            st.badge(plain(name), icon=":material/attach_file:", color="gray")


def _after_turn(workspace: Workspace, chat: Chat, turn: Turn, tools: Toolset) -> None:
    if turn is chat.turns[-1] and turn.finished:
        _remedy(workspace, turn, turn.finished.cause)
    doctor_panel(turn, chat.turns)
    reroute_note(workspace, turn)
    key = f"wire:{turn.id}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            t("chat.hide_requests" if st.session_state.get(key) else "chat.show_requests"),
            key=f"{key}:switch",
            type="tertiary",
            size="small",
            icon=":material/data_object:",
            on_click=st.session_state.update,
            args=({key: not st.session_state.get(key)},),
        )
        replay_menu(workspace, chat, turn)
        keep_as_case(workspace, chat, turn, tools.names)
    if st.session_state.get(key):
        exchanges(turn)
    replay_panel(workspace, chat, turn)


def _remedy(workspace: Workspace, turn: Turn, cause: str | None) -> None:
    def use_prompted() -> None:
        workspace.models.choose(replace(workspace.models.choice, protocol="prompted"))
        ask(turn.prompt)

    if workspace.is_student:
        return
    if cause == "no_tool_support":
        st.button(t("chat.use_prompted"), type="primary", on_click=session.action(use_prompted))
    elif cause in ("key", "address", "model", "quota"):
        st.page_link("pages/settings.py", label=t("chat.open_settings"), icon=":material/settings:")
