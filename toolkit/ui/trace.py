"""A turn's picture, steps and answer, drawn from whatever has happened so far."""

from collections.abc import Sequence

import streamlit as st

from toolkit.agent.trace_view import Place, TraceView, draw
from toolkit.agent.turn import Turn
from toolkit.i18n import t
from toolkit.ui.markup import answer_markdown, code, plain
from toolkit.ui.step import pretty, result_download, show_html, show_text


def trace(turn: Turn, chat: Sequence[Turn] = (), *, marked: Place | None = None) -> None:
    """Values may come from the turns of `chat` before this one. A `marked` step opens as the wrong one."""
    view = TraceView(turn, chat, marked)
    # The number of elements is fixed, so that those after them keep their place while the turn grows.
    with st.container(gap="xsmall"):
        show_html(draw("overview", view))
        for block in view.blocks():
            show_html(block)
    with st.container(gap="xsmall"):
        if turn.answer and not turn.rounds[-1].steps:
            st.markdown(answer_markdown(turn.answer, view.figures()))
        if turn.finished:
            show_html(draw("after_answer", view))
        for step in turn.steps:
            if step.result:
                result_download(step.result, f"{turn.id}:{step.call.id}")
        _status(turn)


def exchanges(turn: Turn) -> None:
    """The exact requests and responses, one pair at a time."""
    pairs = [(number, each) for number, round_ in enumerate(turn.rounds, 1) for each in round_.exchanges]
    if not pairs:
        st.caption(t("chat.no_requests"))
        return
    shown = st.pagination(len(pairs), key=f"{turn.id}:exchange") if len(pairs) > 1 else 1
    number, exchange = pairs[shown - 1]
    st.caption(t("chat.request", round=number, url=code(exchange.url), seconds=exchange.seconds))
    show_text(pretty(exchange.request))
    st.caption(t("chat.response"))
    show_text(pretty(exchange.response))


def _status(turn: Turn) -> None:
    progress, finished = turn.progress, turn.finished
    if finished and finished.error:
        show, icon = (st.error, "error") if finished.status == "failed" else (st.warning, "stop_circle")
        show(plain(finished.error), icon=f":material/{icon}:")
    elif progress and progress.fraction is not None:
        st.progress(min(progress.fraction, 1.0), plain(progress.message))
    elif progress:
        st.caption(plain(progress.message))
    elif turn.status == "running" and not turn.open_steps and not turn.answer:
        st.caption(t("chat.thinking"))
