"""One HTTP exchange as a stream of JSON values, with limits on its time and size, and no key in it."""

import json
import queue
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.endpoint.address import is_private
from toolkit.models.endpoint.refusal import Broken, Refusal
from toolkit.models.events import Exchange, Progress
from toolkit.tools.masking import remember
from toolkit.tools.stop import Stop, spawn
from toolkit.tools.tool import JsonObject

if TYPE_CHECKING:
    from toolkit.models.endpoint.connection import Connection

SILENCE_SECONDS = 180.0
# A server on a CPU may take minutes to load a model and read a long prompt.
PRIVATE_SILENCE_SECONDS = 300.0
REPLY_SECONDS = 900.0
MAX_REPLY_BYTES = 32_000_000
_PROGRESS_SECONDS = 10.0
# How long a server may keep the stream open after its last word, and after `[DONE]`.
_AFTER_FINISH_SECONDS = 2.0
_AFTER_DONE_SECONDS = 0.1
# An `Exchange` keeps this many chunks from each end of a stream.
_KEPT_CHUNKS = 500


class Endpoint:
    """An address, its key and its idle connections."""

    def __init__(self, base_url: str, key: str = "") -> None:
        self.base_url = base_url
        self.has_key = bool(key)
        self.silence_seconds = PRIVATE_SILENCE_SECONDS if is_private(base_url) else SILENCE_SECONDS
        self._key = key
        self.masked = remember({"api_key": key})
        self.idle: list[Connection] = []

    def url(self, path: str = "") -> str:
        """For showing."""
        return self.masked(self.base_url.partition("?")[0] + path)

    def connection(self) -> "Connection":
        from toolkit.models.endpoint.connection import Connection

        try:
            return self.idle.pop()
        except IndexError:
            return Connection(self.base_url, self._key)


class Transfer:
    """A thread does all that blocks, so a stop or a deadline never has to wait for the network."""

    def __init__(self, endpoint: Endpoint, path: str, body: JsonObject | None = None) -> None:
        # Whether the stream ended with `[DONE]`, or was no stream but one whole body.
        self.is_whole = False
        self._endpoint, self._path, self._body = endpoint, path, body
        self._sent = json.dumps(body)
        self._arrivals: queue.SimpleQueue[bytes | Exception | None] = queue.SimpleQueue()
        self._connection: Connection | None = None
        self._is_abandoned = self._has_ended = False
        self._began = self._last_value = time.monotonic()
        self._grace: float | None = None
        self._first: list[Any] = []
        self._last: deque[Any] = deque(maxlen=_KEPT_CHUNKS)
        self._count = 0

    def values(self, stop: Stop) -> Generator[Any, None, None]:
        """Each JSON value of the response, and `Progress` during long silences."""
        with stop.interrupting(lambda: self._arrivals.put(b"")):
            spawn(self._receive)
            try:
                yield from self._parse(self._lines(stop))
            except Refusal as refusal:
                self._keep({"status": refusal.status, "body": refusal.body})
                raise
            finally:
                self._is_abandoned = True
                if self._connection and not self._has_ended:
                    self._connection.hang_up()
                elif self._connection:
                    self._endpoint.idle.append(self._connection)

    def expect_end(self, seconds: float = _AFTER_FINISH_SECONDS) -> None:
        """The reply is complete, so silence from here on is no fault."""
        self._grace = seconds

    def exchange(self) -> Exchange:
        masked = self._endpoint.masked(self._sent)
        request = self._body if masked == self._sent else json.loads(masked)
        left_out = self._count - len(self._first) - len(self._last)
        gap = [t("endpoint.chunks_left_out", count=left_out)] if left_out else []
        seconds = time.monotonic() - self._began
        response = [*self._first, *gap, *self._last]
        return Exchange(self._endpoint.url(self._path), request or {}, response, seconds)

    def _receive(self) -> None:
        connection = None
        try:
            self._connection = connection = self._endpoint.connection()
            if self._is_abandoned:
                return
            response = connection.send(self._path, None if self._body is None else self._sent.encode())
            if not response.is_success:
                text = self._endpoint.masked(response.text)
                raise Refusal(_json_or_text(text), response.status_code, response.headers)
            size = 0
            for data in response.iter_bytes():
                if (size := size + len(data)) > MAX_REPLY_BYTES:
                    raise ModelError(t("endpoint.too_long", megabytes=MAX_REPLY_BYTES // 10**6), "cut_off")
                self._arrivals.put(data)
            self._arrivals.put(None)
        except Exception as error:  # The network fails in many ways, and the reader must hear of each.
            if connection:
                connection.close()
            self._arrivals.put(error if isinstance(error, Refusal | ModelError) else self._broken(error))

    def _broken(self, error: Exception) -> Broken:
        cause = error.__cause__ if type(error).__module__.startswith("openai") and error.__cause__ else error
        detail = self._endpoint.masked(str(cause) or type(cause).__name__)
        return Broken(detail, was_connected=not type(cause).__name__.startswith(("Connect", "Invalid")))

    def _lines(self, stop: Stop) -> Iterator[bytes | Progress]:
        unfinished: list[bytes] = []
        while True:
            try:
                arrival = self._arrivals.get(timeout=min(self._patience(), _PROGRESS_SECONDS))
            except queue.Empty:
                arrival = b""
                if self._grace is None:
                    yield Progress(t("endpoint.waiting", seconds=round(time.monotonic() - self._last_value)))
            stop.check()
            if isinstance(arrival, Exception) and self._grace is None:
                raise arrival
            if not isinstance(arrival, bytes):
                self._has_ended = arrival is None
                break
            unfinished.append(arrival)
            if b"\n" in arrival or b"\r" in arrival:
                lines = b"".join(unfinished).splitlines()
                unfinished = [] if arrival.endswith((b"\n", b"\r")) else [lines.pop()]
                yield from lines
            if not self._patience():
                if self._grace is None:
                    raise self._out_of_time()
                break
        yield b"".join(unfinished)

    def _patience(self) -> float:
        silence = self._endpoint.silence_seconds if self._grace is None else self._grace
        return max(0.0, min(self._last_value + silence, self._began + REPLY_SECONDS) - time.monotonic())

    def _out_of_time(self) -> ModelError:
        if time.monotonic() >= self._began + REPLY_SECONDS:
            return ModelError(t("endpoint.too_slow", seconds=round(REPLY_SECONDS)), "cut_off")
        seconds = round(self._endpoint.silence_seconds)
        return ModelError(t("endpoint.silent", url=self._endpoint.url(), seconds=seconds), "address")

    def _parse(self, lines: Iterator[bytes | Progress]) -> Iterator[Any]:
        """Server-sent events, or one plain body. Keep-alive comments do not count as an answer."""
        plain: list[str] = []
        data: list[str] = []
        for raw in lines:
            if isinstance(raw, Progress):
                yield raw
                continue
            line = self._endpoint.masked(raw.decode("utf-8-sig", "replace"))
            name, _, content = line.partition(":")
            if self.is_whole:
                continue
            if name == "data" and content.strip() == "[DONE]":
                self.is_whole = True
                self.expect_end(_AFTER_DONE_SECONDS)
            elif name in ("data", "error") and content.strip():
                data.append(content)
                if isinstance(value := _json_or_text("\n".join(data)), dict | list):
                    data.clear()
                    yield self._keep(value if name == "data" else {"error": value})
            elif not line and data:
                # Skipping it could take a piece out of the middle of a call's arguments.
                if data[0].lstrip().startswith("{"):
                    raise ModelError(t("endpoint.garbled"), "cut_off")
                data.clear()
            elif name not in ("", "data", "event", "id", "retry") and not self._count:
                plain.append(line)
        if plain and not self._count:
            self.is_whole = True
            value = self._keep(_json_or_text("\n".join(plain)))
            if isinstance(value, str):
                raise ModelError(t("endpoint.not_an_api", url=self._endpoint.url()), "address")
            yield value

    def _keep(self, value: Any) -> Any:
        self._last_value = time.monotonic()
        self._count += 1
        (self._first if len(self._first) < _KEPT_CHUNKS else self._last).append(value)
        return value


def _json_or_text(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    return text[:2000]
