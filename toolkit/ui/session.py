"""What ties a browser tab to its workspace, its language and its open chat."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from toolkit.agent.trace_view import STYLE
from toolkit.i18n import InputError, current_language, language_of
from toolkit.models.base import ModelError
from toolkit.ui.join import COOKIE
from toolkit.ui.markup import plain
from toolkit.workspace.chat import Chat
from toolkit.workspace.host import current_host, set_host
from toolkit.workspace.workspace import Workspace

Parameters = ParamSpec("Parameters")
Value = TypeVar("Value")

_ASSETS = Path(__file__).parent / "assets"
_TYPING = (_ASSETS / "typing.js").read_text(encoding="utf-8")
_USER_ERRORS = (InputError, ModelError, OSError)


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    yield
    set_host(None)


def begin() -> bool:
    """Start a page run. False when the app cannot work, after saying why."""
    st.set_page_config("Toolglass", str(_ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=360)
    try:
        speak()
    except _USER_ERRORS as error:
        st.error(plain(str(error)))
        return False
    workspace().toolbox.timezone = st.context.timezone
    st.logo(str(_ASSETS / "logo.svg"), size="large")
    st.html(_ASSETS / "style.css")
    st.html(STYLE)
    st.html(f'<script class="toolglass-script">{_TYPING}</script>', unsafe_allow_javascript=True)
    return True


def run(page: StreamlitPage) -> None:
    try:
        page.run()
    except _USER_ERRORS as error:
        st.error(plain(str(error)))
    show_problem()


def workspace() -> Workspace:
    return current_host().workspace(st.context.cookies.get(COOKIE, ""))


def signed(title: str) -> str:
    """The title of something to hand in. In a class, it carries the student's name."""
    room = current_host().classroom
    student = room.store.student(workspace().id) if room else None
    return f"{student.label} · {title}" if student else title


def speak() -> None:
    """Set this thread's language. Callbacks and fragments run without `begin`, so they need it too."""
    current_language.set(workspace().settings.current.language or language_of(st.context.locale))


def open_chat() -> Chat:
    """The tab's chat. Its id is in the address, for a reload and for Back. Other pages drop it from there."""
    return switch_chat(st.query_params.get("chat") or st.session_state.get("chat"))


def switch_chat(chat_id: str | None) -> Chat:
    chat = workspace().chat(chat_id)
    st.session_state["chat"] = chat.id
    if st.query_params.get("chat") != chat.id:
        st.query_params["chat"] = chat.id
    return chat


def action(work: Callable[Parameters, object]) -> Callable[Parameters, None]:
    """A widget callback that speaks the user's language, and shows a refusal in place of a traceback."""

    @wraps(work)
    def callback(*args: Parameters.args, **kwargs: Parameters.kwargs) -> None:
        try:
            speak()
            work(*args, **kwargs)
        except _USER_ERRORS as error:
            st.session_state["problem"] = str(error)

    return callback


def show_problem() -> None:
    if problem := st.session_state.pop("problem", None):
        st.toast(plain(problem), icon=":material/error:", duration="long")


def bound(
    key: str, stored: Value, save: Callable[[Value], object], choices: Sequence[Value] | None = None
) -> dict[str, Any]:
    """Widget options that show a stored value and save each change, also when another tab changes it.

    A widget that picks one of several needs its `choices`.
    """
    seen = f"{key}:stored"
    if key not in st.session_state or st.session_state.get(seen) != stored:
        st.session_state[key] = st.session_state[seen] = stored

    def change() -> None:
        save(st.session_state[key])
        # Or it would be sent back to the box, over whatever has been typed since.
        st.session_state[seen] = st.session_state[key]

    return {"key": key, "on_change": action(change), **_starting_at(stored, choices)}


def _starting_at(stored: object, choices: Sequence[object] | None) -> dict[str, Any]:
    """Session state is sent once. A widget whose code loads later would start blank, and save that."""
    if choices is not None:
        return {"options": choices, "index": choices.index(stored) if stored in choices else None}
    return {"default" if isinstance(stored, list) else "value": stored}


def drafted(key: str, initial: str, choices: Sequence[str] | None = None) -> dict[str, Any]:
    """Widget options for text that is not sent yet, and that a reload, a restart or another tab finds."""
    drafts = workspace().drafts
    return bound(key, drafts.get(key, initial), partial(drafts.save, key), choices)
