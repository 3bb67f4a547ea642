"""Probabilities, as bars."""

from collections.abc import Iterable
from html import escape

import streamlit as st


def odds_bars(choices: Iterable[tuple[str, float, str]]) -> None:
    """Each choice is a name, its probability, and HTML to follow the percentage."""
    rows = [
        f'<span>{escape(name)}</span><div class="bar"><div style="width:{share:.1%}"></div></div>'
        f'<span class="share">{share:.1%}{remark}</span>'
        for name, share, remark in choices
    ]
    st.html(f'<div class="toolglass-odds">{"".join(rows)}</div>')
