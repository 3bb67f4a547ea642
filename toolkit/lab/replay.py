"""Asking a past turn's question again, with other tools or another model."""

from dataclasses import dataclass, replace

from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.models.choice import ModelChoice
from toolkit.tools.toolset import Toolset


@dataclass(frozen=True)
class Variant:
    """How a replay differs from today's setup."""

    model: ModelChoice | None = None
    with_tools: bool = True


def replay_setup(today: Setup, turn: Turn, variant: Variant) -> Setup:
    """An identical side effect gets its recorded result. Any other asks, even if always allowed."""
    recorded = {
        step.call.signature: step.result
        for step in turn.steps
        if step.result and (step.started or step.result.success) and step.result.cause != "stopped"
    }
    tools = today.tools if variant.with_tools else Toolset()
    return replace(today, tools=tools, recorded=recorded, trusted=frozenset())


def first_route(turn: Turn) -> list[str] | None:
    """The tools that the first reply called, or None when there was no reply."""
    reply = turn.rounds[0].reply if turn.rounds else None
    return [call.name for call in reply.calls] if reply else None


def is_outdated(turn: Turn, today: Setup) -> bool:
    """The turn was routed with other tools or instructions than today's."""
    if not turn.finished or first_route(turn) is None:
        return False
    then = turn.rounds[0].offered
    now = today.offer(today.tools.only([definition["name"] for definition in then.definitions]))
    return (then.toolset_version, then.system_prompt) != (now.toolset_version, now.system_prompt)
