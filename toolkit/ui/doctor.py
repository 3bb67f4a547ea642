"""The doctor's word under a finished turn: one quiet line, or each likely cause and its fix."""

from collections.abc import Sequence

import streamlit as st

from toolkit.agent.doctor import diagnose
from toolkit.agent.turn import Turn
from toolkit.i18n import t
from toolkit.ui.markup import plain


def doctor_panel(turn: Turn, chat: Sequence[Turn] = ()) -> None:
    """`chat` is the turn's whole chat, since a follow-up may rest on an earlier result."""
    diagnosis = diagnose(turn, chat)
    if diagnosis.findings:
        failed = [
            t(f"doctor.checks.{check}") for check, state in diagnosis.checks.items() if state == "failed"
        ]
        findings = [
            f"{plain(each.cause)}  \n*{t('doctor.fix')}* {plain(each.fix)}" for each in diagnosis.findings
        ]
        title = f"**{t('doctor.title')}** · {' · '.join(failed)}"
        st.warning("\n\n".join([title, *findings]), icon=":material/stethoscope:")
    elif diagnosis.checks["grounded"] == "passed":
        st.caption(f":material/stethoscope: {t('doctor.nothing_found')}")
