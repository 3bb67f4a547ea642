"""One connection through the `openai` SDK, which another thread can hang up at any moment."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from toolkit.models.endpoint.address import is_loopback

CONNECT_SECONDS = 10
_MAX_ERROR_BYTES = 100_000
_tls = cache(httpx2.create_ssl_context)


class Connection:
    def __init__(self, base_url: str, key: str) -> None:
        self.is_hung_up = False
        self._socket: socket.socket | None = None
        self._headers = {"Content-Type": "application/json", "User-Agent": "toolglass"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        address, _, query = base_url.partition("?")
        http = httpx2.Client(
            verify=_tls(),
            follow_redirects=False,
            trust_env=not is_loopback(base_url),
            event_hooks={"request": [self._prepare], "response": [_cap_error]},
        )
        self._client = openai.OpenAI(
            api_key="set-per-request",
            base_url=address,
            default_query=dict(parse_qsl(query)),
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            http_client=http,
        )

    def send(self, path: str, body: bytes | None) -> httpx2.Response:
        """The response, whatever its status, as soon as its headers have come."""
        response: httpx2.Response
        try:
            if body is None:
                response = self._client.get(path, cast_to=httpx2.Response, stream=True)
            else:
                response = self._client.post(path, cast_to=httpx2.Response, content=body, stream=True)
        except openai.APIStatusError as error:
            return error.response
        return response

    def hang_up(self) -> None:
        self.is_hung_up = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._client.close()

    def __del__(self) -> None:
        if self._socket:
            self._socket.close()

    def _prepare(self, request: httpx2.Request) -> None:
        # None of the SDK's headers stay: it takes some from the environment, meant for OpenAI alone.
        request.headers = httpx2.Headers({"Host": request.url.netloc.decode(), **self._headers})
        if request.content:
            request.headers["Content-Length"] = str(len(request.content))
        request.extensions = {**request.extensions, "trace": self._trace}

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
            if self.is_hung_up:
                self.hang_up()


class _Capped(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for data in self._stream:
            yield data
            if (size := size + len(data)) > _MAX_ERROR_BYTES:
                return

    def close(self) -> None:
        self._stream.close()


def _cap_error(response: httpx2.Response) -> None:
    """The SDK reads the whole body of an error, however long."""
    if not response.is_success and isinstance(response.stream, httpx2.SyncByteStream):
        response.stream = _Capped(response.stream)
