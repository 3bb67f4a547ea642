"""The user's say on a call that waits: approve, edit, always allow, deny, or type its result."""

import json
from contextlib import suppress

import streamlit as st

from toolkit.agent.events import Decision
from toolkit.agent.turn import Step
from toolkit.i18n import InputError, t
from toolkit.tools.schema import argument_problems
from toolkit.tools.tool import JsonObject
from toolkit.ui import session
from toolkit.ui.markup import code
from toolkit.ui.step import pretty
from toolkit.workspace.chat import Chat
from toolkit.workspace.workspace import Workspace


def approvals(workspace: Workspace, chat: Chat) -> None:
    waiting = chat.waiting_ids
    for step in chat.turns[-1].open_steps:
        if step.waiting and step.call.id in waiting:
            with st.container(border=True, key=f"approval-{step.call.id}"):
                (_approval if step.waiting.need == "approval" else _typed_result)(workspace, chat, step)


def parse_arguments(text: str) -> JsonObject:
    try:
        arguments = json.loads(text)
    except ValueError as error:
        raise InputError(t("chat.bad_json", error=error)) from error
    if not isinstance(arguments, dict):
        raise InputError(t("chat.not_an_object"))
    return arguments


def _approval(workspace: Workspace, chat: Chat, step: Step) -> None:
    call, key = step.call, f"arguments:{step.call.id}"

    def approve(always: bool) -> None:
        arguments, tool = parse_arguments(st.session_state[key]), workspace.toolbox.enabled().get(call.name)
        if tool and (problems := argument_problems(tool.parameters, arguments)):
            raise InputError(t("tools.bad_arguments", problems="; ".join(problems)))
        decision = Decision(call.id, True, None if arguments == call.arguments else arguments)
        if always:
            workspace.always_allow(chat, call.name, decision)
        else:
            chat.decide(decision)

    st.markdown(t("chat.needs_approval", name=code(call.name)))
    st.text_area(
        t("chat.edit_arguments"), pretty(call.arguments), height="content", key=key, persist_state="session"
    )
    with st.container(horizontal=True):
        on_click = session.action(approve)
        st.button(t("chat.approve"), f"{key}:yes", type="primary", on_click=on_click, args=(False,))
        if chat not in workspace.lessons.chats.values():  # A lesson's tools are not the workspace's.
            st.button(t("chat.always_allow"), f"{key}:always", on_click=on_click, args=(True,))
        _deny_button(chat, step)


def _typed_result(workspace: Workspace, chat: Chat, step: Step) -> None:
    call, key = step.call, f"result:{step.call.id}"

    def send() -> None:
        result = st.session_state[key]
        with suppress(ValueError):  # Text that is not JSON is a result too.
            result = json.loads(result)
        chat.decide(Decision(call.id, True, result=result))

    st.markdown(t("chat.needs_result", name=code(call.name)))
    st.code(pretty(call.arguments), language="json", wrap_lines=True)
    st.text_area(t("chat.type_result"), key=key, persist_state="session")
    with st.container(horizontal=True):
        st.button(t("chat.send_result"), f"{key}:send", type="primary", on_click=session.action(send))
        _deny_button(chat, step)


def _deny_button(chat: Chat, step: Step) -> None:
    denial = Decision(step.call.id, approved=False)
    st.button(t("chat.deny"), f"deny:{step.call.id}", on_click=session.action(chat.decide), args=(denial,))
