"""The embedded engine as an ordinary endpoint, to compare `native` and `prompted` with `guided`."""

from collections.abc import Generator, Iterator

from toolkit.common.stop import Stop
from toolkit.models.base import Request
from toolkit.models.embedded import Engine
from toolkit.models.endpoint.model import EndpointModel
from toolkit.models.endpoint.quirks import Quirk
from toolkit.models.endpoint.transport import Endpoint
from toolkit.models.events import ModelEvent, Notice, Progress
from toolkit.models.guided.model import GuidedModel
from toolkit.tools.tool import JsonObject, fingerprint

# A small model may never stop by itself.
_MAX_REPLY_TOKENS = 512


class EngineModel(EndpointModel):
    concurrency = 1
    window = GuidedModel.window

    def __init__(self, engine: Engine, temperature: float | None) -> None:
        super().__init__(engine.status.model, Endpoint(""), temperature or 0)
        self.engine = engine
        self.deterministic = not temperature
        self.identity = fingerprint([GuidedModel(engine).identity, self.protocol, self.temperature])

    def prepare(self, stop: Stop) -> Iterator[Progress | Notice]:
        return self.engine.wait(stop)

    def reply(self, request: Request, stop: Stop) -> Generator[ModelEvent, None, None]:
        yield from self.prepare(stop)
        if self.endpoint.base_url != self.engine.base_url:
            self.endpoint = Endpoint(self.engine.base_url, self.engine.api_key)
        yield from super().reply(request, stop)

    def _settings(self, quirks: frozenset[Quirk]) -> JsonObject:
        return {**super()._settings(quirks), "max_tokens": _MAX_REPLY_TOKENS}
