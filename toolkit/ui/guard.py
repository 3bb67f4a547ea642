"""Keeps other sites out of the app, and the app's content from reaching other sites."""

from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolkit.ui.join import COOKIE, front_door
from toolkit.workspace.classroom.door import Door
from toolkit.workspace.host import class_door

_LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}
# Markdown loads remote images unasked, which would let a tool's result send a chat elsewhere.
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; object-src 'none'; frame-ancestors 'self'"
)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        answer = None if scope["type"] == "lifespan" else await _intercept(scope, receive)
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await (answer or self.app)(scope, receive, send_with_policy)


async def _intercept(scope: Scope, receive: Receive) -> Response | None:
    """The answer to a request that must not reach the app."""
    visit, door, forbidden = HTTPConnection(scope), class_door(), PlainTextResponse("Forbidden", 403)
    if not _is_own(visit, door):
        return forbidden
    if door and (visit.url.path == "/join" or not door.workspace_of(visit.cookies.get(COOKIE, ""))):
        return await front_door(door, Request(scope, receive)) if scope["type"] == "http" else forbidden
    return None


def _is_own(visit: HTTPConnection, door: Door | None) -> bool:
    """Host stops DNS rebinding; Origin stops a page on another site, or on another local port."""
    host, origin = visit.headers.get("host", ""), visit.headers.get("origin")
    try:
        name = urlsplit(f"//{host}").hostname or ""
        is_same_origin = origin is None or urlsplit(origin).netloc == host
    except ValueError:
        return False
    return is_same_origin and (name in _LOOPBACK_NAMES or bool(door and door.answers_to(name)))
