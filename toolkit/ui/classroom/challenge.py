"""The challenge: setting it, taking part, and the leaderboard."""

import math
from dataclasses import replace
from functools import partial

import streamlit as st

from toolkit.i18n import entry as translated
from toolkit.i18n import t
from toolkit.lab.cases import Case, expectation
from toolkit.lab.sentences import percent
from toolkit.store.classroom import Student
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.lab.frame import job_progress
from toolkit.ui.markup import code, plain
from toolkit.workspace.classroom.challenge import MAX_DESCRIPTION_CHARS, Challenge
from toolkit.workspace.classroom.room import Classroom
from toolkit.workspace.job import Job


def student_name(student: Student) -> str:
    # The number tells apart students who typed the same name.
    return f"{student.name or t('classroom.student')} #{student.number}"


def set_challenge(room: Classroom) -> None:
    contest, challenge = room.contest, room.contest.challenge
    if challenge is None:
        st.markdown(t("classroom.challenge_about"))
        with st.container(horizontal=True):
            for key, ready_made in (("classroom.prepare_own", False), ("classroom.prepare_ready_made", True)):
                st.button(t(key), on_click=session.action(_prepare), args=(room, ready_made))
        _follow(contest.trial)
        return
    sizes = {"visible": len(challenge.visible), "hidden": len(challenge.hidden)}
    st.markdown(
        t("classroom.prepared", tools=len(challenge.definitions), correct=challenge.baseline_correct, **sizes)
    )
    if not challenge.is_started:
        _expected_wait(room, challenge)
    with st.container(horizontal=True):
        if not challenge.is_started:
            st.button(t("classroom.start"), type="primary", on_click=session.action(contest.start))
        st.menu_button(t("classroom.end"), [t("classroom.confirm_end")], on_click=session.action(contest.end))
    if challenge.is_started:
        _leaderboard(room, challenge)


def take_part(room: Classroom, who: str) -> None:
    contest, challenge = room.contest, room.contest.challenge
    if not (challenge and challenge.is_started):
        st.caption(t("classroom.no_challenge"))
        st.button(t("classroom.refresh"), icon=":material/refresh:")
        return
    entry = contest.entry(who)
    st.markdown(t("classroom.task", visible=len(challenge.visible), hidden=len(challenge.hidden)))
    editors, cases = st.columns([2, 3], gap="medium")
    with editors:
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
                submit = session.action(lambda: contest.submit(who, room.model_for(who, counted=False)))
                st.menu_button(t("classroom.submit"), [t("classroom.confirm_submit")], on_click=submit)
            _follow(contest.tries.get(who))
        _visible_cases(challenge, contest.tries.get(who))
    _leaderboard(room, challenge)


def _prepare(room: Classroom, ready_made: bool) -> None:
    setup = room.teacher.setup()
    if ready_made:
        vague = Toolset(replace(tool, description=t("classroom.vague"), note="") for tool in builtin_tools())
        cases = [
            Case(prompt, name)
            for name, prompts in translated("classroom.cases").items()
            for prompt in prompts
        ]
        room.contest.prepare(replace(setup, tools=vague), cases)
    else:
        room.contest.prepare(setup, room.teacher.lab.cases.all())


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
    scoring = room.contest.scorings.get(who)
    _follow(scoring)
    if (correct := room.contest.entry(who).correct) is not None:
        st.success(t("classroom.scored", correct=correct, total=len(challenge.hidden)))
    elif not (scoring and scoring.is_working):
        score = session.action(lambda: room.contest.score(who, room.model_for(who, counted=False)))
        st.button(t("classroom.score_again"), on_click=score)


def _follow(attempt: Job | None) -> None:
    if attempt and attempt.is_working:
        job_progress(attempt, "stop-attempt")
    elif attempt and attempt.state != "done":
        st.error(plain(attempt.error or t("classroom.stopped")))


def _visible_cases(challenge: Challenge, attempt: Job | None) -> None:
    results = {r.case.key: r for r in attempt.results if r.outcome != "error"} if attempt else {}
    if results:
        correct = sum(result.is_correct for result in results.values())
        st.markdown(t("classroom.tried", correct=correct, total=len(results)))
    rows = []
    for case in challenge.visible:
        result = results.get(case.key)
        went = "" if result is None else expectation([result.routed])
        mark = "" if result is None else "✓ " if result.is_correct else "✗ "
        rows.append(
            {
                t("classroom.prompt"): case.prompt,
                t("classroom.expected"): case.expected,
                t("classroom.went"): mark + went,
            }
        )
    st.dataframe(rows, hide_index=True, height=560)


def _leaderboard(room: Classroom, challenge: Challenge) -> None:
    st.subheader(t("classroom.leaderboard"), anchor=False)
    rows = [
        {
            t("classroom.rank"): rank,
            t("classroom.student"): student_name(standing.student),
            t("classroom.hidden_accuracy"): percent(standing.correct / len(challenge.hidden)),
            t("toolspage.tokens"): standing.tokens,
        }
        for rank, standing in enumerate(room.contest.leaderboard(), 1)
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
    model = room.teacher.models.open()
    st.caption(t("classroom.ranking", model=plain(model.name), protocol=model.protocol))
    st.button(t("classroom.refresh"), icon=":material/refresh:", key="refresh-leaderboard")
