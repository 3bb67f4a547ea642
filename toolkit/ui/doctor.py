"""The doctor's word under a finished turn: one quiet line, or the likely cause and the fix."""

from collections.abc import Sequence

import streamlit as st

from toolkit.agent.doctor import diagnose
from toolkit.agent.turn import Turn
from toolkit.i18n import t
from toolkit.ui.markup import plain

_MARKS = {"passed": ":material/check:", "failed": ":red[:material/close:]", "skipped": ":material/remove:"}


def doctor_panel(turn: Turn, chat: Sequence[Turn] = ()) -> None:
    """`chat` is the turn's whole chat, since a follow-up may rest on an earlier result."""
    diagnosis = diagnose(turn, chat)
    checks = " &ensp; ".join(
        f"{_MARKS[state]} {t(f'doctor.checks.{check}.{state}')}" for check, state in diagnosis.checks.items()
    )
    if diagnosis.findings:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f":orange[:material/stethoscope:] **{t('doctor.title')}** &ensp; {checks}")
            for finding in diagnosis.findings:
                st.markdown(f"{plain(finding.cause)}  \n**{t('doctor.fix')}** {plain(finding.fix)}")
    elif turn.steps:
        st.caption(checks)
