"""Keeps other sites out of the app, and the app's content from reaching other sites."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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

        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("Forbidden", 403)(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    """Host stops DNS rebinding; Origin stops a page on another site, or on another local port."""
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        is_same_origin = origin is None or urlsplit(origin).netloc == host
        return is_same_origin and urlsplit(f"//{host}").hostname in _LOOPBACK_NAMES
    except ValueError:
        return False
