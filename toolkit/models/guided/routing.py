"""How likely each tool, and no tool, is for a request.

The constants are chosen on `benchmarks/routing_set.yaml`.
"""

import math

from toolkit.models.events import Routed
from toolkit.models.guided.ballot import Ballot, Count, Scores
from toolkit.models.guided.client import Client
from toolkit.tools.toolset import Toolset

_CONTENT_FREE = "N/A"
# Part of a label's score on a content-free request is bias, and part is a fair prior.
_BIAS_SHARE = 0.3
# The model says "none" far too readily, so the bar that a label must pass rises only with the root of that.
_BAR = 0.005
# A tool that has no other to compete with draws whatever comes near its topic.
_LONE_TOOL_BAR = 0.06
# A label that leads by this factor is read no further. Nor is one that trails by the other.
_CLEAR_LEAD = 30
_HOPELESS = 4


class Router:
    def __init__(self, client: Client, tools: Toolset, *, calibrate: bool) -> None:
        self._client, self._tools, self._calibrate = client, tools, calibrate
        self.ballot = Ballot(client, tools)

    def score(self, request: str, after: tuple[str, str] | None = None) -> Routed:
        bias = self.bias()
        count = self.ballot.count(request, after)
        bar = self._bar(count)
        weights = _weights(count, bias, bar) if self._calibrate else bias
        while name := _undecided(count, _weighted(count.ceilings, weights), bar):
            count.read_on(name)
        labels = count.probabilities
        raw = _routed(_times(labels, count.any_topic / sum(labels.values())), count.none)
        return _routed(_weighted(labels, weights), bar, raw) if self._calibrate else raw

    def _bar(self, count: Count) -> float:
        if not self._calibrate:
            return 0
        return _LONE_TOOL_BAR if len(self._tools) == 1 else _BAR * math.sqrt(count.none)

    def bias(self) -> Scores:
        """Each tool's score on a request that says nothing."""
        if not self._calibrate or len(self._tools) == 1:
            return dict.fromkeys(self._tools.names, 1.0)

        def measure() -> Scores:
            count = self.ballot.count(_CONTENT_FREE)
            for name in self._tools.names:
                while not count.is_apart(name):
                    count.read_on(name)
            return count.probabilities

        return self._client.memory.remembered(("bias", self.ballot.lead), measure)


def choice(scores: Routed) -> str | None:
    """The likeliest tool, or None when no tool is likelier."""
    name = max(scores.probabilities, key=scores.probabilities.__getitem__)
    return name if scores.probabilities[name] > scores.no_tool else None


def _weights(count: Count, bias: Scores, bar: float) -> Scores:
    """What calibration multiplies each label's probability by."""
    weights = {name: share**-_BIAS_SHARE for name, share in bias.items()}
    # Taking bias away moves probability between tools, and adds none.
    before = count.probabilities
    weights = _times(weights, sum(before.values()) / sum(_weighted(before, weights).values()))
    # What a description rules out raises the bar for that tool alone: another may well serve it.
    return {name: weight * bar / (bar + count.ruled_out.get(name, 0)) for name, weight in weights.items()}


def _undecided(count: Count, ceilings: Scores, bar: float) -> str | None:
    """The likeliest label whose next token could still matter."""
    best, second = sorted([bar, *ceilings.values()], reverse=True)[:2]
    if best >= second * _CLEAR_LEAD:
        return None
    unread = [
        name for name, value in ceilings.items() if value * _HOPELESS > best and not count.is_read(name)
    ]
    return max(unread, key=ceilings.__getitem__, default=None)


def _weighted(scores: Scores, weights: Scores) -> Scores:
    return {name: value * weights[name] for name, value in scores.items()}


def _times(scores: Scores, factor: float) -> Scores:
    return {name: value * factor for name, value in scores.items()}


def _routed(tools: Scores, no_tool: float, raw: Routed | None = None) -> Routed:
    total = sum(tools.values()) + no_tool
    return Routed(_times(tools, 1 / total), no_tool / total, raw)
