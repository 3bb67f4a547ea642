"""From a past turn to the lab: what would route differently now, replays, and keeping a case."""

from collections.abc import Sequence

import streamlit as st

from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.cases import NO_TOOL
from toolkit.lab.replay import Variant, first_route
from toolkit.ui import session
from toolkit.ui.diff import definitions_diff, text_diff
from toolkit.ui.live import live_trace
from toolkit.ui.markup import code, plain
from toolkit.ui.model_picker import model_label
from toolkit.ui.trace import trace
from toolkit.workspace.chat import Chat
from toolkit.workspace.workspace import Workspace

_POLL_SECONDS = 0.5


def reroute_check(workspace: Workspace, chat: Chat, shown: Sequence[Turn], setup: Setup) -> None:
    """After an edit, checks the turns on screen: by itself where that is free, else on a click."""
    check = workspace.reroutes
    unchecked = check.unchecked(shown, setup)
    if workspace.is_working:
        return
    is_free = not setup.model.paid and workspace.models.is_on_hand
    if unchecked and is_free and not check.is_working and not check.was_stopped:
        check.start(unchecked, chat.turns, setup)

    @st.fragment(run_every=_POLL_SECONDS)
    def wait() -> None:
        if len(check.unchecked(shown, setup)) != len(unchecked) or not check.is_working:
            st.rerun()

    with st.container(horizontal=True, vertical_alignment="center"):
        if unchecked and check.is_working:
            st.caption(t("replay.checking", count=len(unchecked)), width="content")
            st.button(t("chat.stop"), key="stop-check", type="tertiary", size="small", on_click=check.stop)
            wait()
        elif unchecked:
            start, args = session.action(check.start), (unchecked, chat.turns, setup)
            label = t("replay.check", count=len(unchecked))
            st.button(label, icon=":material/alt_route:", on_click=start, args=args)
        elif checked := [turn for turn in shown if isinstance(check.outcome(turn), list)]:
            changed = sum(_differs(check.outcome(turn), turn) for turn in checked)
            st.caption(t("replay.checked", changed=changed, count=len(checked)))


def reroute_note(workspace: Workspace, turn: Turn) -> None:
    outcome = workspace.reroutes.outcome(turn)
    if isinstance(outcome, Exception):
        st.caption(t("replay.check_failed", error=plain(str(outcome))))
    elif outcome is not None and _differs(outcome, turn):
        message = t("replay.rerouted", then=_route_text(first_route(turn)), now=_route_text(outcome))
        st.info(message, icon=":material/alt_route:")


def replay_menu(workspace: Workspace, chat: Chat, turn: Turn) -> None:
    others = [choice for choice in workspace.models.on_offer if choice != workspace.models.choice]
    variants = {
        t("replay.today"): Variant(),
        t("replay.no_tools"): Variant(with_tools=False),
        **{t("replay.other_model", model=plain(model_label(choice))): Variant(choice) for choice in others},
    }
    key = f"replay:{turn.id}"
    st.menu_button(
        t("replay.replay"),
        list(variants),
        key=key,
        type="tertiary",
        size="small",
        icon=":material/replay:",
        on_click=session.action(lambda: workspace.replay(chat, turn, variants[st.session_state[key]])),
    )


def replay_panel(workspace: Workspace, chat: Chat, turn: Turn) -> None:
    replay = workspace.replay_of(chat, turn)
    if not replay.turns:
        return
    was_working, again = replay.is_working, replay.turns[-1]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{t('replay.title')}**", width="stretch")
            if replay.is_open:
                st.button(t("chat.stop"), key=f"stop:{replay.id}", on_click=session.action(replay.stop))
            discard = session.action(workspace.discard_replay)
            st.button(t("sidebar.close"), key=f"close:{replay.id}", on_click=discard, args=(chat, turn))
        with st.container(gap="xsmall"):
            _what_changed(turn, again)
        before, after = st.columns(2, border=True)
        with before:
            st.caption(f"**{t('replay.then')}**")
            trace(Turn(turn.events, f"{turn.id}:then"), replay.context)
        with after:
            st.caption(f"**{t('replay.now')}**")
            live_trace(workspace, replay, again, was_working=was_working)


def keep_as_case(workspace: Workspace, chat: Chat, turn: Turn, tool_names: Sequence[str]) -> None:
    """One click keeps the turn as it went. The menu keeps it with the tool that it should have called."""
    key = f"keep:{turn.id}"

    def keep(expected: str | None = None) -> None:
        kept = workspace.lab.keep(chat.turns[: chat.turns.index(turn)], turn, expected)
        st.toast(
            t("replay.kept", route=code(sentences.label(kept.expected))), icon=":material/bookmark_added:"
        )

    if turn.status == "done":
        icon = ":material/bookmark_add:"
        st.button(
            t("replay.keep"), key=key, type="tertiary", size="small", icon=icon, on_click=session.action(keep)
        )
    st.menu_button(
        t("labpage.cases.keep_corrected"),
        [NO_TOOL, *tool_names],
        format_func=lambda name: t("replay.should_go_to", route=code(sentences.label(name))),
        key=f"{key}:corrected",
        type="tertiary",
        size="small",
        on_click=session.action(lambda: keep(st.session_state[f"{key}:corrected"])),
    )


def _what_changed(turn: Turn, again: Turn) -> None:
    if not (turn.offered and again.offered):
        return
    if not definitions_diff(turn.offered.definitions, again.offered.definitions):
        st.caption(t("replay.same_tools"))
    if turn.offered.system_prompt != again.offered.system_prompt:
        st.markdown(t("sidebar.system_prompt"))
        text_diff(turn.offered.system_prompt, again.offered.system_prompt)


def _differs(outcome: object, turn: Turn) -> bool:
    return isinstance(outcome, list) and sorted(outcome) != sorted(first_route(turn) or [])


def _route_text(names: Sequence[str] | None) -> str:
    return " + ".join(map(code, names)) if names else t("step.no_tool")
