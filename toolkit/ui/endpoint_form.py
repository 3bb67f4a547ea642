"""Setting up an OpenAI-compatible endpoint. All of it is a draft of this tab's until Use is pressed."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.models.base import ModelError
from toolkit.models.choice import ModelChoice
from toolkit.models.endpoint.address import checked_address
from toolkit.models.endpoint.presets import OPENAI, PRESETS, preset_at
from toolkit.ui.markup import code, plain
from toolkit.ui.preferences import protocol_choice
from toolkit.workspace.models import Models

_MAX_TEMPERATURE = 2
_ADDRESSES = {preset.name: preset.base_url for preset in PRESETS}


def endpoint_form(models: Models) -> None:
    saved, state = models.endpoint, st.session_state
    start = saved or ModelChoice("any")
    state.setdefault("address", saved.address if saved else "")
    state.setdefault("endpoint-model", saved.name if saved else "")

    st.subheader(t("settings.endpoint"), anchor=False)
    address = _address_fields()
    _key_field(models, start, address)
    name, wants_list = _model_fields(address)
    protocol = protocol_choice(("native", "prompted"), start, "endpoint-protocol")
    is_customised = (start.temperature, start.window, start.api) != (None, None, "auto")
    with st.expander(t("settings.advanced"), is_customised, type="compact"):
        # A box with bounds would keep a value outside them to itself, and the earlier one would be saved.
        default = t("settings.providers_default")
        temperature = st.number_input(
            t("settings.temperature"), value=start.temperature, step=0.1, format="%g", placeholder=default
        )
        window = st.number_input(t("settings.window"), value=start.window, step=1024)
        api = "responses" if st.checkbox(t("settings.responses"), start.api == "responses") else "auto"
    with st.container(horizontal=True):
        wants_use = st.button(t("settings.use_endpoint"), type="primary", on_click=_take_key)
        wants_test = st.button(t("settings.test"), on_click=_take_key)

    try:
        if wants_list:
            _list_models(models, replace(start, base_url=address), address)
        elif wants_use or wants_test:
            if not (address and name):
                raise InputError(t("settings.incomplete"))
            if not 0 <= (temperature or 0) <= _MAX_TEMPERATURE:
                raise InputError(t("settings.bad_temperature", most=_MAX_TEMPERATURE))
            # In one step, since an address that ends in /responses also sets `api`.
            choice = replace(
                start,
                name=name,
                base_url=address,
                protocol=protocol,
                temperature=temperature,
                window=window,
                api=api,
            )
            (_use if wants_use else _test)(models, choice)
    except (InputError, ModelError) as error:
        st.error(plain(str(error)))
    if state.pop("endpoint-saved", False):
        st.success(t("settings.saved"))


def _address_fields() -> str:
    state = st.session_state
    # An address with a part in angle brackets is not valid yet, so no preset is at it.
    preset = preset_at(state["address"]) or next((p for p in PRESETS if p.base_url == state["address"]), None)
    state["provider"] = preset.name if preset else None
    st.selectbox(
        t("settings.provider"),
        list(_ADDRESSES),
        index=None,
        key="provider",
        placeholder=t("settings.other_provider"),
        on_change=lambda: state.update(address=_ADDRESSES.get(state["provider"], "")),
    )
    address = st.text_input(t("settings.address"), key="address").strip()
    if "<" in address:
        st.caption(t("settings.fill_in"))
    return address


def _model_fields(address: str) -> tuple[str, bool]:
    state = st.session_state

    def pick() -> None:
        state.update({"endpoint-model": state["listed-model"], "listed-model": None})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            t("settings.model"), key="endpoint-model", placeholder=t("settings.model_placeholder")
        )
        wants_list = st.button(t("settings.list_models"), disabled=not address, on_click=_take_key)
    # Always there, so that the fields below keep their place and their values.
    with st.container():
        if (listed := state.get(f"models:{address}")) is not None:
            label = t("settings.listed", count=len(listed))
            st.selectbox(label, listed, index=None, key="listed-model", placeholder="", on_change=pick)
    return name.strip(), wants_list


def _drafted_keys() -> dict[str | None, str]:
    keys: dict[str | None, str] = st.session_state.setdefault("drafted-keys", {})
    return keys


def _take_key() -> None:
    """A click ties the typed key to the typed address, and takes it out of the page."""
    state = st.session_state
    if (address := _valid(state["address"])) and (typed := state["api-key"].strip()):
        _drafted_keys()[address] = typed
        state["api-key"] = ""


def _valid(address: str) -> str | None:
    try:
        return checked_address(address)
    except InputError:
        return None


def _key(models: Models, choice: ModelChoice) -> str | None:
    return _drafted_keys().get(choice.base_url) or models.typed_key(choice)


def _key_field(models: Models, start: ModelChoice, address: str) -> None:
    choice = replace(start, base_url=address) if _valid(address) else None
    st.text_input(t("settings.key"), type="password", key="api-key", autocomplete="off")
    if choice and choice.base_url in _drafted_keys():
        st.caption(t("settings.key_drafted"))
    elif choice and models.typed_key(choice):
        lines = " ".join(map(code, _env_lines(choice)))
        st.caption(t("settings.key_kept", path=code(str(Path(".env").resolve())), lines=lines))
    elif choice and choice.key_variable:
        st.caption(t("settings.key_from_variable", name=code(choice.key_variable)))
    else:
        st.caption(t("settings.key_note"))


def _env_lines(choice: ModelChoice) -> list[str]:
    """OPENAI_API_KEY goes only to the OPENAI_BASE_URL beside it, so most addresses need all three."""
    if choice.key_variable not in (None, OPENAI.key_env):
        return [f"{choice.key_variable}=…"]
    return [f"OPENAI_BASE_URL={choice.address}", "OPENAI_API_KEY=…", f"OPENAI_MODEL_NAME={choice.name}"]


def _list_models(models: Models, choice: ModelChoice, address: str) -> None:
    from toolkit.models.check import list_models

    with st.spinner(t("settings.asking")):
        st.session_state[f"models:{address}"] = list_models(choice.address, choice.key(_key(models, choice)))
    st.rerun()


def _use(models: Models, choice: ModelChoice) -> None:
    choice.key(_key(models, choice))
    if key := _drafted_keys().pop(choice.base_url, None):
        models.keep_key(choice, key)
    models.choose(choice)
    st.session_state["endpoint-saved"] = True
    st.rerun()


def _test(models: Models, choice: ModelChoice) -> None:
    from toolkit.models.check import check_connection

    with st.spinner(t("settings.asking")):
        outcome = check_connection(choice.open(_key(models, choice)))
    (st.success if outcome.ok else st.error)(plain(outcome.message))
