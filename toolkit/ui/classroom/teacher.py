"""The teacher's view: the join link, the rules, and each student's progress."""

from collections.abc import Callable
from functools import partial
from typing import Any

import segno
import streamlit as st

from toolkit.i18n import t
from toolkit.lab.spreadsheet import csv_bytes
from toolkit.learn import LESSON_IDS
from toolkit.store.progress import ProgressStore
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.ui.model_picker import engine_banner
from toolkit.workspace.classroom.room import Classroom
from toolkit.workspace.classroom.student import shareable
from toolkit.workspace.host import current_host
from toolkit.workspace.toolbox import names_of


def model_state(room: Classroom) -> None:
    """What keeps students from an answer. They cannot mend it themselves."""
    if engine := room.teacher.models.engine:
        engine_banner(engine, shown_in_turn=False)
    for name in dict.fromkeys([room.teacher.models.open().name, room.challenge_model().name]):
        if problem := room.model_problems.get(name):
            message = t("classroom.model_problem", model=plain(name), problem=plain(problem))
            st.warning(message, icon=":material/warning:")


def invitation(room: Classroom) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        code = segno.make(room.door.join_link).png_data_uri(scale=10, border=3)
        st.image(code, width=300)
        with st.container():
            st.markdown(t("classroom.invitation"))
            st.code(room.door.url, language=None)
            st.title(f"{room.door.code[:4]} {room.door.code[4:]}", anchor=False)
            st.caption(t("classroom.whole_link"))
            st.code(room.door.join_link, language=None, wrap_lines=True)


def rules(room: Classroom) -> None:
    def rule(name: str, value: object) -> dict[str, Any]:
        return session.bound(f"rule:{name}", value, partial(room.store.set_rule, name))

    own = shareable(room.teacher.toolbox)
    names = {tool.id: tool.name for tool in own}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.number_input(
            t("classroom.request_limit"), 0, step=50, width=260, **rule("request_limit", room.request_limit)
        )
        st.multiselect(
            t("classroom.shared_tools"),
            list(names),
            format_func=names.__getitem__,
            placeholder="",
            **rule("shared_tools", [own[name].id for name in names_of(own, room.shared_tools)]),
        )
        st.toggle(t("classroom.open"), **rule("open", room.store.rule("open", True)))
    st.caption(t("classroom.sharing_note"))


def roster(room: Classroom) -> None:
    def reset_everyone() -> None:
        for student in room.store.students():
            room.store.reset_requests(student.workspace)

    students = room.store.students()
    st.caption(t("classroom.headcount", students=len(students), waiting=room.queue.length))
    titles = [f"{number}. {t(f'lessons.{id}.title')}" for number, id in enumerate(LESSON_IDS, 1)]
    header = [t("classroom.student"), t("classroom.requests"), t("classroom.lessons_done"), *titles]
    rows: list[list[object]] = []
    for student in students:
        done = ProgressStore(room.teacher.database, student.workspace).done()
        rows.append([student.label, student.requests, len(done), *(id in done for id in LESSON_IDS)])
    if rows:
        st.dataframe([dict(zip(header, row, strict=True)) for row in rows], hide_index=True)
    with st.container(horizontal=True):
        st.button(t("classroom.refresh"), icon=":material/refresh:")
        st.download_button(
            t("classroom.download_progress"),
            csv_bytes(header, (map(str, row) for row in rows)),
            "progress.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
        st.button(t("classroom.reset_requests"), on_click=session.action(reset_everyone))
    if students:
        _chosen_students(room, {student.workspace: student.label for student in students})


def _chosen_students(room: Classroom, names: dict[str, str]) -> None:
    def for_each(work: Callable[[str], None]) -> None:
        for workspace in st.session_state["chosen-students"]:
            work(workspace)
        st.session_state["chosen-students"] = []

    st.subheader(t("classroom.manage"), anchor=False)
    # Above the box, whose open list would cover them.
    buttons = st.container(horizontal=True)
    chosen = st.multiselect(
        t("classroom.choose"),
        list(names),
        format_func=names.__getitem__,
        placeholder="",
        key="chosen-students",
    )
    buttons.button(
        t("classroom.reset_chosen", count=len(chosen)),
        key="reset-chosen",
        disabled=not chosen,
        on_click=session.action(partial(for_each, room.store.reset_requests)),
    )
    buttons.menu_button(
        t("classroom.remove", count=len(chosen)),
        [t("classroom.confirm_remove", count=len(chosen), total=len(names))],
        key="remove-chosen",
        disabled=not chosen,
        on_click=session.action(partial(for_each, current_host().remove_student)),
    )
