"""The embedded engine: llama.cpp in a child process, and the weights that it loads."""

from toolkit.models.embedded.engine import Engine, EngineStatus, engine_for
from toolkit.models.embedded.source import is_embedded

__all__ = ["Engine", "EngineStatus", "engine_for", "is_embedded"]
