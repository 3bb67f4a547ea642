"""The classroom's front door: the only page that a visitor without the code can see."""

import re
from collections.abc import Mapping
from html import escape
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from toolkit.i18n import InputError, language_of, speaking, t
from toolkit.store.classroom import MAX_NAME_CHARS, checked_name
from toolkit.workspace.classroom.door import Door, TurnedAway, is_teacher_token

COOKIE = "toolglass"
_COOKIE_SECONDS = 180 * 24 * 3600
_MAX_FORM_BYTES = 4096
_OWN_PAGE = re.compile(r"/\w*(\?[\w=&%.+-]*)?", re.ASCII)
_PAGE = """<!doctype html><html lang="{language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Toolglass</title>
<style>
:root {{ color-scheme: light dark; font: 1.2rem system-ui }}
body {{ max-width: 20rem; margin: 10vh auto; padding: 0 1rem }}
form, label {{ display: grid; gap: .4rem; margin-bottom: .6rem }}
h1, a {{ color: #0d9488 }}
input, button {{ font: inherit; padding: .5rem; border-radius: .5rem; border: 1px solid #888; min-width: 0 }}
button {{ background: #0f766e; color: #fff; border: 0 }}
</style>
<h1>Toolglass</h1><p role="status">{message}</p>{body}</html>"""
# The button takes one press, or a double click would enrol two students.
_FORM = """<form action="/join" method="post" onsubmit="join.disabled = true">
<input type="hidden" name="next" value="{next}">
<label>{name_label}<input name="name" value="{name}" maxlength="{longest}" autofocus required></label>
<label>{code_label}<input name="code" value="{code}" autocomplete="off" autocapitalize="characters" required>
</label><button id="join">{button}</button></form><script>onpageshow = () => join.disabled = false</script>"""


async def front_door(door: Door, visit: Request) -> Response:
    """Only a form that is sent enrols anyone, since chat apps fetch a link to preview it."""
    with speaking(_language(visit)):
        if visit.url.path != "/join":
            return _turn_away(visit)
        if visit.method == "POST":
            return await _enrol(door, visit)
        held, fields = visit.cookies.get(COOKIE, ""), visit.query_params
        if "teacher" in fields:
            token = door.admit_teacher(fields["teacher"])
            return _let_in(visit, token, "/classroom") if token else _old_teacher_link(visit)
        if door.workspace_of(held):
            return _let_in(visit, held, fields.get("next", ""))
        return _form(visit, t("classroom.door.ask"), fields, 200)


def _turn_away(visit: Request) -> Response:
    held = visit.cookies.get(COOKIE, "")
    if held and visit.url.path.startswith("/_stcore/"):
        # An open tab is reconnecting. Streamlit shows a JSON body, but would blame a 403 on CORS.
        key = "classroom.door.old_link" if is_teacher_token(held) else "classroom.not_in_class"
        return JSONResponse(t(key), 401)
    if is_teacher_token(held):
        return _old_teacher_link(visit)
    wanted = f"{visit.url.path}?{visit.url.query}".rstrip("?")
    return _form(visit, t("classroom.door.ask"), {"next": wanted}, 403)


async def _enrol(door: Door, visit: Request) -> Response:
    if not 0 < int(visit.headers.get("content-length", 0)) <= _MAX_FORM_BYTES:
        return _form(visit, t("classroom.door.ask"), {}, 400)
    fields = dict(parse_qsl((await visit.body()).decode(errors="replace")))
    address, held = visit.client.host if visit.client else "", visit.cookies.get(COOKIE, "")
    try:
        token = door.admit(address, held, fields.get("code", ""), checked_name(fields.get("name", "")))
    except InputError as error:
        return _form(visit, str(error), fields, 400)
    except TurnedAway as refusal:
        status = 429 if refusal.reason == "too_many_guesses" else 403
        return _form(visit, t(f"classroom.door.{refusal.reason}"), fields, status)
    return _let_in(visit, token, fields.get("next", ""))


def _let_in(visit: Request, token: str, page: str) -> Response:
    response = RedirectResponse(page if _OWN_PAGE.fullmatch(page) else "/", 303)
    is_secure = "https" in (visit.url.scheme, visit.headers.get("x-forwarded-proto"))
    response.set_cookie(COOKIE, token, _COOKIE_SECONDS, httponly=True, samesite="lax", secure=is_secure)
    return response


def _old_teacher_link(visit: Request) -> Response:
    link = f'<a href="/join">{escape(t("classroom.door.as_student"))}</a>'
    return _page(visit, t("classroom.door.old_link"), link, 403)


def _form(visit: Request, message: str, fields: Mapping[str, str], status: int) -> Response:
    texts = {
        **{name: fields.get(name, "") for name in ("name", "code", "next")},
        "name_label": t("classroom.your_name"),
        "code_label": t("classroom.door.code"),
        "button": t("classroom.door.join"),
    }
    form = _FORM.format(longest=MAX_NAME_CHARS, **{name: escape(text) for name, text in texts.items()})
    return _page(visit, message, form, status)


def _page(visit: Request, message: str, body: str, status: int) -> Response:
    return HTMLResponse(_PAGE.format(language=_language(visit), message=escape(message), body=body), status)


def _language(visit: Request) -> str:
    return language_of(visit.headers.get("accept-language"))
