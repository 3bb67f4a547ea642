"""The lab: keep cases, run them, compare versions, see why, and tune."""

import streamlit as st

from toolkit.i18n import t
from toolkit.ui import session
from toolkit.ui.lab import cases, compare, explain, frame, suite, tune

TABS = {
    "cases": ("checklist", cases.cases_tab),
    "run": ("play_circle", suite.run_tab),
    "compare": ("compare_arrows", compare.compare_tab),
    "explain": ("troubleshoot", explain.explain_tab),
    "tune": ("auto_fix_high", tune.tune_tab),
}

bench = frame.open_bench(session.workspace())
labels = [f":material/{icon}: {t(f'labpage.tabs.{name}')}" for name, (icon, _) in TABS.items()]
for tab, (_, draw) in zip(st.tabs(labels, key="lab-tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            draw(bench)
