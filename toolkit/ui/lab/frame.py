"""What every tab of the lab stands on: the model, the cases, and the job with its progress and Stop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import streamlit as st

from toolkit.agent.setup import Setup
from toolkit.i18n import InputError, t
from toolkit.lab.cases import Case, for_tools
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.ui.model_picker import engine_banner, model_picker
from toolkit.workspace.job import Job, Kind
from toolkit.workspace.lab import Lab
from toolkit.workspace.workspace import Workspace

_POLL_SECONDS = 0.5
_TAB_ICONS: dict[Kind, str] = {
    "cases": "checklist",
    "run": "play_circle",
    "compare": "compare_arrows",
    "grid": "grid_view",
    "explain": "troubleshoot",
    "tune": "auto_fix_high",
}


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    lab: Lab
    # What the page is being drawn for. It reruns when the job ends.
    working_on: Kind | None

    @cached_property
    def setup(self) -> Setup:
        return self.workspace.setup()

    @property
    def is_busy(self) -> bool:
        return self.working_on is not None

    def option(self, name: str, default: object = None, choices: list[Any] | None = None) -> dict[str, Any]:
        """Widget options that show a field of the lab's state, and save each change to it."""
        value = getattr(self.lab.state, name) if default is None else default
        return session.bound(f"lab-{name}", value, lambda new: self.lab.change(**{name: new}), choices)

    def checked_cases(self) -> list[Case]:
        """The cases, or nothing after saying what stands in the way."""
        cases = self.lab.cases.all()
        if not cases:
            st.info(t("labpage.cases.needed"), icon=":material/checklist:")
            return []
        try:
            return for_tools(cases, self.workspace.toolbox.originals().names)
        except InputError as problem:
            st.warning(plain(str(problem)), icon=":material/warning:")
            return []


def open_bench(workspace: Workspace) -> Bench:
    lab = workspace.lab
    job = lab.job
    bench = Bench(workspace, lab, job.kind if job and job.is_working else None)
    st.html(Path(__file__).with_name("lab.css"))
    with st.sidebar:
        model_picker(workspace)
        st.markdown(t("labpage.how"))
    with st.container(horizontal=True, vertical_alignment="center", gap="large", key="lab-head"):
        st.title(t("app.pages.lab"), anchor=False, width="content")
        if job and bench.is_busy:
            job_progress(job, "lab-stop")
        else:
            st.caption(t("labpage.about"))
    with st.container():
        if engine := workspace.models.engine:
            engine_banner(engine, shown_in_turn=bench.is_busy)
    return bench


def tabs(bench: Bench, draw: Mapping[Kind, Callable[[Bench], None]]) -> None:
    """Only the open one is drawn. Its name is in the address, so that a reload comes back to it."""
    labels = list(map(_tab_label, draw))
    if st.session_state.get("lab-tab") not in labels:
        open_tab(next((name for name in draw if name == st.query_params.get("tab")), "cases"))
    for name, tab in zip(draw, st.tabs(labels, key="lab-tab", on_change="rerun"), strict=True):
        if tab.open:
            if st.query_params.get("tab", "cases") != name:
                st.query_params["tab"] = name
            with tab:
                with st.container():
                    _ended_job(bench, name)
                draw[name](bench)


def open_tab(name: Kind) -> None:
    st.session_state["lab-tab"] = _tab_label(name)


def live(draw: Callable[[], object]) -> None:
    """Draw again and again. Only for use while a job runs, so that an idle tab costs nothing."""

    @st.fragment(run_every=_POLL_SECONDS)
    def tick() -> None:
        session.speak()
        draw()

    tick()


def job_progress(job: Job, stop_key: str) -> None:
    def progress() -> None:
        if not job.is_working:
            st.rerun()
        st.progress(job.progress.fraction or 0.0, plain(job.progress.message))

    live(progress)
    st.button(t("chat.stop"), key=stop_key, icon=":material/stop_circle:", on_click=job.stop)


def _tab_label(name: Kind) -> str:
    return f":material/{_TAB_ICONS[name]}: {t(f'labpage.tabs.{name}')}"


def _ended_job(bench: Bench, tab: Kind) -> None:
    """An error or a stop shows only in the tab where the job began, until it is dismissed."""
    job = bench.lab.job
    if job is None or job.kind != tab or job.state not in ("failed", "stopped"):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state == "failed":
            st.error(plain(job.error), icon=":material/error:")
        elif tab == "cases":
            st.info(t("labpage.job.draft_stopped"), icon=":material/stop_circle:")
        else:
            st.info(
                t("labpage.job.stopped", progress=plain(job.progress.message)), icon=":material/stop_circle:"
            )
            resume = session.action(bench.lab.resume)
            st.button(t("labpage.job.resume"), type="primary", icon=":material/play_arrow:", on_click=resume)
        st.button(t("labpage.job.dismiss"), type="tertiary", on_click=bench.lab.dismiss)
