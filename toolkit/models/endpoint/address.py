"""An endpoint's address."""

import ipaddress
import re
from urllib.parse import parse_qsl, urlsplit

from toolkit.common.hosts import is_loopback_host
from toolkit.i18n import InputError, t

_OPERATION = re.compile(r"(/chat/completions|/responses)?/*$")
_SECRET_PARAMETER = re.compile("key|token|secret|password|sig|auth|code", re.IGNORECASE)
_DEFAULT_PORTS = {"http": 80, "https": 443}


def checked_address(typed: str) -> str:
    """The base URL in its usual form. Errors never repeat it, since it may hold a key."""
    try:
        parts = urlsplit(typed.strip())
        is_valid = parts.scheme in _DEFAULT_PORTS and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[\s<>\\]", typed.strip()):
        raise InputError(t("endpoint.bad_address"))
    if "@" in parts.netloc or any(_SECRET_PARAMETER.search(name) for name, _ in parse_qsl(parts.query)):
        raise InputError(t("endpoint.key_in_address"))
    host = parts.netloc.lower().removesuffix(f":{_DEFAULT_PORTS[parts.scheme]}")
    return parts._replace(netloc=host, path=_OPERATION.sub("", parts.path), fragment="").geturl()


def same_address(one: str, other: str) -> bool:
    try:
        return checked_address(one) == checked_address(other)
    except InputError:
        return False


def is_loopback(url: str) -> bool:
    return is_loopback_host(urlsplit(url).hostname or "")


def is_private(url: str) -> bool:
    """Whether the host is this machine or on its own network."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".lan"))
