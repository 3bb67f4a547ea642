"""Showing a call's result, and other data."""

import streamlit as st

from toolkit.agent.result_view import MAX_SHOWN_CHARS
from toolkit.agent.result_view import pretty as pretty
from toolkit.agent.trace_view import draw
from toolkit.i18n import t
from toolkit.tools.tool import ToolResult
from toolkit.ui.markup import plain

_SCROLL_AFTER_LINES = 18


def show_html(part: str) -> None:
    """A part of a trace."""
    if part:
        st.html(f'<div class="toolglass-trace">{part}</div>')


def show_text(text: str, language: str | None = "json") -> None:
    is_long = text.count("\n") + len(text) // 100 > _SCROLL_AFTER_LINES
    st.code(text, language=language, wrap_lines=True, height=360 if is_long else "content")


def show_result(result: ToolResult) -> None:
    show_html(draw("result", result))


def result_download(result: ToolResult, key: str) -> None:
    icon = ":material/download:"
    if file := result.download:
        label = t("step.download", name=plain(file.name))
        st.download_button(
            label, file.text, file.name, file.mime, f"{key}:file", on_click="ignore", icon=icon
        )
    if len(result.text) > MAX_SHOWN_CHARS:
        label, key = t("step.download_whole"), f"{key}:whole"
        st.download_button(label, lambda: result.text, "result.txt", key=key, on_click="ignore", icon=icon)
