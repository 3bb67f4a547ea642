"""What every tab of the lab stands on: the model, the cases, and the job with its progress and Stop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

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
        _job_status(bench)
    with st.container():
        if engine := workspace.models.engine:
            engine_banner(engine, shown_in_turn=bench.is_busy)
    return bench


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


def _job_status(bench: Bench) -> None:
    job = bench.lab.job
    if job and bench.is_busy:
        job_progress(job, "lab-stop")
    elif job and job.state == "failed":
        st.error(plain(job.error), icon=":material/error:")
    else:
        st.caption(t("labpage.job.stopped" if job and job.state == "stopped" else "labpage.about"))
