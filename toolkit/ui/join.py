"""The classroom's front door: the only page that a visitor without the code can see."""

from html import escape

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response

from toolkit.i18n import language_of, speaking, t
from toolkit.workspace.classroom.door import Door, TurnedAway

COOKIE = "toolglass"
_COOKIE_SECONDS = 180 * 24 * 3600
_PAGE = """<!doctype html><html lang="{language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Toolglass</title>
<style>
:root {{ color-scheme: light dark; font: 1.2rem system-ui }}
form {{ max-width: 20rem; margin: 18vh auto; display: grid; gap: .8rem }}
h1 {{ color: #0d9488; margin: 0 }}
input, button {{ font: inherit; padding: .5rem; border-radius: .5rem; border: 1px solid #888 }}
button {{ background: #0f766e; color: #fff; border: 0 }}
</style>
<form action="/join"><h1>Toolglass</h1><label for="code">{message}</label>
<input id="code" name="code" autofocus autocomplete="off" autocapitalize="characters" required>
<button>{button}</button></form></html>"""


def front_door(door: Door, visit: HTTPConnection) -> Response:
    """Lets in a visitor who brings the code or the teacher's key, and asks anyone else for the code."""
    code, teacher_key = visit.query_params.get("code", ""), visit.query_params.get("teacher", "")
    if visit.url.path != "/join" or not (code or teacher_key):
        return _code_form(visit, "ask", 403)
    try:
        token = door.admit(
            visit.client.host if visit.client else "", visit.cookies.get(COOKIE, ""), code, teacher_key
        )
    except TurnedAway as refusal:
        return _code_form(visit, refusal.reason, 429 if refusal.reason == "too_many_guesses" else 403)
    response = RedirectResponse("/classroom" if teacher_key else "/", 303)
    is_secure = "https" in (visit.url.scheme, visit.headers.get("x-forwarded-proto"))
    response.set_cookie(COOKIE, token, _COOKIE_SECONDS, httponly=True, samesite="lax", secure=is_secure)
    return response


def _code_form(visit: HTTPConnection, reason: str, status: int) -> Response:
    language = language_of(visit.headers.get("accept-language"))
    with speaking(language):
        message, button = escape(t(f"classroom.door.{reason}")), escape(t("classroom.door.join"))
    return HTMLResponse(_PAGE.format(language=language, message=message, button=button), status)
