"""Signing in to an MCP server with OAuth. The SDK runs the flow, and the tokens stay in memory."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toolkit.common.hosts import open_in_browser
from toolkit.tools.formats.message import Message
from toolkit.tools.sources.mcp_config import OAuthClient, Server

if TYPE_CHECKING:
    from mcp.client.oauth import Challenge, OAuthSteps, OAuthStore, UserAuth

_SIGN_IN_SECONDS = 300


class SignIn:
    """It outlives a server's sessions, so that connecting again needs no new sign-in."""

    def __init__(self, server: Server, is_awaited: Callable[[], bool]) -> None:
        # The address to open in a browser, while the server waits for that.
        self.url = ""
        self._server = server
        self._is_awaited = is_awaited
        self._announced = ""
        self._store: OAuthStore | None = None

    def auth(self, allow_time: Callable[[float], None]) -> "UserAuth":
        """Does nothing until the server answers 401."""
        from mcp.client.oauth import InMemoryOAuthStore, OAuthApp, ServerSettings, authorize_in_browser

        async def offer(url: str) -> None:
            self.url = url
            if self._is_awaited():  # A call is held up, and nobody may be looking at the Tools page.
                self.announce()

        async def authorize(auth: "UserAuth", challenge: "Challenge | None") -> None:
            allow_time(_SIGN_IN_SECONDS)
            try:
                await authorize_in_browser(auth, challenge, open_url=offer, timeout=_SIGN_IN_SECONDS)
            finally:
                self.url = ""

        self._store = self._store or InMemoryOAuthStore()
        url, client = self._server.url, self._server.oauth
        settings = ServerSettings(
            scopes=client.scopes or None,
            redirect_uri=client.redirect_uri or None,
            allow_fixed_redirect_uri=bool(client.redirect_uri),
        )
        app = OAuthApp(
            "Toolglass",
            store=self._store,
            authorization_handler=authorize,
            server_settings={url: settings},
            steps=_steps_as(client) if client.id else None,
        )
        return app.auth(url, user_id="local")

    def announce(self) -> None:
        """Print the address and open it, once."""
        if (url := self.url) not in ("", self._announced):
            self._announced = url
            print(Message("sign_in", server=self._server.label, url=url), file=sys.stderr, flush=True)
            open_in_browser(url)


def _steps_as(client: OAuthClient) -> "OAuthSteps":
    """The SDK's own setting for a client wants its issuer, which configs leave to discovery."""
    from mcp.client.oauth import Discovery, OAuthSteps, RegisteredClient

    class Steps(OAuthSteps):
        async def get_client(self, _context: Any, discovery: Discovery, _scopes: Any, /) -> RegisteredClient:
            issuer = discovery.authorization_server.issuer
            return RegisteredClient(issuer=issuer, client_id=client.id, client_secret=client.secret or None)

    return Steps()
