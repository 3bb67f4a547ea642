"""A failed case: what was expected, beside the chat's own trace of what happened."""

from collections.abc import Sequence

import streamlit as st

from toolkit.common.words import one_line
from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.cases import Case, expectation
from toolkit.lab.explain import Explainer
from toolkit.lab.messages import turns_of
from toolkit.lab.results import Result
from toolkit.lab.run import Run
from toolkit.tools.tool import to_json
from toolkit.ui import session
from toolkit.ui.lab.frame import Bench, open_tab
from toolkit.ui.markup import code, plain
from toolkit.ui.trace import trace

_MOST_LISTED = 200
_MESSAGES_SHOWN = 6


def failure_panel(bench: Bench, run: Run, results: Sequence[Result], key: str) -> Result | None:
    """Returns the one that is open."""
    failures = list({r.case.key: r for r in results if r.mistake}.values())[:_MOST_LISTED]
    if not failures:
        return None
    labels = [
        f"{n}. {one_line(r.case.prompt)} · {t(f'lab.outcomes.{r.outcome}')}"
        for n, r in enumerate(failures, 1)
    ]
    with st.container(border=True, key=f"lab-failure-{key}"):
        own_key = f"failure:{key}:{run.finished}:{failures[0].case.key}:{len(failures)}"
        result = failures[labels.index(st.selectbox(t("labpage.failure.pick"), labels, key=own_key))]
        assert result.mistake
        st.error(plain(sentences.mistake(result)), icon=":material/wrong_location:")
        expected, happened = st.columns((2, 3), gap="medium")
        with expected:
            _expected(result)
            st.button(
                t("labpage.failure.explain", step=result.mistake.round + 1),
                key=f"explain-step:{key}",
                icon=":material/troubleshoot:",
                disabled=bench.is_busy,
                on_click=session.action(_explain),
                args=(bench, result, result.mistake.round + 1),
            )
        with happened:
            st.markdown(f"**{t('labpage.failure.happened')}**")
            turn = run.turn(result)
            trace(
                turn,
                [*turns_of(result.case.history), turn],
                marked=(result.mistake.round, result.mistake.position),
            )
            if result.case.is_choice:
                st.caption(t("labpage.failure.choice_alone"))
    return result


def _expected(result: Result) -> None:
    case = result.case
    st.markdown(f"**{t('lab.columns.expected')}**")
    _conversation(case)
    met = len(result.choices) - (result.outcome != "wrong_answer")
    objects, lines = iter(case.wanted_arguments), []
    for number, stage in enumerate(case.stages):
        wanted = [code(to_json(each)) for _ in range(max(map(len, stage))) if (each := next(objects, None))]
        lines.append(f"{_mark(number, met)} {code(sentences.label(expectation(stage)))} {' '.join(wanted)}")
    if case.forbidden:
        mark = _mark(0, 0 if result.outcome == "forbidden" else -1)
        lines.append(f"{mark} {plain(t('lab.run.never', names=', '.join(case.forbidden)))}")
    if case.answer:
        mark = _mark(0, 0 if result.outcome == "wrong_answer" else -1)
        lines.append(f"{mark} {plain(sentences.answer(case.answer))}")
    st.markdown("  \n".join(lines))


def _conversation(case: Case) -> None:
    said = [message for message in case.history if message["role"] != "tool" and message.get("content")]
    for message in said[-_MESSAGES_SHOWN:]:
        icon = "person" if message["role"] == "user" else "smart_toy"
        st.caption(f":material/{icon}: {plain(one_line(str(message['content']), 200))}")
    st.markdown(f":material/person: {plain(one_line(case.prompt, 600))}")


def _mark(number: int, met: int) -> str:
    if number == met:
        return ":red[:material/cancel:]"
    return ":green[:material/check_circle:]" if number < met else ":gray[:material/radio_button_unchecked:]"


def _explain(bench: Bench, result: Result, step: int) -> None:
    lab, setup = bench.lab, bench.workspace.setup()
    tool = next((name for name in result.choice.aim if name in setup.tools), None)
    lab.change(prompt=result.case.prompt, explained_tool=tool)
    lab.explain(Explainer.at_step(setup, lab.runner(), lab.state.samples, result.case, result.events, step))
    open_tab("explain")
