"""The confusion matrix: a grid whose filled cells are buttons."""

from collections import Counter
from html import escape

import streamlit as st

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.cases import NO_TOOL
from toolkit.lab.summary import Summary
from toolkit.ui.markup import plain

Cell = tuple[str, str]

_MOST_LABELS = 14


def confusion_matrix(summary: Summary, *, is_live: bool = False) -> Cell | None:
    """Returns the cell that is open. While results come in, the cells are only drawn."""
    labels = _labels(summary)
    place = {label: at for at, label in enumerate(labels, 2)}
    cells = {cell: len(found) for cell, found in summary.confusion.items() if set(cell) <= set(labels)}
    opened: Cell | None = st.session_state.get("lab-cell")
    opened = opened if opened in cells else None

    items = [f'<span class="corner" style="grid-area:1/1">{escape(t("lab.report.axes"))}</span>']
    for label, row in place.items():
        name = escape(sentences.label(label))
        items.append(f'<span class="row" style="grid-area:{row}/1" title="{name}">{name}</span>')
        items.append(f'<span class="column" style="grid-area:1/{row}" title="{name}">{name}</span>')
        for routed, column in place.items():
            count = cells.get((label, routed), 0)
            colour = "13 148 136" if label == routed else "239 68 68"
            strength = 0.22 + 0.45 * count / max(cells.values(), default=1)
            fill = f";background:rgb({colour} / {strength:.2f})" if count else ""
            look = "cell open" if (label, routed) == opened else "cell"
            text = count if count and is_live else ""
            items.append(f'<span class="{look}" style="grid-area:{row}/{column}{fill}">{text}</span>')

    areas = {cell: (place[cell[0]], place[cell[1]]) for cell in sorted(cells)}
    rules = "".join(f".st-key-cell-{r}-{c}{{grid-area:{r}/{c}}}" for r, c in areas.values())
    st.html(f"<style>.st-key-lab-matrix{{--labels:{len(labels)}}}{rules}</style>")
    with st.container(key="lab-matrix"):
        st.html("".join(items))
        for cell, (row, column) in () if is_live else areas.items():
            change = {"lab-cell": None if cell == opened else cell}
            # Screen readers say the part in italics, which the style sheet hides.
            name = t("labpage.run.cell", expected=sentences.label(cell[0]), routed=sentences.label(cell[1]))
            st.button(
                f"{cells[cell]} *{plain(name)}*",
                f"cell-{row}-{column}",
                on_click=st.session_state.update,
                args=(change,),
            )
    if len(cells) < len(summary.confusion):
        st.caption(t("labpage.run.matrix_cut", count=len(labels)))
    return opened


def _labels(summary: Summary) -> list[str]:
    """Where there are too many to read, those with the most mistakes."""
    mistakes = Counter[str]()
    for (expected, routed), results in summary.confusion.items():
        for label in (expected, routed):
            mistakes[label] += len(results) * (expected != routed)
    labels = [label for label, _ in mistakes.most_common(_MOST_LABELS)]
    return sorted(labels, key=lambda label: (label == NO_TOOL, label))
