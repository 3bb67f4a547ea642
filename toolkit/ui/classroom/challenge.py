"""The challenge: setting it, and taking part."""

import math
from functools import partial

import streamlit as st

from toolkit.i18n import t
from toolkit.lab.cases import expectation
from toolkit.store.classroom import Mark
from toolkit.ui import session
from toolkit.ui.classroom.leaderboard import leaderboard, results_download
from toolkit.ui.lab.frame import job_progress
from toolkit.ui.markup import code, plain
from toolkit.workspace.classroom.challenge import MAX_DESCRIPTION_CHARS, Challenge
from toolkit.workspace.classroom.room import Classroom
from toolkit.workspace.job import Job


def set_challenge(room: Classroom) -> None:
    contest, challenge = room.contest, room.contest.challenge
    if challenge is None:
        st.markdown(t("classroom.challenge_about"))
        with st.container(horizontal=True):
            for key, ready_made in (("classroom.prepare_own", False), ("classroom.prepare_ready_made", True)):
                prepare = partial(room.prepare_challenge, is_ready_made=ready_made)
                st.button(t(key), on_click=session.action(prepare))
        _follow(contest.trial)
        return
    sizes = {"visible": len(challenge.visible), "hidden": len(challenge.hidden)}
    st.markdown(
        t("classroom.prepared", tools=len(challenge.definitions), correct=challenge.baseline_correct, **sizes)
    )
    if challenge.model:
        st.caption(t("classroom.keeps_model", model=plain(room.challenge_model().name)))
    if not challenge.is_started:
        _expected_wait(room, challenge)
    with st.container(horizontal=True):
        if not challenge.is_started:
            st.button(t("classroom.start"), type="primary", on_click=session.action(contest.start))
        if contest.submissions():
            results_download(room, challenge)
        if not all(contest.is_scoring(student.workspace) for student in contest.unscored()):
            st.button(t("classroom.score_all"), on_click=session.action(room.score_submissions))
        st.menu_button(t("classroom.end"), [t("classroom.confirm_end")], on_click=session.action(contest.end))
    if challenge.is_started:
        leaderboard(room, challenge)


def take_part(room: Classroom, who: str) -> None:
    contest, challenge = room.contest, room.contest.challenge
    if not (challenge and challenge.is_started):
        st.caption(t("classroom.no_challenge"))
        st.button(t("classroom.refresh"), icon=":material/refresh:")
        return
    entry = contest.entry(who)
    st.markdown(t("classroom.task", visible=len(challenge.visible), hidden=len(challenge.hidden)))
    editors, cases = st.columns([2, 3], gap="medium")
    with editors, st.container(key="typed-entry"):
        for tool in challenge.tools(entry.descriptions):
            options = session.bound(
                f"entry:{tool.name}", tool.description, partial(contest.write, who, tool.name)
            )
            st.text_area(
                code(tool.name),
                height="content",
                max_chars=MAX_DESCRIPTION_CHARS,
                disabled=entry.submitted,
                **options,
            )
    with cases:
        st.caption(t("classroom.entry_tokens", tokens=challenge.tokens(entry.descriptions)))
        if entry.submitted:
            _submission(room, who, challenge)
        else:
            with st.container(horizontal=True):
                st.button(
                    t("classroom.try"),
                    type="primary",
                    on_click=session.action(room.try_challenge),
                    args=(who,),
                )
                submit = session.action(partial(room.submit, who))
                st.menu_button(t("classroom.submit"), [t("classroom.confirm_submit")], on_click=submit)
            _follow(contest.tries.get(who))
        _visible_cases(challenge, contest.marks(who))
    leaderboard(room, challenge)


def _expected_wait(room: Classroom, challenge: Challenge) -> None:
    with st.container(horizontal=True):
        students = st.number_input(
            t("classroom.class_size"), 1, value=max(1, len(room.store.students())), width=200
        )
        tries = st.number_input(t("classroom.tries"), 0, value=2, width=200)
    minutes = math.ceil(challenge.expected_seconds(students, tries) / 60)
    requests = tries * len(challenge.visible)
    message = t("classroom.wait", minutes=minutes, seconds=challenge.seconds_a_case, requests=requests)
    st.info(message, icon=":material/schedule:")


def _submission(room: Classroom, who: str, challenge: Challenge) -> None:
    _follow(room.contest.scorings.get(who))
    if (correct := room.contest.entry(who).correct) is not None:
        st.success(t("classroom.scored", correct=correct, total=len(challenge.hidden)))
    elif not room.contest.is_scoring(who):
        st.button(t("classroom.score_again"), on_click=session.action(room.score), args=(who,))


def _follow(attempt: Job | None) -> None:
    if attempt and attempt.is_working:
        job_progress(attempt, "stop-attempt")
    elif attempt and attempt.state != "done":
        st.error(plain(attempt.error or t("classroom.stopped")))


def _visible_cases(challenge: Challenge, marks: dict[str, Mark]) -> None:
    if marks:
        correct = sum(mark.is_correct for mark in marks.values())
        st.markdown(t("classroom.tried", correct=correct, total=len(marks)))
    # Two columns that wrap, with the mark first, so that it all fits a phone.
    rows = []
    for case in challenge.visible:
        mark, went = _shown(marks[case.key]) if case.key in marks else ("", "")
        prompt, expected = mark + plain(case.prompt), plain(case.expected) + went
        rows.append({t("classroom.prompt"): prompt, t("classroom.expected"): expected})
    st.table(rows, border="horizontal", hide_index=True)


def _shown(mark: Mark) -> tuple[str, str]:
    if mark.is_correct:
        return ":green[**✓**] ", ""
    went = t("classroom.went", tool=plain(expectation([mark.routed])))
    return ":red[**✗**] ", f"  \n:red[{went}]"
