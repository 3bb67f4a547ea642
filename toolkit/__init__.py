"""Toolglass's Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toolkit.agent.agent import Agent
    from toolkit.agent.events import Decision
    from toolkit.common.stop import Stop
    from toolkit.lab.evaluate import evaluate
    from toolkit.tools.decorator import tool
    from toolkit.tools.tool import Tool, ToolCall, ToolError, ToolResult

__all__ = ["Agent", "Decision", "Stop", "Tool", "ToolCall", "ToolError", "ToolResult", "evaluate", "tool"]

_MODULES = {
    "Agent": "agent.agent",
    "Decision": "agent.events",
    "Stop": "common.stop",
    "evaluate": "lab.evaluate",
    "tool": "tools.decorator",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that light commands start at once.
    if name not in __all__:
        raise AttributeError(f"module 'toolkit' has no attribute {name!r}")
    return getattr(import_module(f"toolkit.{_MODULES.get(name, 'tools.tool')}"), name)
