"""Moving among the lessons, and finishing one."""

from collections.abc import Sequence

import streamlit as st

from toolkit.i18n import t
from toolkit.learn import LESSON_IDS
from toolkit.ui import session
from toolkit.ui.learn.card import Card
from toolkit.ui.learn.scroll import scroll_to
from toolkit.ui.markup import plain
from toolkit.ui.model_picker import engine_banner, model_label
from toolkit.ui.trace import trace
from toolkit.ui.transcript import transcript_downloads
from toolkit.workspace.host import current_host
from toolkit.workspace.lessons import Lessons
from toolkit.workspace.workspace import Workspace

_MAX_NAME_CHARS = 40


def open_lesson() -> str:
    """It is in the address, for a reload, Back and a teacher's link. Other pages drop it from there."""
    asked = st.query_params.get("lesson") or st.session_state.get("lesson")
    lesson = st.session_state["lesson"] = asked if asked in LESSON_IDS else LESSON_IDS[0]
    if st.query_params.get("lesson") != lesson:
        st.query_params["lesson"] = lesson
    return str(lesson)


def introduction(lesson: str) -> None:
    st.header(plain(_title(lesson)), anchor=False)
    st.markdown(t(f"lessons.{lesson}.introduction"))


def lesson_list(workspace: Workspace, lessons: Lessons, current: str) -> None:
    done = lessons.progress.done()
    with st.sidebar:
        st.subheader(t("learn.lessons"), anchor=False)
        st.progress(len(done) / len(LESSON_IDS), t("learn.progress", done=len(done), total=len(LESSON_IDS)))
        with st.container(gap="xsmall"):
            for lesson in LESSON_IDS:
                title = plain(_title(lesson))
                st.button(
                    f":primary[**{title}**]" if lesson == current else title,
                    key=f"open-{lesson}",
                    type="tertiary",
                    icon=":material/check_circle:" if lesson in done else ":material/circle:",
                    on_click=_open,
                    args=(lesson,),
                )
        st.caption(t("learn.model", model=plain(model_label(workspace.models.choice))))
        if engine := workspace.models.engine:
            engine_banner(engine, shown_in_turn=any(chat.is_working for chat in list(lessons.chats.values())))


def retired_trials(lessons: Lessons, lesson: str) -> None:
    for trial in lessons.retired(lesson):
        with st.container(border=True):
            st.caption(t("learn.retired"))
            st.markdown(plain(trial.turn.prompt))
            trace(trial.turn)


def ending(workspace: Workspace, lessons: Lessons, lesson: str, cards: Sequence[Card]) -> None:
    st.info(t(f"lessons.{lesson}.takeaway"), title=t("learn.takeaway"), icon=":material/lightbulb:")
    is_done = lesson in lessons.progress.done()
    with st.container(horizontal=True):
        st.button(
            t("learn.is_done" if is_done else "learn.mark_done"),
            key="mark-done",
            icon=":material/check:",
            disabled=is_done,
            on_click=session.action(lessons.progress.mark_done),
            args=(lesson,),
        )
        for following in LESSON_IDS[LESSON_IDS.index(lesson) + 1 :][:1]:
            st.button(t("learn.next"), icon=":material/arrow_forward:", on_click=_open, args=(following,))
    _hand_in(workspace, lesson, cards)
    scroll_to("[data-testid=stMainBlockContainer]", lesson)


def _hand_in(workspace: Workspace, lesson: str, cards: Sequence[Card]) -> None:
    handed = [each for card in cards if (each := card.handed_in())]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = " · ".join(filter(None, [_title(lesson), _student_name(workspace)]))
        captions = {turn.id: words for turn, words in handed}
        transcript_downloads(title, [turn for turn, _ in handed], "lesson", captions)
    st.caption(t("learn.hand_in"))


def _student_name(workspace: Workspace) -> str:
    """In a class, the name given on joining. Anyone else may type one."""
    room = current_host().classroom
    if room and (student := room.store.student(workspace.id)):
        return student.label
    options = session.drafted("learn:name", "")
    name = st.text_input(t("learn.name"), max_chars=_MAX_NAME_CHARS, live=True, width=260, **options)
    return str(name).strip()


def _title(lesson: str) -> str:
    return t("learn.heading", number=LESSON_IDS.index(lesson) + 1, title=t(f"lessons.{lesson}.title"))


def _open(lesson: str) -> None:
    st.query_params["lesson"] = lesson
