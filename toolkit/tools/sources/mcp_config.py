"""How to reach an MCP server: from a URL, or from an `mcpServers` config."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from toolkit.tools.formats.message import SourceError
from toolkit.tools.tool import JsonObject, fingerprint

_VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]+(?::(?!-)[^}]*)?)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile("key|token|secret|pass|auth|credential|cookie", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# Masking anything shorter would garble ordinary words.
_MIN_SECRET_CHARS = 6
# Clients differ on whether `timeout` counts seconds or milliseconds.
_MILLISECONDS_FROM = 1000
_SHAPES: dict[str, Any] = {"command": str, "args": list, "env": dict, "cwd": str, "headers": dict}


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

    @property
    def identity(self) -> str:
        folder = str(Path(self.cwd or ".").resolve()) if self.command else None
        return fingerprint([self.url, dict(self.headers), self.command, dict(self.env), folder])

    def masked(self, text: str) -> str:
        """The text without the keys that this server was given."""
        address = urlsplit(self.url)
        named = [*self.env.items(), *self.headers.items(), *parse_qsl(address.query)]
        secrets = [value for name, value in named if _SECRET_NAME.search(name)]
        # The token of "Bearer TOKEN" may be quoted alone.
        secrets += [value.rpartition(" ")[2] for value in secrets] + [address.password or ""]
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= _MIN_SECRET_CHARS:
                text = text.replace(secret, "***")
        return text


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


def configured_servers(table: JsonObject, name: str) -> list[Server]:
    servers = []
    for label, entry in table.items():
        if isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False):
            continue
        try:
            servers.append(_configured(label, entry))
        except SourceError as error:
            raise SourceError("in_server", name=name, server=label, error=error) from None
    if not servers:
        raise SourceError("no_servers", name=name)
    return servers


def _configured(label: str, entry: Any) -> Server:
    if not isinstance(entry, dict):
        raise SourceError("no_address")
    for key, shape in _SHAPES.items():
        if not isinstance(entry.get(key), shape | None):
            raise SourceError("bad_keyword", place=label, keyword=key)
    timeout = entry.get("timeout", Server.timeout)
    if not isinstance(timeout, int | float) or timeout <= 0:
        raise SourceError("bad_keyword", place=label, keyword="timeout")
    timeout = timeout / 1000 if timeout >= _MILLISECONDS_FROM else timeout
    if entry.get("command"):
        command = tuple(map(_expanded, [entry["command"], *(entry.get("args") or [])]))
        cwd = _expanded(entry["cwd"]) if entry.get("cwd") else None
        return Server(label, command=command, env=_table(entry.get("env")), cwd=cwd, timeout=timeout)
    if url := entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl"):
        headers = _table(entry.get("headers"))
        return url_server(
            _expanded(url), headers, label, uses_sse=entry.get("type") == "sse", timeout=timeout
        )
    raise SourceError("no_address")


def _table(written: JsonObject | None) -> dict[str, str]:
    return {name: _expanded(value) for name, value in (written or {}).items() if value is not None}


def _expanded(written: object) -> str:
    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        text = os.environ.get(name, sys.executable if name == "TOOLGLASS_PYTHON" else default)
        if text is None:
            raise SourceError("unset_variable", variable=name)
        return str(text)

    return _VARIABLE.sub(value, str(written).lower() if isinstance(written, bool) else str(written))
