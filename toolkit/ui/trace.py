"""A turn's steps and answer, drawn from whatever has happened so far."""

import streamlit as st

from toolkit.agent.turn import Round, Turn
from toolkit.i18n import t
from toolkit.ui import step as steps
from toolkit.ui.markup import answer_markdown, code, plain


def trace(turn: Turn) -> None:
    # The number of elements is fixed, so that those after them keep their place while the turn grows.
    timeline, ending = st.container(), st.container()
    with timeline:
        for number, round_ in enumerate(list(turn.rounds)):
            _round(round_, f"{turn.id}:{number}", is_first=number == 0)
    with ending:
        if turn.answer and not turn.rounds[-1].steps:
            st.markdown(answer_markdown(turn.answer))
        for step in turn.steps:
            if step.result:
                steps.result_download(step.result, f"{turn.id}:{step.call.id}")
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
    steps.show_text(steps.pretty(exchange.request))
    st.caption(t("chat.response"))
    response = exchange.response
    steps.show_text(response if isinstance(response, str) else steps.pretty(response))


def _round(round_: Round, key: str, *, is_first: bool) -> None:
    offered, fit = round_.offered, round_.fit
    if is_first and len(offered.definitions) < offered.tools_available:
        label = t("step.shortlist", count=len(offered.definitions), total=offered.tools_available)
        with st.expander(label, icon=":material/filter_alt:", type="step", key=f"{key}:shortlist"):
            st.markdown(" ".join(code(definition["name"]) for definition in offered.definitions))
            st.caption(t("step.shortlist_detail"))
    if fit.results_shortened or (is_first and (fit.turns_summarised or fit.turns_left_out)):
        with st.expander(t("step.fitted"), icon=":material/compress:", type="step", key=f"{key}:fit"):
            st.markdown(t("step.fitted_turns", summarised=fit.turns_summarised, left_out=fit.turns_left_out))
            if fit.results_shortened:
                st.markdown(t("step.fitted_results"))
    for notice in round_.notices:
        st.caption(f":material/info: {plain(notice)}")
    if round_.reasoning:
        with st.expander(t("step.reasoning"), icon=":material/psychology:", type="step", key=f"{key}:why"):
            st.text(round_.reasoning)
    if round_.text and round_.steps:
        st.markdown(answer_markdown(round_.text))
    for position, name in enumerate(round_.begun):
        steps.begun_step(name, f"{key}:{position}")
    for position, step in enumerate(round_.steps):
        steps.call_step(step, round_, f"{key}:{position}")
    if is_first and round_.reply and not round_.steps:
        steps.no_call_step(round_, f"{key}:none")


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
