"""The class: the teacher invites, sets rules and follows progress; students take the challenge."""

from functools import partial

import streamlit as st

from toolkit.i18n import t
from toolkit.store.classroom import MAX_NAME_CHARS
from toolkit.ui import session
from toolkit.ui.classroom import challenge, teacher
from toolkit.workspace.host import current_host

workspace, room = session.workspace(), current_host().classroom
assert room, "the page is offered only in a classroom"

st.title(t("app.pages.classroom"), anchor=False)

if student := room.store.student(workspace.id):
    name = session.bound("student-name", student.name, partial(room.store.rename, workspace.id))
    st.text_input(t("classroom.your_name"), max_chars=MAX_NAME_CHARS, required=True, width=320, **name)
    st.caption(t("classroom.used", used=student.requests, limit=room.request_limit))
    st.subheader(t("classroom.tabs.challenge"), anchor=False)
    challenge.take_part(room, workspace.id)
elif not workspace.is_student:
    with st.container():
        teacher.model_state(room)
    invite, progress, contest = st.tabs(
        [t(f"classroom.tabs.{name}") for name in ("invite", "progress", "challenge")],
        key="tab",
        bind="query-params",
    )
    with invite:
        teacher.invitation(room)
        teacher.rules(room)
    if progress.open:
        with progress:
            teacher.roster(room)
    with contest:
        challenge.set_challenge(room)
