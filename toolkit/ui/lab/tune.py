"""The Tune tab: search, then accept or reject each rewrite."""

import streamlit as st

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.cases import Case
from toolkit.lab.comparison import size_warning
from toolkit.lab.tune import DEFAULT_BUDGET, MAX_BUDGET, Proposal, Tuner, split
from toolkit.tools.toolset import Edit
from toolkit.ui import session
from toolkit.ui.diff import text_diff
from toolkit.ui.lab import parts
from toolkit.ui.lab.frame import Bench
from toolkit.ui.markup import code, plain
from toolkit.ui.model_picker import model_label
from toolkit.workspace.lab import TuningReview


def tune_tab(bench: Bench) -> None:
    if review := bench.lab.review:
        _review(bench, review)
    elif cases := bench.checked_cases():
        _controls(bench, cases)


def _controls(bench: Bench, cases: list[Case]) -> None:
    training, held_out = split(cases)
    models = bench.workspace.models
    writers = [None, *(choice for choice in models.on_offer if choice.kind != "word-match")]
    labels = [model_label(choice) if choice else t("labpage.tune.no_writer") for choice in writers]
    usual = writers.index(models.choice) if models.choice.kind == "endpoint" else 0
    st.markdown(t("labpage.tune.about"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at = st.selectbox(t("labpage.tune.writer"), range(len(writers)), usual, labels.__getitem__)
        budget = st.number_input(t("labpage.tune.budget"), 1, MAX_BUDGET, DEFAULT_BUDGET, width=170)
        choice = writers[at]
        tuner = Tuner(bench.setup, bench.lab.router(), models.open(choice) if choice else None, budget)
        st.button(
            t("labpage.tune.start"),
            type="primary",
            icon=":material/auto_fix_high:",
            disabled=bench.is_busy,
            on_click=session.action(bench.lab.tune),
            args=(tuner, cases),
        )
    st.caption(t("lab.tune.plan", training=len(training), held_out=len(held_out), budget=budget))
    if tuner.is_paid:
        parts.cost_note(tuner.most_cost(cases), at_most=True)
    if warning := size_warning(held_out):
        st.warning(plain(warning), icon=":material/warning:")


def _review(bench: Bench, review: TuningReview) -> None:
    judged, top = review.judged, st.container()
    accepted = [proposal for proposal in review.found.proposals if _is_accepted(review, proposal)]
    is_judged = accepted == list(judged.proposals)
    with top:
        if is_judged:
            st.markdown(f"**{judged.conclusion}**")
        if is_judged and accepted:
            parts.verdict_banner(judged.comparison, t("lab.cli.on_unseen"))
        elif accepted:
            st.info(t("labpage.tune.needs_verdict"), icon=":material/balance:")
        if judged.errors:
            st.error(t("lab.gates.errors", count=judged.errors), icon=":material/error:")
        st.caption(plain(sentences.provenance(judged.tuned)))
        _decision(bench, review, accepted, is_judged=is_judged)
    if is_judged:
        parts.changed_cases(judged.comparison, "tune")


def _is_accepted(review: TuningReview, proposal: Proposal) -> bool:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            key = f"accept:{review.found.tuned.finished}:{proposal.tool}"
            label = t("labpage.tune.accept", name=code(proposal.tool))
            is_accepted = st.checkbox(label, proposal in review.judged.proposals, key=key, width="stretch")
            st.badge(t("lab.tune.tokens", tokens=proposal.added_tokens), color="gray")
        text_diff(proposal.before, proposal.after)
    return is_accepted


def _decision(bench: Bench, review: TuningReview, accepted: list[Proposal], *, is_judged: bool) -> None:
    def close(applied: list[Proposal]) -> None:
        for proposal in applied:
            bench.workspace.toolbox.edit(proposal.tool, Edit(proposal.after))
        bench.lab.review = None
        if applied:
            st.toast(t("labpage.tune.applied", count=len(applied)), icon=":material/check:")

    if accepted and review.tuner.setup.tools.version != bench.setup.tools.version:
        st.warning(t("labpage.tune.outdated"), icon=":material/warning:")
    with st.container(horizontal=True):
        if accepted and is_judged:
            st.button(
                t("labpage.tune.apply", count=len(accepted)),
                type="primary" if review.judged.helped else "secondary",
                icon=":material/check:",
                on_click=session.action(close),
                args=(accepted,),
            )
        elif accepted:
            st.button(
                t("labpage.tune.judge", count=len(accepted)),
                type="primary",
                icon=":material/balance:",
                disabled=bench.is_busy,
                on_click=session.action(bench.lab.judge),
                args=(review, [proposal.tool for proposal in accepted]),
            )
        st.button(t("labpage.discard"), disabled=bench.is_busy, on_click=session.action(close), args=([],))
