"""How to reach an MCP server: from a URL, or from an `mcpServers` config."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from toolkit.common.masking import remember
from toolkit.i18n import InputError
from toolkit.tools.formats.document import read_documents
from toolkit.tools.formats.message import SourceError
from toolkit.tools.formats.read import server_table
from toolkit.tools.sources.mcp_variables import Variables
from toolkit.tools.tool import JsonObject, fingerprint

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# Clients differ on whether `timeout` counts seconds or milliseconds.
_MILLISECONDS_FROM = 1000
_SHAPES: dict[str, Any] = {
    "command": str,
    "args": list,
    "env": dict,
    "cwd": str,
    "headers": dict,
    "envFile": str,
}
# A client id is registered with the address at which its editor receives a sign-in.
_CLAUDE_REDIRECT = "http://localhost:{port}/callback"
_CURSOR_REDIRECT = "http://localhost:8787/callback"
_VS_CODE_REDIRECT = "http://127.0.0.1:33418/"


@dataclass(frozen=True, repr=False)
class OAuthClient:
    """What a config says about signing in. Without an id, Toolglass registers itself."""

    id: str = ""
    secret: str = ""
    scopes: tuple[str, ...] = ()
    redirect_uri: str = ""


@dataclass(frozen=True, repr=False)
class Server:
    label: str
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    uses_sse: bool = False
    command: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    timeout: float = 60.0
    oauth: OAuthClient = OAuthClient()

    @property
    def identity(self) -> str:
        folder = str(Path(self.cwd or ".").resolve()) if self.command else None
        return fingerprint([self.url, dict(self.headers), self.command, dict(self.env), folder])

    def __post_init__(self) -> None:
        flags = {flag: value for flag, value in pairwise(self.command) if flag.startswith("-")}
        words = {str(position): word for position, word in enumerate(self.command)}
        secret = {"client_secret": self.oauth.secret}
        for settings in (self.env, self.headers, flags, words, {"mcp_url": self.url}, secret):
            remember(settings)


def url_server(url: str, headers: Mapping[str, str], label: str = "", **options: Any) -> Server:
    url = url.strip()
    try:
        address = urlsplit(url)
        host, _ = address.hostname, address.port
    except ValueError:
        raise SourceError("bad_url") from None
    if address.scheme not in ("http", "https") or not host or not url.isprintable():
        raise SourceError("bad_url")
    headers = {name.strip(): value.strip() for name, value in headers.items()}
    for number, (name, value) in enumerate(headers.items(), 1):
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            raise SourceError("bad_header", number=number)
    # Only the host is shown: some services put the key in the path or the query.
    return Server(label or address.netloc.rpartition("@")[2], url, headers, **options)


def config_servers(path: Path, data: bytes) -> list[Server] | None:
    """The servers of a config as Claude Desktop, Cursor or VS Code saves it; None for any other file."""
    for document in read_documents(data, path.name):
        # VS Code's settings file holds the same config under "mcp".
        config = document.get("mcp", document) if isinstance(document, dict) else None
        if isinstance(config, dict) and (table := server_table(config)) is not None:
            redirect = _CLAUDE_REDIRECT.format(port=0) if "mcpServers" in config else _VS_CODE_REDIRECT
            return _servers(table, path.name, Variables(path, config.get("inputs")), redirect)
    return None


def _servers(table: JsonObject, name: str, variables: Variables, redirect: str) -> list[Server]:
    servers = []
    for label, entry in table.items():
        if isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False):
            continue
        try:
            servers.append(_configured(label, entry, variables, redirect))
        except InputError as error:
            raise SourceError("in_server", name=name, server=label, error=error) from None
    if not servers:
        raise SourceError("no_servers", name=name)
    return servers


def _configured(label: str, entry: Any, variables: Variables, redirect: str) -> Server:
    if not isinstance(entry, dict):
        raise SourceError("no_address")
    for key, shape in _SHAPES.items():
        if not isinstance(entry.get(key), shape | None):
            raise SourceError("bad_keyword", place=label, keyword=key)
    timeout = entry.get("timeout", Server.timeout)
    if not isinstance(timeout, int | float) or timeout <= 0:
        raise SourceError("bad_keyword", place=label, keyword="timeout")
    timeout = timeout / 1000 if timeout >= _MILLISECONDS_FROM else timeout
    env = variables.env_file(entry["envFile"]) if entry.get("envFile") else {}
    env |= variables.table(entry.get("env"), env)
    if entry.get("command"):
        program, *args = (
            variables.expand(word, env) for word in [entry["command"], *(entry.get("args") or [])]
        )
        folder = variables.path(entry["cwd"]) if entry.get("cwd") else variables.project
        command = (os.path.expanduser(program), *args)  # noqa: PTH111 (a `Path` would drop "./")
        return Server(label, command=command, env=env, cwd=str(folder) if folder else None, timeout=timeout)
    if url := entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl"):
        headers = variables.table(entry.get("headers"), env)
        oauth = _oauth_client(entry, partial(variables.expand, env=env), redirect)
        options = {"uses_sse": entry.get("type") == "sse", "timeout": timeout, "oauth": oauth}
        return url_server(variables.expand(url, env), headers, label, **options)
    raise SourceError("no_address")


def _oauth_client(entry: JsonObject, expand: Callable[[object], str], redirect: str) -> OAuthClient:
    """Claude and VS Code write `oauth.clientId`, and Cursor writes `auth.CLIENT_ID`."""
    written = entry.get("oauth") or entry.get("auth")
    if not isinstance(written, dict):
        return OAuthClient()
    given = {
        key.replace("_", "").lower(): " ".join(map(expand, value if isinstance(value, list) else [value]))
        for key, value in written.items()
        if value is not None
    }
    client_id, uri = given.get("clientid", ""), given.get("redirecturi", "")
    if port := given.get("callbackport"):
        uri = uri or _CLAUDE_REDIRECT.format(port=port)
    elif client_id:
        uri = uri or (_CURSOR_REDIRECT if "CLIENT_ID" in written else redirect)
    return OAuthClient(client_id, given.get("clientsecret", ""), tuple(given.get("scopes", "").split()), uri)
