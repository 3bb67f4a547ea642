"""Bringing a part of the page into view."""

import streamlit as st


def scroll_to(selector: str, occasion: str) -> None:
    """Once for each `occasion`, since a script runs only when its text changes."""
    script = f"/* {occasion} */ document.querySelector('{selector}').scrollIntoView()"
    st.html(f'<script class="toolglass-script">{script}</script>', unsafe_allow_javascript=True)
