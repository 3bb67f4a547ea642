"""The `guided` protocol, under which the embedded model is asked one narrow question at a time."""

from toolkit.models.base import Model
from toolkit.models.embedded import engine_for
from toolkit.models.embedded.source import DEFAULT


def embedded_model(name: str = DEFAULT, *, calibrate: bool = True) -> Model:
    """The model for `embedded`, `hf:OWNER/REPO[:QUANT]` or a GGUF path. Nothing loads until it is asked."""
    from toolkit.models.guided.model import GuidedModel

    return GuidedModel(engine_for(name), calibrate=calibrate)
