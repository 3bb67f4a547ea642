"""What the SDK cannot do for an HTTP exchange: stop it at once, limit its time, and record it."""

import asyncio
import queue
import time
import weakref
from collections import deque
from collections.abc import Generator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from toolkit.common.masking import masked_error, remember
from toolkit.common.stop import Stop, spawn
from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.endpoint.address import is_private
from toolkit.models.endpoint.refusal import Broken, Refusal
from toolkit.models.events import Exchange, Progress
from toolkit.tools.tool import JsonObject

if TYPE_CHECKING:
    from toolkit.models.endpoint.client import Client

SILENCE_SECONDS = 180.0
# A server on a CPU may take minutes to load a model and read a long prompt.
PRIVATE_SILENCE_SECONDS = 300.0
REPLY_SECONDS = 900.0
_PROGRESS_SECONDS = 10.0
# How long a server may keep the stream open after its last word.
_AFTER_FINISH_SECONDS = 2.0
# An `Exchange` keeps this many chunks from each end of a stream.
_KEPT_CHUNKS = 500
_ENDED, _NOTHING = object(), object()


@cache
def _network_loop() -> asyncio.AbstractEventLoop:
    """A blocking client cannot be interrupted from another thread, so all requests run as tasks here."""
    loop = asyncio.new_event_loop()
    spawn(loop.run_forever)
    return loop


class Endpoint:
    """An address and its key."""

    def __init__(self, base_url: str, key: str = "") -> None:
        self.base_url = base_url
        self.has_key = bool(key)
        self.silence_seconds = PRIVATE_SILENCE_SECONDS if is_private(base_url) else SILENCE_SECONDS
        self.masked = remember({"api_key": key})
        self.loop = _network_loop()
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def url(self, path: str = "") -> str:
        """For showing."""
        return self.masked(self.base_url.partition("?")[0] + path)

    @cached_property
    def client(self) -> "Client":
        """Made late, since importing the SDK takes a second. It closes once the endpoint is dropped."""
        from toolkit.models.endpoint.client import Client

        client, loop = Client(self.base_url, self.headers), self.loop
        weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(client.close(), loop)).atexit = False
        return client


class Transfer:
    """The SDK's timeouts count bytes, so keep-alive comments would defeat them. These count values."""

    def __init__(self, endpoint: Endpoint, path: str, body: JsonObject | None = None) -> None:
        # Once the reply is complete, silence or a broken connection is no fault.
        self.is_complete = False
        self._endpoint, self._path, self._body = endpoint, path, body
        self._arrivals: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._began = self._last_value = time.monotonic()
        self._first: list[Any] = []
        self._last: deque[Any] = deque(maxlen=_KEPT_CHUNKS)
        self._count = 0

    def values(self, stop: Stop) -> Generator[Any, None, None]:
        """Each JSON value of the response, in the caller's thread, and `Progress` during long silences."""
        with stop.interrupting(lambda: self._arrivals.put(_NOTHING)):
            receiving = asyncio.run_coroutine_threadsafe(self._receive(), self._endpoint.loop)
            arrival = _NOTHING
            try:
                while patience := self._patience():
                    try:
                        arrival = self._arrivals.get(timeout=min(patience, _PROGRESS_SECONDS))
                    except queue.Empty:
                        arrival = _NOTHING
                    stop.check()
                    if arrival is _ENDED or (self.is_complete and isinstance(arrival, Broken | ModelError)):
                        return
                    if isinstance(arrival, Exception):
                        raise self._shown(arrival)
                    if arrival is not _NOTHING:
                        yield self._keep(arrival)
                    elif not self.is_complete:
                        yield Progress(
                            t("endpoint.waiting", seconds=round(time.monotonic() - self._last_value))
                        )
                if not self.is_complete:
                    raise self._out_of_time()
            finally:
                if arrival is not _ENDED:
                    receiving.cancel()

    def exchange(self) -> Exchange:
        """The request and its chunks, for the step to show. The SDK keeps neither."""
        left_out = self._count - len(self._first) - len(self._last)
        gap = [t("endpoint.chunks_left_out", count=left_out)] if left_out else []
        seconds = time.monotonic() - self._began
        response = [*self._first, *gap, *self._last]
        return Exchange(
            self._endpoint.url(self._path), self._endpoint.masked(self._body or {}), response, seconds
        )

    async def _receive(self) -> None:
        try:
            async for value in self._endpoint.client.values(self._path, self._body):
                self._arrivals.put(value)
            self._arrivals.put(_ENDED)
        except (Refusal, Broken, ModelError) as error:
            self._arrivals.put(error)
        except Exception as error:  # A proxy setting or an address can be unusable in many ways.
            self._arrivals.put(Broken(f"{type(error).__name__}: {error}", was_connected=False))

    def _shown(self, error: Exception) -> Exception:
        """The error without the key, which an endpoint may quote."""
        if isinstance(error, Refusal):
            kept = self._keep({"status": error.status, "body": error.body})
            return Refusal(kept["body"], error.status, error.headers)
        if isinstance(error, Broken):
            return Broken(masked_error(str(error)), was_connected=error.was_connected)
        return error

    def _patience(self) -> float:
        silence = _AFTER_FINISH_SECONDS if self.is_complete else self._endpoint.silence_seconds
        return max(0.0, min(self._last_value + silence, self._began + REPLY_SECONDS) - time.monotonic())

    def _out_of_time(self) -> ModelError:
        if time.monotonic() >= self._began + REPLY_SECONDS:
            return ModelError(t("endpoint.too_slow", seconds=round(REPLY_SECONDS)), "cut_off")
        seconds = round(self._endpoint.silence_seconds)
        return ModelError(t("endpoint.silent", url=self._endpoint.url(), seconds=seconds), "address")

    def _keep(self, value: Any) -> Any:
        value = self._endpoint.masked(value)
        self._last_value = time.monotonic()
        self._count += 1
        (self._first if len(self._first) < _KEPT_CHUNKS else self._last).append(value)
        return value
