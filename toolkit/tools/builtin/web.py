"""One bounded GET, for the weather and the news."""

import time
from collections.abc import Mapping
from urllib.parse import urlsplit

from toolkit.i18n import t
from toolkit.tools.tool import ToolError

CONNECT_SECONDS = 3.0
TOTAL_SECONDS = 8.0
MAX_BYTES = 5 * 2**20


def host_of(url: str) -> str:
    """What a message may show of an address: the rest can hold a key."""
    return urlsplit(url).hostname or "?"


def fetch(url: str, query: Mapping[str, str | float] | None = None) -> bytes:
    import httpx2

    deadline = time.monotonic() + TOTAL_SECONDS
    timeout = httpx2.Timeout(TOTAL_SECONDS, connect=CONNECT_SECONDS)
    host, body = host_of(url), bytearray()
    try:
        address = httpx2.URL(url).copy_merge_params(query) if query else url
        with httpx2.stream(
            "GET", address, timeout=timeout, follow_redirects=True, headers={"User-Agent": "Toolglass"}
        ) as response:
            if not response.is_success:
                raise ToolError(t("builtin.web.refused", host=host, status=response.status_code))
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise unreadable(url)
                if time.monotonic() > deadline:
                    raise ToolError(t("builtin.web.slow", host=host))
    except httpx2.ReadTimeout as error:
        raise ToolError(t("builtin.web.slow", host=host)) from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ToolError(t("builtin.web.offline", host=host)) from error
    return bytes(body)


def unreadable(url: str) -> ToolError:
    return ToolError(t("builtin.web.unreadable", host=host_of(url)))
