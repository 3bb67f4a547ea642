"""The user's say on a call that waits: approve, edit, always allow, deny, or type its result."""

import json
from contextlib import suppress
from typing import Any

import streamlit as st

from toolkit.agent.events import Decision
from toolkit.agent.origins import turn_origins
from toolkit.agent.turn import Step
from toolkit.i18n import t
from toolkit.tools.tool import Tool
from toolkit.ui import session
from toolkit.ui.argument_form import ArgumentForm
from toolkit.ui.markup import code
from toolkit.workspace.chat import Chat
from toolkit.workspace.workspace import Workspace


def approvals(workspace: Workspace, chat: Chat) -> None:
    waiting = chat.waiting_ids
    for step in chat.turns[-1].open_steps:
        if step.waiting and step.call.id in waiting:
            with st.container(border=True, key=f"approval-{step.call.id}", gap="xsmall"):
                if step.waiting.need == "approval":
                    _approval(workspace, chat, step)
                else:
                    _typed_result(chat, step)


def typed_result(text: str) -> Any:
    """A JSON object or array is data. Anything else, such as 1.10, stays as it was typed."""
    with suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(text, parse_constant=str), dict | list):
            return data
    return text


def _draft_key(chat: Chat, step: Step) -> str:
    """The workspace forgets the drafts under a turn's id when that turn ends or is deleted."""
    return f"{chat.turns[-1].id}:{step.call.id}"


def _approval(workspace: Workspace, chat: Chat, step: Step) -> None:
    call, turn, key = step.call, chat.turns[-1], _draft_key(chat, step)
    tool = Tool(**(turn.rounds[-1].definition(call.name) or {"name": call.name, "description": ""}))
    origins = turn_origins(turn, [*chat.context, *chat.turns]).arguments[call.id]
    form = ArgumentForm(key, tool, call.arguments, origins)

    def approve(always: bool) -> None:
        if call.id not in chat.waiting_ids:
            return  # A second click.
        arguments = form.arguments()
        decision = Decision(call.id, True, None if arguments == call.arguments else arguments)
        if always:
            workspace.always_allow(chat, call.name, decision)
        else:
            chat.decide(decision)

    st.markdown(t("chat.needs_approval", name=code(call.name)))
    is_sound = form.draw()
    with st.container(horizontal=True, vertical_alignment="center"):
        options: dict[str, Any] = {"on_click": session.action(approve), "disabled": not is_sound}
        st.button(t("chat.approve"), f"{key}:yes", type="primary", args=(False,), **options)
        if chat not in workspace.lessons.chats.values():  # A lesson's tools are not the workspace's.
            st.button(t("chat.always_allow"), f"{key}:always", args=(True,), **options)
        _deny_button(chat, step)
        form.switch_button()


def _typed_result(chat: Chat, step: Step) -> None:
    call, key = step.call, _draft_key(chat, step)

    def send() -> None:
        chat.decide(Decision(call.id, True, result=typed_result(st.session_state[key])))

    st.markdown(t("chat.needs_result", name=code(call.name)))
    with st.container(key=f"typed-{key}"):
        st.text_area(t("chat.type_result"), **session.drafted(key, ""))
    with st.container(horizontal=True):
        st.button(t("chat.send_result"), f"{key}:send", type="primary", on_click=session.action(send))
        _deny_button(chat, step)


def _deny_button(chat: Chat, step: Step) -> None:
    deny = session.action(lambda: chat.decide(Decision(step.call.id, approved=False)))
    st.button(t("chat.deny"), f"deny:{step.call.id}", on_click=deny)
