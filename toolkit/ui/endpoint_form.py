"""Setting up an OpenAI-compatible endpoint."""

from dataclasses import replace

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.models.base import ModelError
from toolkit.models.choice import MIN_WINDOW, ModelChoice
from toolkit.models.endpoint.presets import PRESETS, preset_at
from toolkit.ui.markup import code, plain
from toolkit.ui.preferences import protocol_choice
from toolkit.workspace.models import Models


def endpoint_form(models: Models) -> None:
    saved, state = models.endpoint, st.session_state
    start = saved or ModelChoice("any")
    addresses = {preset.name: preset.base_url for preset in PRESETS}
    state.setdefault("address", saved.address if saved else "")
    preset = preset_at(state["address"])
    state["provider"] = preset.name if preset else None

    st.subheader(t("settings.endpoint"), anchor=False)
    st.selectbox(
        t("settings.provider"),
        list(addresses),
        index=None,
        key="provider",
        placeholder=t("settings.other_provider"),
        on_change=lambda: state.update(address=addresses.get(state["provider"], "")),
    )
    address = st.text_input(t("settings.address"), key="address").strip()
    try:
        choice = replace(start, base_url=address) if address else None
    except InputError as error:
        st.error(plain(str(error)))
        choice = None
    _key_field(models, choice)

    known: list[str] = state.get(f"models:{address}", [saved.name] if saved else [])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            t("settings.model"),
            known,
            index=known.index(start.name) if start.name in known else None,
            accept_new_options=True,
            placeholder=t("settings.model_placeholder"),
            key="endpoint-model",
        )
        wants_list = st.button(t("settings.list_models"), disabled=choice is None)
    protocol = protocol_choice(("native", "prompted"), start, "endpoint-protocol")
    with st.expander(t("settings.advanced"), type="compact"):
        default = t("settings.providers_default")
        temperature = st.number_input(
            t("settings.temperature"), 0.0, 2.0, start.temperature, placeholder=default
        )
        window = st.number_input(t("settings.window"), MIN_WINDOW, value=start.window, step=1024)
        api = "responses" if st.checkbox(t("settings.responses"), start.api == "responses") else "auto"
    with st.container(horizontal=True):
        wants_use = st.button(t("settings.use_endpoint"), type="primary")
        wants_test = st.button(t("settings.test"))

    try:
        if choice and wants_list:
            _list_models(models, choice, address)
        elif wants_use or wants_test:
            if choice is None or not name:
                raise InputError(t("settings.incomplete"))
            choice = replace(
                choice, name=name, protocol=protocol, temperature=temperature, window=window, api=api
            )
            (_use if wants_use else _test)(models, choice)
    except (InputError, ModelError) as error:
        st.error(plain(str(error)))
    if state.pop("endpoint-saved", False):
        st.success(t("settings.saved"))


def _key_field(models: Models, choice: ModelChoice | None) -> None:
    # Out of the page at once, and tied to the address that stands above it.
    if choice and (typed := st.session_state.get("api-key", "").strip()):
        models.keep_key(choice, typed)
        st.session_state["api-key"] = ""
    is_kept = choice is not None and bool(models.typed_key(choice))
    st.text_input(
        t("settings.key"),
        type="password",
        key="api-key",
        autocomplete="off",
        placeholder="••••••••" if is_kept else None,
    )
    if is_kept:
        st.caption(t("settings.key_kept"))
    elif choice and choice.key_variable:
        st.caption(t("settings.key_from_variable", name=code(choice.key_variable)))
    else:
        st.caption(t("settings.key_note"))


def _list_models(models: Models, choice: ModelChoice, address: str) -> None:
    from toolkit.models.endpoint.check import list_models

    with st.spinner(t("settings.asking")):
        st.session_state[f"models:{address}"] = list_models(
            choice.address, choice.key(models.typed_key(choice))
        )
    st.rerun()


def _use(models: Models, choice: ModelChoice) -> None:
    choice.key(models.typed_key(choice))
    models.choose(choice)
    st.session_state["endpoint-saved"] = True
    st.rerun()


def _test(models: Models, choice: ModelChoice) -> None:
    from toolkit.models.endpoint.check import check_connection

    with st.spinner(t("settings.asking")):
        verdict = check_connection(models.open(choice))
    (st.success if verdict.ok else st.error)(plain(verdict.message))
