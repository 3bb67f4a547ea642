"""Old and new text, word by word."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from html import escape

import streamlit as st

from toolkit.i18n import t
from toolkit.tools.tool import JsonObject, Tool
from toolkit.tools.toolset import Edit
from toolkit.ui.markup import code

_PIECES = re.compile(r"[A-Za-z0-9_]+ ?|.", re.DOTALL)


def text_diff(old: str, new: str) -> None:
    before, after = _PIECES.findall(old), _PIECES.findall(new)
    marked = []
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        removed, added = escape("".join(before[old_start:old_end])), escape("".join(after[new_start:new_end]))
        marked.append(added if change == "equal" else f"<del>{removed}</del><ins>{added}</ins>")
    st.html(f'<div class="toolglass-diff">{"".join(marked)}</div>')


def edit_diff(old: Edit, new: Edit) -> None:
    """The texts of one tool that differ."""
    if old.description != new.description:
        text_diff(old.description or "", new.description or "")
    for name, text in new.parameters.items():
        if old.parameters.get(name, "") != text:
            st.caption(t("sidebar.parameter", name=code(name)))
            text_diff(old.parameters.get(name, ""), text)


def definitions_diff(old: Iterable[JsonObject], new: Iterable[JsonObject]) -> bool:
    """What differs between two offers of tools. False when nothing does."""
    before, after = ({each["name"]: Edit.text_of(Tool(**each)) for each in offer} for offer in (old, new))
    for key, names in (("replay.removed", before.keys() - after), ("replay.added", after.keys() - before)):
        if names:
            st.markdown(t(key, names=" ".join(map(code, sorted(names)))))
    for name, text in after.items():
        if name in before and before[name] != text:
            st.markdown(code(name))
            edit_diff(before[name], text)
    return before != after
