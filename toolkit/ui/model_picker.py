"""Choosing among the models on hand, and the embedded model's way from download to ready."""

from urllib.parse import urlsplit

import streamlit as st

from toolkit.i18n import t
from toolkit.models.choice import ModelChoice
from toolkit.models.embedded import Engine
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.workspace.models import engine_of
from toolkit.workspace.workspace import Workspace

_PREPARING = ("downloading", "converting", "loading")
_POLL_SECONDS = 1.0


def model_label(choice: ModelChoice) -> str:
    if choice.kind == "embedded":
        engine = engine_of(choice)
        return t("sidebar.embedded", model=engine.status.model if engine else choice.name)
    if choice.kind == "word-match":
        return t("sidebar.word_match")
    return f"{choice.name} · {urlsplit(choice.address).hostname}"


def model_picker(workspace: Workspace) -> None:
    models = workspace.models
    # By position: the embedded model's label changes when another model stands in for it.
    offered = models.on_offer
    labels = [model_label(choice) for choice in offered]
    st.selectbox(
        t("sidebar.model"),
        format_func=labels.__getitem__,
        **session.bound(
            f"model:{labels}",
            offered.index(models.choice),
            lambda i: models.choose(offered[i]),
            range(len(offered)),
        ),
    )
    if models.problem:
        st.warning(plain(models.problem), icon=":material/warning:")
    if models.engine and (note := models.engine.status.note):
        st.caption(plain(note))


def engine_banner(engine: Engine, *, shown_in_turn: bool) -> None:
    """Offers the download, then follows it. A running turn reports the same progress by itself."""
    status = engine.status
    preparing = status.stage in _PREPARING

    @st.fragment(run_every=_POLL_SECONDS if preparing else None)
    def banner() -> None:
        session.speak()
        now = engine.status
        if preparing and now.stage not in _PREPARING:
            st.rerun()
        if now.stage in _PREPARING:
            st.progress(now.fraction or 0.0, plain(f"{now.note} {now.message}".strip()))
            return
        with st.container(border=True):
            (st.error if now.stage == "failed" else st.markdown)(plain(now.message))
            with st.container(horizontal=True, vertical_alignment="center"):
                label = t("chat.try_again") if now.stage == "failed" else t("chat.download", size=now.size)
                if st.button(label, type="primary", icon=":material/download:", key="download"):
                    engine.start()
                    st.rerun()
                st.page_link("pages/settings.py", label=t("chat.own_endpoint"), icon=":material/key:")

    if not shown_in_turn and (preparing or status.stage == "failed" or not engine.is_downloaded):
        banner()
