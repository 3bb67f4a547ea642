"""The `openai` SDK and its HTTP client, which keep connections, and parse streams and their errors.

Three parts of the SDK are not used. Its typed helpers fail on real providers' chunks. Its retries cannot be
seen or stopped. Its requests take headers from the environment that are meant for OpenAI alone, and
building them costs a fifth of the time that a turn adds.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from functools import cache
from typing import Any

import httpx2
import openai

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.endpoint.address import is_loopback
from toolkit.models.endpoint.refusal import Broken, Refusal

CONNECT_SECONDS = 10
MAX_REPLY_BYTES = 32_000_000
_MAX_PAGE_CHARS = 2000
_tls = cache(httpx2.create_ssl_context)


class Client:
    """Asynchronous, because only a task can be cancelled at any moment, even in a handshake."""

    def __init__(self, base_url: str, headers: Mapping[str, str]) -> None:
        self._headers = httpx2.Headers(
            {"Content-Type": "application/json", "User-Agent": "toolglass", **headers}
        )
        self._address, mark, query = base_url.partition("?")
        self._url = cache(lambda path: httpx2.URL(f"{self._address}{path}{mark}{query}"))
        self._http = httpx2.AsyncClient(
            verify=_tls(),
            follow_redirects=False,
            trust_env=not is_loopback(base_url),
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
        )
        self._sdk = openai.AsyncOpenAI(api_key="unused", base_url=self._address, http_client=self._http)

    async def values(self, path: str, body: bytes | None) -> AsyncIterator[Any]:
        """Each JSON value of the response. Raises `Refusal`, `Broken` or `ModelError`."""
        request = httpx2.Request(
            "POST" if body else "GET", self._url(path), headers=self._headers, content=body
        )
        try:
            async with aclosing(await self._http.send(request, stream=True)) as response:
                response.stream = _Limited(response.stream)
                if response.is_success and await _holds_events(response):
                    async for value in _Stream(cast_to=object, response=response, client=self._sdk):
                        yield value
                else:
                    yield await self._whole_body(response)
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIError) and error.__cause__ else error
            was_connected = not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
            raise Broken(str(cause) or type(cause).__name__, was_connected=was_connected) from None
        except openai.APIError as error:
            raise Refusal({"error": error.body}) from None
        except (ValueError, RecursionError):  # Skipping a chunk could cut a piece out of a call's arguments.
            raise ModelError(t("endpoint.garbled"), "cut_off") from None

    async def close(self) -> None:
        await self._sdk.close()

    async def _whole_body(self, response: httpx2.Response) -> Any:
        await response.aread()
        try:
            value = response.json(strict=False)
        except ValueError:
            value = response.text[:_MAX_PAGE_CHARS]
        if not response.is_success:
            raise Refusal(value, response.status_code, response.headers)
        if isinstance(value, str):
            raise ModelError(t("endpoint.not_an_api", url=self._address), "address")
        return value


async def _holds_events(response: httpx2.Response) -> bool:
    """Some endpoints send one whole body, where the SDK would find nothing, and some mislabel a stream."""
    if "event-stream" in response.headers.get("content-type", ""):
        return True
    return (await response.aread()).lstrip().startswith((b"data:", b"event:", b":"))


class _Stream(openai.AsyncStream[object]):
    async def _iter_events(self) -> AsyncIterator[Any]:
        """The SDK would fail on a gateway's keep-alive event, whose data is a word or nothing."""
        async for event in super()._iter_events():
            if event.data.lstrip().startswith(("{", "[")):
                yield event


class _Limited(httpx2.AsyncByteStream):
    """The SDK would read an event, or the body of an error, however long it is."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for data in self._stream:
            if (size := size + len(data)) > MAX_REPLY_BYTES:
                raise ModelError(t("endpoint.too_long", megabytes=MAX_REPLY_BYTES // 10**6), "cut_off")
            yield data

    async def aclose(self) -> None:
        await self._stream.aclose()
