"""The Tune tab: search, then accept or reject each rewrite."""

from functools import partial

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.lab import sentences
from toolkit.lab.cases import Case
from toolkit.lab.comparison import size_warning
from toolkit.lab.tune import MAX_BUDGET, Proposal, Tuner, split, tunable
from toolkit.tools.toolset import Edit
from toolkit.ui import session
from toolkit.ui.diff import edit_diff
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
    training, held_out = split(tunable(cases))
    models = bench.workspace.models
    writers = [None, *(choice for choice in models.on_offer if choice.kind != "word-match")]
    labels = [model_label(choice) if choice else t("labpage.tune.no_writer") for choice in writers]
    usual = writers.index(models.choice) if models.choice.kind == "endpoint" else 0
    st.markdown(t("labpage.tune.about"))
    label = bench.lab.state.writer if bench.lab.state.writer in labels else labels[usual]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = writers[
            labels.index(st.selectbox(t("labpage.tune.writer"), **bench.option("writer", label, labels)))
        ]
        budget = st.number_input(t("labpage.tune.budget"), 1, MAX_BUDGET, width=170, **bench.option("budget"))
        tuner = Tuner(bench.setup, bench.lab.runner(), models.open(choice) if choice else None, budget)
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
        parts.cost_note(tuner.most_sent(cases), at_most=True)
    if warning := size_warning(held_out):
        st.warning(plain(warning), icon=":material/warning:")


def _review(bench: Bench, review: TuningReview) -> None:
    judged, top = review.judged, st.container()
    accepted = [proposal for proposal in review.found.proposals if _is_accepted(bench, proposal)]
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
        st.caption(plain(f"{sentences.provenance(judged.tuned)} · {sentences.cache(judged.metrics)}"))
        _decision(bench, review, accepted, is_judged=is_judged)
    if is_judged:
        parts.changed_cases(judged.comparison, "tune")


def _is_accepted(bench: Bench, proposal: Proposal) -> bool:
    unticked, name, is_outdated = bench.lab.state.unticked, proposal.tool, _is_outdated(bench, proposal)
    is_accepted = name not in unticked and not is_outdated
    tick = session.bound(f"accept:{name}", is_accepted, partial(bench.lab.tick, name))
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.checkbox(
                t("labpage.tune.accept", name=code(name)), disabled=is_outdated, width="stretch", **tick
            )
            st.badge(t("lab.tune.tokens", tokens=proposal.added_tokens), color="gray")
        if is_outdated:
            st.warning(plain(t("labpage.tune.edited_since", name=name)), icon=":material/edit:")
        edit_diff(proposal.before, proposal.after)
    return is_accepted


def _is_outdated(bench: Bench, proposal: Proposal) -> bool:
    """Applying it would overwrite a later edit."""
    tool = bench.workspace.toolbox.edited().get(proposal.tool)
    return tool is None or Edit.text_of(tool) != proposal.before


def _decision(bench: Bench, review: TuningReview, accepted: list[Proposal], *, is_judged: bool) -> None:
    def close(applied: list[Proposal]) -> None:
        if edited := [proposal.tool for proposal in applied if _is_outdated(bench, proposal)]:
            raise InputError(t("labpage.tune.edited_since", name=edited[0]))
        for proposal in applied:
            toolbox = bench.workspace.toolbox
            toolbox.edit(proposal.tool, proposal.after.beyond(toolbox.edited()[proposal.tool]))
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
                args=(review, accepted),
            )
        st.button(t("labpage.discard"), disabled=bench.is_busy, on_click=session.action(close), args=([],))
