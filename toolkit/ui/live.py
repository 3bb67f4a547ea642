"""Drawing a turn while its worker runs. An idle page only looks now and then for another tab's doings."""

import streamlit as st

from toolkit.agent.turn import Turn
from toolkit.ui import session
from toolkit.ui.approval import approvals
from toolkit.ui.trace import trace
from toolkit.workspace.chat import Chat
from toolkit.workspace.host import current_host
from toolkit.workspace.workspace import Workspace

_QUICKEST_POLL_SECONDS = 0.15
# When a whole class asks at once, its tabs share this many redraws.
_POLLS_A_SECOND = 30
_IDLE_POLL_SECONDS, _STUDENT_IDLE_POLL_SECONDS = 1, 5


def live_trace(workspace: Workspace, chat: Chat, turn: Turn, *, was_working: bool) -> None:
    """`was_working` is what the rest of the page was drawn for: the page reruns when that is past."""
    is_last = turn is chat.turns[-1]
    polling = is_last and was_working
    drawn = chat.progress

    @st.fragment(run_every=_poll_seconds() if polling else None)
    def draw() -> None:
        session.speak()
        if polling and (not chat.is_working or chat.progress != drawn):
            st.rerun()
        trace(turn, [*chat.context, *chat.turns])

    draw()
    if is_last and chat.is_open:
        approvals(workspace, chat)


def follow(workspace: Workspace, chat: Chat) -> None:
    """Rerun the page when the chat changes under it. Call it before the chat is read."""
    drawn = workspace.progress(chat.id)

    @st.fragment(run_every=_STUDENT_IDLE_POLL_SECONDS if workspace.is_student else _IDLE_POLL_SECONDS)
    def look() -> None:
        if workspace.progress(chat.id) != drawn:
            st.rerun()

    with st.container(key="follow"):
        look()


def _poll_seconds() -> float:
    return max(_QUICKEST_POLL_SECONDS, current_host().people_waiting / _POLLS_A_SECOND)
