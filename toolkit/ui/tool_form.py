"""Defining a tool in a form, and opening it there again."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.tools.formats.read import written_entry
from toolkit.tools.tool import JsonObject, Tool
from toolkit.ui import session
from toolkit.ui.markup import plain
from toolkit.workspace.toolbox import Toolbox

_TYPES = ("string", "integer", "number", "boolean")
_FEWEST_ROWS = 4


@dataclass(frozen=True)
class _Parameter:
    name: str = ""
    type: str = _TYPES[0]
    about: str = ""
    required: bool = True


def tool_form(toolbox: Toolbox) -> None:
    state, defined = st.session_state, _defined(toolbox)
    # Each saved tool, and each one that is opened, gets boxes under new keys.
    saves = state.get("tools-saved", 0)
    st.caption(t("toolspage.define_note"))
    with st.container():
        names = {label: plain(tool.name) for label, tool in defined.items()}
        label, key = t("toolspage.reopen"), f"tool-opened:{saves}"
        opened = st.pills(label, list(names), format_func=names.__getitem__, key=key) if names else None
    tool, key = defined[opened] if opened else Tool("", ""), f"new:{saves}:{opened}"
    shown = _parameters(tool)
    shown += [_Parameter()] * (state.get(f"{key}:rows", _FEWEST_ROWS) - len(shown))

    def save() -> None:
        name = state[f"{key}:name"].strip()
        rows = (
            [state[f"{key}:{row}:{field.name}"] for field in fields(_Parameter)] for row in range(len(shown))
        )
        parameters = [_Parameter(*row) for row in rows]
        _check(name, parameters)
        entry = {"type": "function", "function": _function(name, state[f"{key}:description"], parameters)}
        text = json.dumps([entry], ensure_ascii=False, indent=2)
        if opened:
            toolbox.added.rewrite(opened, text)
        else:
            toolbox.add_definitions(f"{name}.json", text.encode("utf-8-sig"))
        if not toolbox.added.clashes:
            st.toast(t("toolspage.changed" if opened else "toolspage.defined", name=plain(name)))
            state["tools-saved"] = saves + 1

    with st.form(key):
        st.text_input(t("toolspage.name"), tool.name, key=f"{key}:name")
        st.text_area(t("sidebar.description"), tool.description, key=f"{key}:description")
        for row, parameter in enumerate(shown):
            _parameter_boxes(row + 1, parameter, f"{key}:{row}")
        with st.container(horizontal=True):
            label = t("toolspage.save" if opened else "toolspage.define")
            st.form_submit_button(label, type="primary", on_click=session.action(save))
            more = {f"{key}:rows": len(shown) + 1}
            st.form_submit_button(t("toolspage.more_parameters"), on_click=state.update, args=(more,))


def _parameter_boxes(number: int, parameter: _Parameter, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(t("toolspage.parameter", number=number), parameter.name, key=f"{key}:name", width=180)
        st.selectbox(t("toolspage.type"), _TYPES, _TYPES.index(parameter.type), key=f"{key}:type", width=140)
        st.text_input(t("toolspage.parameter_about"), parameter.about, key=f"{key}:about")
        st.checkbox(t("toolspage.required"), parameter.required, key=f"{key}:required")


def _defined(toolbox: Toolbox) -> dict[str, Tool]:
    """By its source's label, each tool that is alone in its source and that the form can hold whole."""
    defined = {}
    for label, source in toolbox.added.sources.items():
        if source.kind == "upload" and len(source.tools()) == 1 and not source.choices.skipped:
            [tool] = source.tools()
            parameters = _parameters(tool)
            fits = written_entry(tool)[1] == _function(tool.name, tool.description, parameters)
            if fits and all(parameter.type in _TYPES for parameter in parameters):
                defined[label] = tool
    return defined


def _parameters(tool: Tool) -> list[_Parameter]:
    required = tool.parameters.get("required") or []
    return [
        _Parameter(name, schema.get("type", ""), schema.get("description", ""), name in required)
        for name, schema in tool.properties.items()
    ]


def _function(name: str, description: str, parameters: Sequence[_Parameter]) -> JsonObject:
    named = {each.name.strip(): each for each in parameters if each.name.strip()}
    schema = {
        "type": "object",
        "properties": {key: {"type": each.type, "description": each.about} for key, each in named.items()},
        "required": [key for key, each in named.items() if each.required],
    }
    return {"name": name, "description": description, "parameters": schema}


def _check(name: str, parameters: Sequence[_Parameter]) -> None:
    if not name:
        raise InputError(t("toolspage.needs_name"))
    names = Counter(each.name.strip() for each in parameters)
    for number, each in enumerate(parameters, 1):
        if names[each.name.strip()] > 1 if each.name.strip() else each.about.strip():
            raise InputError(t("toolspage.parameter_needs_name", number=number))
