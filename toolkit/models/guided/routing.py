"""How likely each tool, and no tool, is for a request.

The constants are chosen on `benchmarks/routing_set.yaml`.
"""

import math

from toolkit.models.events import Routed
from toolkit.models.guided.ballot import Ballot
from toolkit.models.guided.client import Client
from toolkit.models.guided.count import Count, Scores
from toolkit.tools.toolset import Toolset

_CONTENT_FREE = "N/A"
# Part of a label's score on a content-free request is bias, and part is a fair prior.
_BIAS_SHARE = 0.3
# Likewise of its fit: some names are hard to copy, whatever is asked.
_FIT_BIAS_SHARE = 0.5
# The model says "none" far too readily, so the bar that a label must pass rises only with the root of that.
_BAR = 0.01
# A tool that has no other to compete with draws whatever comes near its topic.
_LONE_TOOL_BAR = 0.08
# A label that leads by this factor is read no further. Nor is one that trails by the other.
_CLEAR_LEAD = 15
_HOPELESS = 4


class Router:
    def __init__(self, client: Client, tools: Toolset, *, calibrate: bool) -> None:
        self._client, self._tools, self._calibrate = client, tools, calibrate
        self.ballot = Ballot(client, tools)

    def score(self, request: str, after: tuple[str, str] | None = None) -> Routed:
        bias = self.bias()
        count = self.ballot.count(request, after)
        if self._calibrate:
            return self._calibrated(count, bias)
        _part(count, bias, 0)
        return _raw(count)

    def bias(self) -> Scores:
        """Each tool's score on a request that says nothing."""
        if not self._calibrate or len(self._tools) == 1:
            return dict.fromkeys(self._tools.names, 1.0)
        key = ("bias", self.ballot.lead)
        return self._client.memory.remembered(key, lambda: self._blank(self._tools.names).probabilities)

    def fit_bias(self, name: str) -> float:
        """A label's fit on a request that says nothing. Only a close call needs it."""
        key = ("fit bias", self.ballot.lead, name)
        return self._client.memory.remembered(key, lambda: self._blank([name]).fit(name))

    def _blank(self, names: list[str]) -> Count:
        count = self.ballot.count(_CONTENT_FREE)
        for name in names:
            while not count.is_apart(name):
                count.read_on(name)
        return count

    def _calibrated(self, count: Count, bias: Scores) -> Routed:
        bar = _LONE_TOOL_BAR if len(self._tools) == 1 else _BAR * math.sqrt(count.none)
        weights = _weights(count, bias, bar)
        # A poor fit counts by its root against the other tools, and in full against the bar.
        roots: Scores = {}
        while True:
            _part(count, weights, bar)
            scores = _weighted(count.probabilities, weights)
            best = max(scores, key=scores.__getitem__)
            if best in roots or not _is_close(scores, bar):
                return _routed(scores, bar / roots.get(best, 1), _raw(count))
            roots[best] = math.sqrt(min(1, count.fit(best) / self.fit_bias(best) ** _FIT_BIAS_SHARE))
            weights[best] *= roots[best]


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


def _part(count: Count, weights: Scores, bar: float) -> None:
    """Read on until each label that could yet win has parted from all others."""
    while True:
        ceilings = _weighted(count.ceilings, weights)
        floor = max(bar, *ceilings.values()) / _HOPELESS
        tied = [name for name, value in ceilings.items() if value > floor and not count.is_apart(name)]
        if not tied:
            return
        count.read_on(max(tied, key=ceilings.__getitem__))


def _is_close(scores: Scores, bar: float) -> bool:
    """Whether the fit of the leading label could change the choice."""
    best, second = sorted([0, *scores.values()], reverse=True)[:2]
    return bar / _HOPELESS < best < max(bar * _CLEAR_LEAD, second * math.sqrt(_CLEAR_LEAD))


def _raw(count: Count) -> Routed:
    labels = count.probabilities
    return _routed(_times(labels, count.any_topic / sum(labels.values())), count.none)


def _weighted(scores: Scores, weights: Scores) -> Scores:
    return {name: value * weights[name] for name, value in scores.items()}


def _times(scores: Scores, factor: float) -> Scores:
    return {name: value * factor for name, value in scores.items()}


def _routed(tools: Scores, no_tool: float, raw: Routed | None = None) -> Routed:
    total = sum(tools.values()) + no_tool
    return Routed(_times(tools, 1 / total), no_tool / total, raw)
