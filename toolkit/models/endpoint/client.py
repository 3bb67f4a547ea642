"""The `openai` SDK parses streams and their errors. Its HTTP client builds requests and keeps connections.

Three parts of the SDK are not used. Its typed helpers fail on real providers' chunks. Its retries repeat a
request whose quota is spent, and miss a wait that is stated in the body. Its own requests take headers from
the environment that are meant for OpenAI alone, and would put a turn over half the quickest peer's overhead.
"""

import json
from collections.abc import AsyncIterator, Mapping
from functools import cache
from typing import Any

import httpx2
import openai

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.endpoint.address import is_loopback
from toolkit.models.endpoint.refusal import Broken, Refusal
from toolkit.tools.tool import JsonObject

CONNECT_SECONDS = 10
MAX_REPLY_BYTES = 32_000_000
_MAX_PAGE_CHARS = 2000
# Uncompressed, so that the limit on a reply counts what would be held in memory.
_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity", "User-Agent": "toolglass"}
# Loading the system's certificates is slow, and clients would each do it.
_tls = cache(httpx2.create_ssl_context)


class Client:
    """Asynchronous, because only a task can be cancelled at any moment, even in a handshake."""

    def __init__(self, base_url: str, headers: Mapping[str, str]) -> None:
        self._address, mark, query = base_url.partition("?")
        # With a `base_url`, the client would parse the address anew for each request.
        self._url = cache(lambda path: httpx2.URL(f"{self._address}{path}{mark}{query}"))
        self._http = httpx2.AsyncClient(
            headers={**_HEADERS, **headers},
            verify=_tls(),
            trust_env=not is_loopback(base_url),
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
        )
        self._sdk = openai.AsyncOpenAI(api_key="unused", base_url=self._address, http_client=self._http)

    async def values(self, path: str, body: JsonObject | None) -> AsyncIterator[Any]:
        """Each JSON value of the response. Raises `Refusal`, `Broken` or `ModelError`."""
        # The client's own encoder fails on half of a surrogate pair, which a tool's result may hold.
        method, content = ("POST", json.dumps(body)) if body else ("GET", None)
        try:
            async with self._http.stream(method, self._url(path), content=content) as response:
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
        """An error, or a reply that was not streamed. A wrong address gives a web page."""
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
