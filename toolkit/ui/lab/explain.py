"""The Explain tab: each choice's probability, and a heat map over a description."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from toolkit.agent.agent import checked_prompt
from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.explain import MAX_SAMPLES, Explainer, Phrase
from toolkit.ui import session
from toolkit.ui.editor import description_editor
from toolkit.ui.lab.frame import Bench, live
from toolkit.ui.lab.parts import cost_note
from toolkit.ui.markup import code, plain
from toolkit.ui.odds import odds_bars
from toolkit.workspace.lab import Explanation

_CHOICES_SHOWN = 12
# Effects are coloured against the largest one, but a map of tiny effects must look pale.
_FULL_COLOUR_EFFECT = 0.2


def explain_tab(bench: Bench) -> None:
    lab = bench.lab
    _question(bench)
    if bench.working_on == "explain":
        with st.container(key="lab-explaining"):
            live(lambda: _odds(found) if (found := lab.explanation) else None)
    elif explanation := lab.explanation:
        left, right = st.columns(2, gap="medium")
        with left:
            _odds(explanation)
            _heat_map(explanation)
        if explanation.tool and explanation.tool in bench.setup.tools:
            with right, st.container(border=True):
                st.markdown(t("labpage.explain.try_edit", name=code(explanation.tool)))
                description_editor(bench.workspace, explanation.tool, "explain")
                if explanation.explainer.setup.tools.version != bench.setup.tools.version:
                    st.badge(t("labpage.explain.outdated"), color="orange", icon=":material/edit:")
    else:
        st.info(t("labpage.explain.about"), icon=":material/lightbulb:")


def _question(bench: Bench) -> None:
    lab, model, names = bench.lab, bench.setup.model, bench.setup.tools.names
    if lab.state.explained_tool not in (None, *names):
        lab.change(explained_tool=None)

    def start() -> None:
        checked_prompt(_prompt(bench))
        lab.explain(_explainer(bench))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(t("lab.columns.prompt"), **bench.option("prompt", _prompt(bench)))
        likeliest = t("labpage.explain.likeliest")
        st.selectbox(
            t("labpage.explain.tool"),
            format_func=lambda name: name or likeliest,
            placeholder=likeliest,
            width=220,
            **bench.option("explained_tool", choices=[None, *names]),
        )
        if not model.deterministic:
            st.number_input(
                t("labpage.explain.samples"), 1, MAX_SAMPLES, width=110, **bench.option("samples")
            )
        st.button(
            t("labpage.tabs.explain"), type="primary", disabled=bench.is_busy, on_click=session.action(start)
        )
    with st.container():
        if model.paid:
            cost_note(_explainer(bench).most_sent(with_heat_map=True), at_most=True)


def _prompt(bench: Bench) -> str:
    typed = bench.lab.state.prompt
    return t("labpage.explain.example") if typed is None else typed


def _explainer(bench: Bench) -> Explainer:
    """While the prompt stays the same, so does the step of a task that is being explained."""
    lab, last = bench.lab, bench.lab.explanation
    asked = Explainer(bench.workspace.setup(), lab.runner(), _prompt(bench), lab.state.samples)
    if last and last.explainer.prompt == asked.prompt:
        return replace(asked, case=last.explainer.case, events=last.explainer.events)
    return asked


def _odds(explanation: Explanation) -> None:
    odds, explainer = explanation.odds, explanation.explainer
    st.subheader(t("labpage.explain.odds"), anchor=False)
    if explainer.case:
        st.caption(t("labpage.explain.at_step", step=explainer.step))
    rows = []
    for name, share in odds.ranked[:_CHOICES_SHOWN]:
        bounds = odds.interval(share)
        spread = f" <small>({'–'.join(map(sentences.percent, bounds))})</small>" if bounds else ""
        rows.append((name or t("lab.no_tool"), share, spread))
    odds_bars(rows)
    st.caption(plain(" ".join(sentences.method(odds, explanation.heat_map))))


def _heat_map(explanation: Explanation) -> None:
    if explanation.tool is None:
        st.caption(t("labpage.explain.pick_tool"))
    elif explanation.heat_map:
        st.subheader(t("labpage.explain.heat_map", name=code(explanation.tool)), anchor=False)
        st.html(f'<div class="lab-heat">{_marked(explanation.heat_map)}</div>')
        st.caption(t("labpage.explain.legend"))
        if any(phrase.within_noise and phrase.effect for phrase in explanation.heat_map):
            st.caption(t("labpage.explain.noise"))


def _marked(heat_map: Sequence[Phrase]) -> str:
    largest = max(_FULL_COLOUR_EFFECT, *(abs(phrase.effect) for phrase in heat_map))
    marks = []
    for phrase in heat_map:
        colour = "13 148 136" if phrase.effect > 0 else "239 68 68"
        strength = (0.15 if phrase.within_noise else 0.55) * abs(phrase.effect) / largest
        points = round(100 * phrase.effect)
        figure = f"{points:+}{'?' * phrase.within_noise}" if points else "0"
        style = f"background:rgb({colour} / {strength:.2f})"
        marks.append(f'<span style="{style}">{escape(phrase.text.strip())}<b>{figure}</b></span>')
    return " ".join(marks)
