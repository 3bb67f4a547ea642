"""Everyone who has submitted, on the page and as a file."""

import streamlit as st

from toolkit.i18n import t
from toolkit.lab.sentences import percent
from toolkit.lab.spreadsheet import csv_bytes
from toolkit.store.classroom import Student
from toolkit.ui.markup import plain
from toolkit.workspace.classroom.challenge import Challenge
from toolkit.workspace.classroom.room import Classroom


def leaderboard(room: Classroom, challenge: Challenge) -> None:
    st.subheader(t("classroom.leaderboard"), anchor=False)
    if rows := _rows(room, challenge).values():
        table = [dict(zip(_header(), map(plain, row), strict=True)) for row in rows]
        st.table(table, border="horizontal", hide_index=True)
    if challenge.model:
        model = room.challenge_model()
        st.caption(t("classroom.ranking", model=plain(model.name), protocol=model.protocol))
    else:
        st.caption(t("classroom.model_unknown"))
    st.button(t("classroom.refresh"), icon=":material/refresh:", key="refresh-leaderboard")


def results_download(room: Classroom, challenge: Challenge) -> None:
    """The leaderboard, with the descriptions that each student submitted."""
    model = room.challenge_model()
    made_with = f"{model.name} ({model.protocol})" if challenge.model else ""
    entries = room.store.entries()
    rows = [
        [
            *row,
            made_with,
            *(tool.description for tool in challenge.tools(entries[who.workspace].descriptions)),
        ]
        for who, row in _rows(room, challenge).items()
        if who.workspace in entries
    ]
    st.download_button(
        t("classroom.download_results"),
        csv_bytes([*_header(), t("sidebar.model"), *challenge.tools({}).names], rows),
        "challenge.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )


def _header() -> list[str]:
    return [
        t("classroom.rank"),
        t("classroom.student"),
        t("classroom.hidden_accuracy"),
        t("toolspage.tokens"),
    ]


def _rows(room: Classroom, challenge: Challenge) -> dict[Student, list[str]]:
    # Read first, so that a submission whose score arrives meanwhile is not missed.
    unscored, rows = room.contest.unscored(), {}
    for each in room.contest.leaderboard():
        accuracy = percent(each.correct / len(challenge.hidden))
        rows[each.student] = [str(each.rank), each.student.label, accuracy, str(each.tokens)]
    for student in unscored:
        state = "classroom.scoring" if room.contest.is_scoring(student.workspace) else "classroom.not_scored"
        rows.setdefault(student, ["", student.label, t(state), ""])
    return rows
