"""Turns as one HTML page that needs no network and runs no script."""

from collections.abc import Mapping, Sequence

from toolkit.agent.doctor import diagnose
from toolkit.agent.trace_view import STYLE, TraceView, templates
from toolkit.agent.turn import Turn
from toolkit.i18n import current_language

# A heading to put before a turn and a remark to put after it, by the turn's id.
# Turns that have them are separate experiments, not one chat.
Captions = Mapping[str, tuple[str, str]]


def transcript_html(title: str, turns: Sequence[Turn], captions: Captions | None = None) -> bytes:
    from toolkit.agent.answer_html import answer_html  # Its libraries would slow the app's launch.

    chat = () if captions else turns
    template = templates().get_template("transcript.html")
    page: str = template.render(
        style=STYLE.read_text(encoding="utf-8"),
        answer_html=answer_html,
        diagnose=diagnose,
        language=current_language.get(),
        title=title,
        chat=chat,
        views=[TraceView(turn, chat) for turn in turns],
        captions=captions or {},
    )
    return page.encode(errors="replace")
