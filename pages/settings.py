"""The model, the language, the round limit and what is always allowed."""

import streamlit as st

from toolkit.i18n import t
from toolkit.ui import endpoint_form, preferences, session
from toolkit.ui.markup import code
from toolkit.ui.model_picker import model_picker

workspace = session.workspace()

st.title(t("app.pages.settings"), anchor=False)
models, general = st.columns([3, 2], gap="large")

with models:
    model_picker(workspace)
    if not workspace.is_student:
        with st.container(border=True):
            endpoint_form.endpoint_form(workspace.models)
        with st.container(border=True):
            preferences.embedded_model(workspace.models)

with general:
    preferences.language(workspace.settings)
    preferences.round_limit(workspace.settings)
    preferences.always_allowed(workspace.settings, workspace.toolbox.originals())
    if not workspace.is_student:
        st.caption(t("settings.data", path=code(str(workspace.database.path.parent))))
