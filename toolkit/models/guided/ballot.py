"""The routing prompt, and the probabilities of the labels after it.

Each description is shown as an example request, labelled with its tool, and the real request comes last.
A small model that is given bare names picks by name and ignores the text. So a label starts with the topic
that the model itself finds in the description ("math calculate"). The name after it is scored too: for a
request that is only near a tool's topic, the model wants to make up another name.
"""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.conversation import clip
from toolkit.models.guided.memory import ROUTING_SLOT
from toolkit.models.guided.topics import NO_TOOL, Text, flat, topic_of
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

Scores = dict[str, float]

_INSTRUCTION = "Label each request with the tool that serves it."
# A made-up tool shows how a request follows from a description, and that sharing its subject is not enough.
_WORKED_EXAMPLE = (
    ("Who was Napoleon, and why is the sky blue?", NO_TOOL),
    ("Hi, how are you? Chat, jokes, writing, general knowledge.", NO_TOOL),
    ("Identify a bird from its song or its looks.", "bird identify_bird"),
    ("How long do parrots live?", NO_TOOL),
    ("What is that chirping in my garden?", "bird identify_bird"),
)
_REQUEST_CHARACTERS = 800
_NOTE_CHARACTERS = 200
_TOPICS_LISTED = 60
_NAME_TOKENS_LISTED = 12
# Past these, a label is being copied, and only the tokens at which it parts from another say anything.
_TELLING_TOKENS = 4


def text_read(tool: Tool) -> str:
    """Roughly what a tool adds to the routing prompt."""
    return _example(f"{tool.description} {tool.note[:_NOTE_CHARACTERS]}", tool.name)


class Ballot:
    def __init__(self, client: Client, tools: Toolset) -> None:
        self._client = client
        texts = {tool.name: Text.of(tool) for tool in tools}
        topics = {name: topic_of(client, text.purpose) for name, text in texts.items()}
        self._labels = {name: f"{topic} {inert(name)}" for name, topic in topics.items()}
        # The topic of what a description rules out, unless a tool has that topic.
        self._ruled_out: dict[str, str] = {}
        examples = list(_WORKED_EXAMPLE)
        for name, text in texts.items():
            examples.append((f"{text.purpose} {tools[name].note[:_NOTE_CHARACTERS]}", self._labels[name]))
            if text.ruled_out:
                if (topic := topic_of(client, text.ruled_out)).lower() not in map(str.lower, topics.values()):
                    self._ruled_out[name] = topic
                examples.append((text.ruled_out, f"{self._ruled_out.get(name, '')} {NO_TOOL}".lstrip()))
        opening = client.render([{"role": "user", "content": _INSTRUCTION}])
        self.lead = opening + "".join(_example(*example) for example in examples)

    def count(self, request: str, after: tuple[str, str] | None = None) -> "Count":
        """`after` is the request before and the tool that served it, for one that makes no sense alone."""
        context = _example(clip(after[0], _REQUEST_CHARACTERS), self._labels[after[1]]) if after else ""
        prompt = f"{self.lead}{context}Request: {flat(clip(request, _REQUEST_CHARACTERS))}\nTool:"
        self._client.begin(ROUTING_SLOT, self.lead)
        paths = {name: self._tokens(label) for name, label in self._labels.items()}
        ruled_out = {name: self._tokens(topic)[0] for name, topic in self._ruled_out.items()}
        return Count(self._client, prompt, paths, ruled_out, self._tokens(NO_TOOL)[0])

    def _tokens(self, label: str) -> tuple[int, ...]:
        # Some tokenizers split a word differently at the start of a text.
        cue, whole = self._client.tokens("Tool:"), self._client.tokens(f"Tool: {label}\n")
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(cue, whole, strict=False))
        return tuple(whole[len(list(shared)) :])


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
    """The labels' probabilities for one request. Each token takes a pass, so they are read on demand."""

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

    def is_read(self, name: str) -> bool:
        label = self._labels[name]
        return self.is_apart(name) and label.length >= min(_TELLING_TOKENS, len(label.tokens))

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

    def _alike(self, name: str) -> list[_Label]:
        return [label for label in self._labels.values() if label.start == self._labels[name].start]

    def _odds(self, start: tuple[int, ...], tokens: set[int], listed: int) -> dict[int, float]:
        likely = self._client.next_tokens(ROUTING_SLOT, self._prompt, listed, start)
        known = {token["id"]: math.exp(max(token["logprob"], -60)) for token in likely}
        return {token: known.get(token, min(known.values()) / 2) for token in tokens}


def _example(request: str, label: str) -> str:
    return f"Request: {flat(request)}\nTool: {label}\n\n"
