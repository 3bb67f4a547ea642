"""The embedded model: llama.cpp in a child process, asked under the `guided` protocol."""

from toolkit.models.base import Model
from toolkit.models.embedded.engine import Engine, EngineStatus, engine_for
from toolkit.models.embedded.source import DEFAULT, is_embedded

__all__ = ["Engine", "EngineStatus", "embedded_model", "engine_for", "is_embedded"]


def embedded_model(name: str = DEFAULT, *, calibrate: bool = True) -> Model:
    """The model for `embedded`, `hf:OWNER/REPO[:QUANT]` or a GGUF path. Nothing loads until it is asked."""
    from toolkit.models.guided.model import GuidedModel

    return GuidedModel(engine_for(name), calibrate=calibrate)
