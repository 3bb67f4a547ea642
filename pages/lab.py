"""The lab: keep cases, run them, compare versions, see why, and tune."""

from toolkit.ui import session
from toolkit.ui.lab import cases, compare, explain, frame, grid, suite, tune

frame.tabs(
    frame.open_bench(session.workspace()),
    {
        "cases": cases.cases_tab,
        "run": suite.run_tab,
        "compare": compare.compare_tab,
        "grid": grid.grid_tab,
        "explain": explain.explain_tab,
        "tune": tune.tune_tab,
    },
)
