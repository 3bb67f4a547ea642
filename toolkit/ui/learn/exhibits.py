"""What two lessons show beside their experiments."""

import inspect

import streamlit as st

from toolkit.i18n import t
from toolkit.learn.tools import count_letters, lesson_tools
from toolkit.tools.tool import ToolResult
from toolkit.ui.step import pretty

_FILE = "clubs.py"


def five_parts() -> None:
    [tool] = lesson_tools(["count_letters"], {})
    parts = {
        "name": (tool.name, None),
        "description": (tool.description, None),
        "parameters": (pretty(tool.properties), "json"),
        "function": (inspect.getsource(count_letters), "python"),
        "result": (ToolResult(True, count_letters("strawberry", "r")).for_model(), "json"),
    }
    for part, (text, language) in parts.items():
        explanation, example = st.columns([2, 3])
        explanation.markdown(t(f"learn.parts.{part}"))
        example.code(text, language=language, wrap_lines=True)


def serving() -> None:
    st.subheader(t("learn.serve.title"), anchor=False)
    st.markdown(t("learn.serve.save"))
    source = t("lessons.your_own.code")
    st.code(source, language="python")
    st.download_button(
        t("step.download", name=_FILE), source, _FILE, on_click="ignore", icon=":material/download:"
    )
    st.markdown(t("learn.serve.try"))
    st.code(f"toolglass lint --tools {_FILE}\ntoolglass --tools {_FILE}", language="bash")
    st.markdown(t("learn.serve.mcp"))
    st.code(f"toolglass mcp --tools {_FILE}", language="bash")
    st.markdown(t("learn.serve.client"))
    server = {"command": "toolglass", "args": ["mcp", "--tools", _FILE]}
    st.code(pretty({"mcpServers": {"clubs": server}}), language="json")
