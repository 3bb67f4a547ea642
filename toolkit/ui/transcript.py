"""Downloading a chat or a lesson."""

import re
from collections.abc import Callable, Sequence
from contextvars import copy_context

import streamlit as st

from toolkit.agent.transcript import transcript_json
from toolkit.agent.transcript_html import Captions, transcript_html
from toolkit.agent.turn import Turn
from toolkit.i18n import t

_MAX_NAME_CHARS = 60


def transcript_downloads(
    title: str, turns: Sequence[Turn], key: str, captions: Captions | None = None
) -> None:
    """Two buttons. A file is made only on a click, in another thread, which is given this one's language."""
    name = "-".join(re.findall(r"\w+", title))[:_MAX_NAME_CHARS] or "toolglass"
    context = copy_context()

    def button(kind: str, mime: str, write: Callable[[], bytes]) -> None:
        st.download_button(
            t(f"transcript.download.{kind}"),
            lambda: context.copy().run(write),
            f"{name}.{kind}",
            mime,
            f"{key}:{kind}",
            help=t(f"transcript.purpose.{kind}"),
            on_click="ignore",
            icon=":material/download:",
            disabled=not turns,
        )

    button("html", "text/html", lambda: transcript_html(title, list(turns), captions))
    button("json", "application/json", lambda: transcript_json(title, list(turns)))
