"""The small settings."""

from dataclasses import replace

import streamlit as st

from toolkit.agent.setup import MAX_ROUNDS
from toolkit.i18n import LANGUAGES, InputError, t
from toolkit.models.choice import ModelChoice
from toolkit.models.embedded import engine_for, is_embedded
from toolkit.store.settings import SettingsStore
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.markup import code, plain
from toolkit.workspace.models import Models


def language(settings: SettingsStore) -> None:
    names = {"": t("settings.browser_language"), **LANGUAGES}
    options = session.bound(
        "language", settings.current.language or "", lambda new: settings.change(language=new), list(names)
    )
    st.selectbox(t("settings.language"), format_func=names.__getitem__, **options)


def round_limit(settings: SettingsStore) -> None:
    options = session.bound(
        "rounds", settings.current.max_rounds, lambda new: settings.change(max_rounds=new)
    )
    st.number_input(t("settings.rounds"), 1, MAX_ROUNDS, help=t("settings.rounds_help"), **options)


def always_allowed(settings: SettingsStore, tools: Toolset) -> None:
    sources = {tool.trust_key: tool.source for tool in tools}

    def revoke(key: str) -> None:
        settings.change(
            trusted={kept: name for kept, name in settings.current.trusted.items() if kept != key}
        )

    st.markdown(f"**{t('settings.always_allowed')}**")
    if not settings.current.trusted:
        st.caption(t("settings.none_allowed"))
    for key, name in settings.current.trusted.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            source = plain(sources[key]) if key in sources else t("settings.not_loaded")
            st.markdown(f"{code(name)} · {source}", width="stretch")
            st.button(t("settings.revoke"), f"revoke:{key}", on_click=session.action(revoke), args=(key,))


def embedded_model(models: Models) -> None:
    choice = models.choice if models.choice.kind == "embedded" else ModelChoice()

    def use() -> None:
        name = st.session_state["embedded-name"].strip()
        if not is_embedded(name):
            raise InputError(t("settings.not_embedded", name=name))
        engine_for(name)
        protocol, calibrate = st.session_state["embedded-protocol"], st.session_state["calibrate"]
        protocol = None if protocol == "guided" else protocol
        models.choose(replace(choice, name=name, protocol=protocol, calibrate=calibrate))
        st.toast(t("settings.saved"))

    st.subheader(t("settings.embedded"), anchor=False)
    st.text_input(t("settings.embedded_name"), choice.name, key="embedded-name")
    protocol_choice(("guided", "native", "prompted"), choice, "embedded-protocol")
    st.toggle(t("settings.calibrate"), choice.calibrate, key="calibrate", help=t("settings.calibrate_help"))
    st.button(t("settings.use_embedded"), on_click=session.action(use))


def protocol_choice(protocols: tuple[str, ...], choice: ModelChoice, key: str) -> str:
    return st.radio(
        t("settings.protocol"),
        protocols,
        protocols.index(choice.protocol or protocols[0]),
        captions=[t(f"settings.protocols.{name}") for name in protocols],
        key=key,
    )
