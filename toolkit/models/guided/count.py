"""The labels' probabilities after a routing prompt. Each token takes a pass, so they are read on demand.

A label's probability is that of its tokens up to where it parts from all others. That of the next few is its
fit: for a request that is only near a tool's topic, the model wants to make up another name.
"""

import math
from collections import Counter
from dataclasses import dataclass

from toolkit.models.guided.client import Client
from toolkit.models.guided.memory import ROUTING_SLOT

Scores = dict[str, float]

_TOPICS_LISTED = 60
_NAME_TOKENS_LISTED = 12
# Past these, a label is being copied, and only the tokens at which it parts from another say anything.
_TELLING_TOKENS = 4


@dataclass
class _Label:
    tokens: tuple[int, ...]
    # Of its first `length` tokens.
    probability: float
    length: int = 1

    @property
    def start(self) -> tuple[int, ...]:
        return self.tokens[: self.length]


class Count:
    def __init__(
        self,
        client: Client,
        prompt: str,
        paths: dict[str, tuple[int, ...]],
        ruled_out: dict[str, int],
        none: int,
    ) -> None:
        self._client, self._prompt = client, prompt
        topics = {path[0] for path in paths.values()}
        odds = self._odds((), {*topics, *ruled_out.values(), none}, _TOPICS_LISTED)
        self.none = sum(odds[token] for token in {*ruled_out.values(), none})
        self.ruled_out = {name: odds[token] for name, token in ruled_out.items()}
        self.any_topic = sum(odds[topic] for topic in topics)
        self._labels = {name: _Label(path, odds[path[0]]) for name, path in paths.items()}

    @property
    def ceilings(self) -> Scores:
        """Reading on can only lower these."""
        return {name: label.probability for name, label in self._labels.items()}

    @property
    def probabilities(self) -> Scores:
        """Labels that have not parted yet share what they have."""
        alike = Counter(label.start for label in self._labels.values())
        return {name: label.probability / alike[label.start] for name, label in self._labels.items()}

    def is_apart(self, name: str) -> bool:
        return len({label.tokens for label in self._alike(name)}) == 1

    def read_on(self, name: str) -> None:
        """Score one more token of the label, and of those that are the same so far."""
        alike, start = self._alike(name), self._labels[name].start
        branches = {label.tokens[len(start)] for label in alike}
        is_telling = len(start) < _TELLING_TOKENS
        odds = dict.fromkeys(branches, 1.0)
        if is_telling or len(branches) > 1:
            odds = self._odds(start, branches, _NAME_TOKENS_LISTED + len(branches))
        scale = 1 if is_telling else sum(odds.values())
        for label in alike:
            label.probability *= odds[label.tokens[len(start)]] / scale
            label.length += 1

    def fit(self, name: str) -> float:
        """Of a label that is apart."""
        label = self._labels[name]
        further = list(enumerate(label.tokens))[label.length : _TELLING_TOKENS]
        return math.prod(
            self._odds(label.tokens[:at], {token}, _NAME_TOKENS_LISTED)[token] for at, token in further
        )

    def _alike(self, name: str) -> list[_Label]:
        return [label for label in self._labels.values() if label.start == self._labels[name].start]

    def _odds(self, start: tuple[int, ...], tokens: set[int], listed: int) -> dict[int, float]:
        likely = self._client.next_tokens(ROUTING_SLOT, self._prompt, listed, start)
        known = {token["id"]: math.exp(max(token["logprob"], -60)) for token in likely}
        return {token: known.get(token, min(known.values()) / 2) for token in tokens}
