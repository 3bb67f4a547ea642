"""MCP servers on loopback: plain, on the older SSE transport, or behind an authorization server."""

import secrets
import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.shared.auth import OAuthToken


@contextmanager
def serving(app_at):
    """Runs the app that `app_at` makes for its own address, and yields that address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(
            uvicorn.Config(app_at(url), log_level="critical", timeout_graceful_shutdown=1)
        )
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            time.sleep(0.01)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(10)


class Authority:
    """An authorization server whose user decides at once."""

    def __init__(self, registers=True):
        self.consents, self.registers = True, registers
        self.clients, self.codes, self.tokens = {}, {}, {}

    def app(self, url):
        registration = ClientRegistrationOptions(enabled=self.registers)
        auth = AuthSettings(
            issuer_url=url,
            resource_server_url=f"{url}/mcp",
            client_registration_options=registration,
            validate_token_resource=True,
        )
        server = MCPServer("private", auth=auth, auth_server_provider=self)

        @server.tool()
        def whoami() -> str:
            """Say who is signed in."""
            return f"You hold {get_access_token().token}"

        return server.streamable_http_app()

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code, self.asked = secrets.token_hex(16), params
        fields = params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 60, client_id=client.client_id, **fields
        )
        answer = {"code": code} if self.consents else {"error": "access_denied"}
        return construct_redirect_uri(str(params.redirect_uri), state=params.state, **answer)

    async def load_authorization_code(self, _client, code):
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client, code):
        token = secrets.token_hex(16)
        self.tokens[token] = AccessToken(
            token=token, client_id=client.client_id, scopes=[], resource=code.resource
        )
        return OAuthToken(access_token=token, expires_in=3600)

    async def load_access_token(self, token):
        return self.tokens.get(token)
