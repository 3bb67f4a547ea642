"""The Grid tab: several models by several toolsets, in one run."""

from dataclasses import replace
from functools import partial

import streamlit as st

from toolkit.i18n import t
from toolkit.lab import grid
from toolkit.lab.grid import Price
from toolkit.lab.reports import Report, entrants
from toolkit.lab.runner import Estimate
from toolkit.models.choice import ModelChoice
from toolkit.store.lab_state import GridPlace
from toolkit.tools.toolset import Toolset
from toolkit.ui import session
from toolkit.ui.lab import parts
from toolkit.ui.lab.frame import Bench
from toolkit.ui.markup import plain
from toolkit.ui.model_picker import model_label


def grid_tab(bench: Bench) -> None:
    st.caption(t("labpage.grid.about"))
    toolsets = _toolsets(bench)
    left, right = st.columns(2)
    with left:
        models = _pick_models(bench)
    with right:
        chosen = [name for name in bench.lab.state.grid_toolsets or list(toolsets)[:2] if name in toolsets]
        st.multiselect(
            t("labpage.grid.toolsets"),
            list(toolsets),
            format_func=_toolset_label,
            wrap=True,
            **bench.option("grid_toolsets", chosen),
        )
    if cases := bench.checked_cases():
        setups = {
            GridPlace(choice, name): replace(
                bench.setup, model=bench.workspace.models.open(choice), tools=toolsets[name]
            )
            for choice in models
            for name in chosen
        }
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                t("labpage.grid.start", count=len(setups)),
                type="primary",
                icon=":material/play_arrow:",
                disabled=bench.is_busy or not setups,
                on_click=session.action(bench.lab.run_grid),
                args=(cases, setups),
            )
            parts.run_options(bench)
            _prices(bench, models)
        if not bench.is_busy:
            suite, paid = bench.lab.state.suite(cases), [s for s in setups.values() if s.model.paid]
            parts.cost_note(
                sum((suite.estimate(setup, bench.lab.suite_runner()) for setup in paid), Estimate())
            )
    _results(bench)


def _toolsets(bench: Bench) -> dict[str, Toolset]:
    """Those that differ, the original text first."""
    toolbox, now = bench.workspace.toolbox, bench.setup.tools
    original, edited = toolbox.originals().only(now.names), toolbox.edited()
    groups = {f"group:{name}": edited.only(members) for name, members in toolbox.groups(edited).items()}
    own = {"current": now} if original.version == now.version else {"original": original, "current": now}
    return own | groups


def _toolset_label(name: str) -> str:
    return name.removeprefix("group:") if name.startswith("group:") else t(f"labpage.grid.{name}")


def _pick_models(bench: Bench) -> list[ModelChoice]:
    """A model stays on offer once it is picked, so each can have an endpoint and key of its own."""
    models = bench.workspace.models
    chosen = bench.lab.state.grid_models or [models.choice]
    known = {_model_label(choice): choice for choice in (*models.on_offer, *chosen)}

    def save(labels: list[str]) -> None:
        typed = partial(replace, models.endpoint or models.choice)
        picked = dict.fromkeys(known.get(each) or typed(name=each.strip()) for each in labels)
        bench.lab.change(grid_models=list(picked))

    st.multiselect(
        t("labpage.grid.models"),
        list(known),
        accept_new_options=models.endpoint is not None,
        help=t("labpage.grid.models_help"),
        wrap=True,
        **session.bound("grid-models", list(map(_model_label, chosen)), save),
    )
    return chosen


def _model_label(choice: ModelChoice) -> str:
    place = f"{choice.name} · {choice.address.partition('://')[2]}"
    return " · ".join(
        filter(None, [place if choice.kind == "endpoint" else model_label(choice), choice.protocol])
    )


def _prices(bench: Bench, models: list[ModelChoice]) -> None:
    def save(key: str, price: float | None) -> None:
        bench.lab.change(prices=bench.lab.state.prices | {key: price})

    with st.popover(t("labpage.grid.prices"), icon=":material/payments:"):
        st.caption(t("labpage.grid.prices_help"))
        for choice in models:
            st.markdown(plain(_model_label(choice)))
            for column, side in zip(st.columns(2), Price._fields, strict=True):
                key = _price_key(choice, side)
                options = session.bound(key, bench.lab.state.prices.get(key), partial(save, key))
                column.number_input(t(f"labpage.grid.{side}"), 0.0, format="%.3f", **options)


def _price_key(choice: ModelChoice, side: str) -> str:
    return f"price:{choice.name}:{choice.base_url}:{side}"


def _results(bench: Bench) -> None:
    lab = bench.lab
    reports = []
    for (choice, name), run_id in lab.state.grid:
        given = [lab.state.prices.get(_price_key(choice, side)) for side in Price._fields]
        price = Price(*(each or 0 for each in given)) if any(each is not None for each in given) else None
        reports.append(Report(lab.saved_run(run_id), price=price, toolset=_toolset_label(name)))
    if reports:
        parts.table(grid.COLUMNS, grid.rows(entrants(reports)))
        st.caption(t("labpage.grid.legend"))
        with st.container(horizontal=True):
            parts.report_buttons(reports, "grid")
