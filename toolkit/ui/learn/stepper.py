"""The loop one step at a time: a diagram, what just happened, and the message list as it grows."""

from html import escape
from pathlib import Path

import streamlit as st

from toolkit.agent.turn import Turn
from toolkit.i18n import entry, t
from toolkit.learn import messages as loop
from toolkit.tools.execute import refusal
from toolkit.tools.tool import to_json
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.learn.scroll import scroll_to
from toolkit.ui.markup import answer_markdown, code, plain
from toolkit.ui.step import show_result
from toolkit.ui.trace import trace
from toolkit.workspace.lessons import SteppedChat

_POLL_SECONDS = 0.3
# With the rest of a step, it fits a projector's 720 pixels.
_MESSAGES_HEIGHT = 440
_SHAPES = ("to-model", "from-model", "in-program", "to-tool", "to-model", "from-model")


def stepper(turn: Turn, tools: Toolset, chat: SteppedChat | None, *, was_working: bool) -> bool:
    """True once there is nothing more to step through."""
    if turn.finished and turn.error:
        trace(turn)
        return True
    key = f"stage:{turn.id}"
    stage: int = st.session_state.get(key, loop.SEND)
    last = loop.REQUEST if turn.finished and not turn.steps else loop.ANSWER
    is_waiting = chat is not None and was_working

    def go(to: int) -> None:
        st.session_state[key] = to
        if chat:
            chat.reach(to)

    left, right = st.container(key="stepper").columns([2, 3], gap="medium")
    with left:
        _diagram(stage)
        with st.container(horizontal=True):
            move = session.action(go)
            st.button(t("learn.loop.back"), disabled=stage == loop.SEND, on_click=move, args=(stage - 1,))
            st.button(
                t("learn.loop.next"),
                type="primary",
                disabled=is_waiting or stage == last,
                on_click=move,
                args=(stage + 1,),
            )
        st.markdown(
            t("learn.loop.no_request")
            if stage == last == loop.REQUEST
            else entry("learn.loop.stages")[stage - 1]
        )
        if chat and is_waiting:
            _wait(chat, turn)
        else:
            _outcome(turn, tools, stage)
    with right:
        _messages(turn, stage)
    if key in st.session_state:
        scroll_to(".st-key-stepper", f"{turn.id} {stage}")
    if stage == last:
        trace(turn)
    return stage == last


def _diagram(stage: int) -> None:
    lanes = "".join(f"<b>{escape(lane)}</b>" for lane in entry("learn.loop.lanes"))
    arrows = "".join(
        f'<div class="{shape} {"now" if number == stage else "later" if number > stage else ""}" '
        f'style="grid-row:{number + 1}">{number}. {escape(label)}</div>'
        for number, shape, label in zip(loop.STAGES, _SHAPES, entry("learn.loop.arrows"), strict=True)
    )
    st.html(Path(__file__).with_name("diagram.css"))
    st.html(f'<div class="toolglass-loop">{lanes}{arrows}</div>')


def _wait(chat: SteppedChat, turn: Turn) -> None:
    @st.fragment(run_every=_POLL_SECONDS)
    def poll() -> None:
        session.speak()
        if not chat.is_working:
            st.rerun()
        progress = turn.progress
        st.caption(plain(progress.message) if progress else "…" if turn.open_steps else t("chat.thinking"))

    poll()


def _outcome(turn: Turn, tools: Toolset, stage: int) -> None:
    if stage == loop.ANSWER:
        st.markdown(f"> {answer_markdown(turn.answer)}")
    for step in turn.rounds[0].steps if turn.rounds else []:
        if stage == loop.REQUEST:
            st.markdown(code(f"{step.call.name} {step.call.unparsed or to_json(step.call.arguments)}"))
        elif stage == loop.CHECK and (refused := refusal(step.call, tools)):
            st.error(plain(refused.text))
        elif stage == loop.CHECK:
            st.success(t("learn.loop.valid", name=code(step.call.name)))
        elif stage == loop.RUN and step.result:
            show_result(step.result)


def _messages(turn: Turn, stage: int) -> None:
    messages = loop.messages_at(turn, stage)
    if stage >= loop.RETURN:
        labels = entry("learn.loop.breakages")
        breakage = st.pills(t("learn.loop.break_it"), loop.BREAKAGES, format_func=labels.get, key="breakage")
        if breakage:
            messages = loop.broken(messages, breakage)
            problems = [*loop.pairing_problems(messages), t("learn.loop.refused")]
            st.error("\n\n".join(map(plain, problems)), icon=":material/link_off:")
    st.caption(t("learn.loop.messages", count=len(messages)))
    with st.container(gap="xsmall", height=_MESSAGES_HEIGHT, border=False, autoscroll=True):
        for message in messages:
            st.code(to_json(message), language="json", wrap_lines=True)
