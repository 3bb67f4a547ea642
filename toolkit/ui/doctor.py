"""The doctor's word under a finished turn: one quiet line, or each likely cause and its fix."""

from collections.abc import Sequence

from toolkit.agent.doctor import diagnose
from toolkit.agent.trace_view import draw
from toolkit.agent.turn import Turn
from toolkit.ui.step import show_html


def doctor_panel(turn: Turn, chat: Sequence[Turn] = ()) -> None:
    """`chat` is the turn's whole chat, since a follow-up may rest on an earlier result."""
    show_html(draw("doctor", diagnose(turn, chat)))
