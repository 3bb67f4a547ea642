"""How likely each tool, and no tool, is for a request.

Each description is shown as an example request, labelled with its tool, and the real request comes last.
A small model that is given bare names picks by name and ignores the text. So a label starts with the topic
that the model itself finds in the description ("math calculate"), and the whole label is scored.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

from toolkit.models.events import Routed
from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.conversation import clip
from toolkit.models.guided.memory import RIVALS_SLOT, ROUTING_SLOT, TOPIC_SLOT
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset
from toolkit.tools.words import words

Scores = dict[str, float]

_NO_TOOL = "none"
_INSTRUCTION = "Label each request with the tool that serves it."
_NEEDS_NO_TOOL = (
    "Who was Napoleon, and why is the sky blue?",
    "Hi, how are you? Chat, jokes, writing, general knowledge.",
)
_TOPIC_INSTRUCTION = "Give the topic of each tool in one word."
_TOPIC_EXAMPLES = (
    "Tool: Find a recipe for a dish, with cooking times.\nTopic: recipe\n\n"
    "Tool: 设置闹钟。\nTopic: alarm\n\n"
    "Tool: Look up the live price of a share.\nTopic: stock\n\n"
)
_CONTENT_FREE = "N/A"
_REQUEST_CHARACTERS = 800
_TOPIC_CHARACTERS = 300
_NOTE_CHARACTERS = 200
_TOKENS_SCORED = 40
# Labels that share a start less likely than this split it evenly, which saves a forward pass.
_NEGLIGIBLE = 0.002

# Calibration. Part of a label's score on a content-free request is bias, and part is a fair prior.
_BIAS_SHARE = 0.5
# The model says "none" too readily, while a wish for a word that is no label hints that no tool fits.
_NO_TOOL_WEIGHT = 0.14
_OTHER_WORD_WEIGHT = 0.017
# A tool that has no other to compete with draws whatever comes near its topic.
_LONE_TOOL_DOUBT = 2.7
# Topics do not tell siblings apart. Tools this close in score and in wording are scored again by name.
_RIVAL_SCORE = 0.07
_RIVAL_OVERLAP = 0.3

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；\n])|, (?=(?:but )?(?:not|never) )|，(?=不|请勿)")
_RULES_OUT = re.compile(
    r"^\W*(but )?(never|not (for|to|when|meant)|do not|don['’]t|avoid)\b"
    r"|\b(not|never) (be )?(used?|call(ed)?)\b|不要|不[可能得]?用于|不适用|请勿|切勿|禁止",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Text:
    """What routing reads of a tool."""

    purpose: str
    # "Never use it for…" would draw such requests if it stood as an example of the tool.
    ruled_out: str

    @property
    def gist(self) -> str:
        return self.purpose[:_TOPIC_CHARACTERS]

    @classmethod
    def of(cls, tool: Tool) -> "_Text":
        sentences = [_one_line(sentence) for sentence in _SENTENCE_END.split(tool.description)]
        ruled_out = " ".join(sentence for sentence in sentences if _RULES_OUT.search(sentence))
        if not ruled_out:
            return cls(_one_line(tool.description) or re.sub(r"[\W_]+", " ", tool.name), "")
        purpose = " ".join(sentence for sentence in sentences if sentence and not _RULES_OUT.search(sentence))
        return cls(purpose or "Unused.", ruled_out)


def text_read(tool: Tool) -> str:
    """Roughly what a tool adds to the routing prompt."""
    return _example(f"{tool.description} {tool.note[:_NOTE_CHARACTERS]}", tool.name)


def topic_lead(client: Client) -> str:
    return client.render([{"role": "user", "content": _TOPIC_INSTRUCTION}]) + _TOPIC_EXAMPLES


def knows_topic(client: Client, tool: Tool) -> bool:
    return client.memory.knows(("topic", _Text.of(tool).gist))


def topic_of(client: Client, tool: Tool) -> str:
    """The word for what the description says. The tool's name plays no part."""
    purpose = _Text.of(tool).gist

    def ask() -> str:
        likely = client.next_tokens(TOPIC_SLOT, f"{topic_lead(client)}Tool: {purpose}\nTopic:", 20)
        found = (token["token"][1:] for token in likely if re.fullmatch(" [A-Za-z]{3,}", token["token"]))
        return next((word for word in found if word.lower() != _NO_TOOL), "tool")

    return client.memory.remembered(("topic", purpose), ask)


class Router:
    def __init__(self, client: Client, tools: Toolset, *, calibrate: bool) -> None:
        self._client, self._tools, self._calibrate = client, tools, calibrate
        labels = {tool.name: f"{topic_of(client, tool)} {inert(tool.name)}" for tool in tools}
        self.ballot = Ballot(client, ROUTING_SLOT, tools, labels)

    def score(self, request: str, after: tuple[str, str] | None = None) -> Routed:
        """`after` is the request before and the tool that served it, for one that makes no sense alone."""
        bias = self.ballot.bias() if self._calibrate else None
        tools, no_tool = self.ballot.likelihoods(request, after)
        raw = _routed(tools, no_tool)
        if bias is None:
            return raw
        mass = sum(tools.values())
        no_tool = _NO_TOOL_WEIGHT * no_tool + _OTHER_WORD_WEIGHT * max(0.0, 1 - mass - no_tool)
        if len(tools) == 1:
            no_tool *= _LONE_TOOL_DOUBT
        fair = _adding_to(mass, {name: value / bias[name] ** _BIAS_SHARE for name, value in tools.items()})
        if mass > no_tool and not after:
            fair |= self._between_rivals(request, fair)
        # Tools that split the vote still beat "no tool" together.
        return _routed(fair, no_tool * max(fair.values()) / mass, raw)

    def _between_rivals(self, request: str, scores: Scores) -> Scores:
        best = self._tools[max(scores, key=scores.__getitem__)]
        rivals = Toolset(
            tool
            for tool in self._tools
            if scores[tool.name] >= _RIVAL_SCORE * scores[best.name]
            and _overlap(tool, best) >= _RIVAL_OVERLAP
        )
        if len(rivals) < 2:
            return {}
        ballot = Ballot(self._client, RIVALS_SLOT, rivals, {name: inert(name) for name in rivals.names})
        bias = ballot.bias()
        by_name, _ = ballot.likelihoods(request)
        both = {name: math.sqrt(scores[name] * by_name[name] / bias[name]) for name in rivals.names}
        return _adding_to(sum(scores[name] for name in both), both)


class Ballot:
    """A prompt that shows tools under labels, and the labels' probabilities after it."""

    def __init__(self, client: Client, slot: str, tools: Toolset, labels: dict[str, str]) -> None:
        self._client, self._slot, self._labels = client, slot, labels
        examples = [_example(request, _NO_TOOL) for request in _NEEDS_NO_TOOL]
        for tool in tools:
            text = _Text.of(tool)
            examples.append(_example(f"{text.purpose} {tool.note[:_NOTE_CHARACTERS]}", labels[tool.name]))
            if text.ruled_out:
                examples.append(_example(text.ruled_out, _NO_TOOL))
        self.lead = client.render([{"role": "user", "content": _INSTRUCTION}]) + "".join(examples)

    def bias(self) -> Scores:
        """Each tool's score on a request that says nothing."""
        if len(self._labels) == 1:
            return dict.fromkeys(self._labels, 1.0)
        return self._client.memory.remembered(
            ("bias", self.lead), lambda: self.likelihoods(_CONTENT_FREE, count=3 * _TOKENS_SCORED)[0]
        )

    def likelihoods(
        self, request: str, after: tuple[str, str] | None = None, count: int = _TOKENS_SCORED
    ) -> tuple[Scores, float]:
        """The probability of each tool's label, and of "none". Each fork in their trie takes a pass."""
        context = _example(clip(after[0], _REQUEST_CHARACTERS), self._labels[after[1]]) if after else ""
        prompt = f"{self.lead}{context}Request: {_one_line(clip(request, _REQUEST_CHARACTERS))}\nTool:"
        paths = [self._tokens(label) for label in [*self._labels.values(), _NO_TOOL]]
        likelihoods = [0.0] * len(paths)

        def share_out(members: list[int], depth: int, mass: float) -> None:
            if len({tuple(paths[member]) for member in members}) == 1 or mass < _NEGLIGIBLE:
                for member in members:
                    likelihoods[member] = mass / len(members)
                return
            branches = defaultdict(list)
            for member in members:
                branches[paths[member][depth]].append(member)
            odds = dict.fromkeys(branches, 1.0)
            if len(branches) > 1:
                likely = self._client.next_tokens(self._slot, prompt, count, paths[members[0]][:depth])
                known = {token["id"]: math.exp(max(token["logprob"], -60)) for token in likely}
                odds = {token: known.get(token, min(known.values()) / 2) for token in branches}
            # Past the topic, only the names of the tools that share it are possible.
            scale = mass / sum(odds.values()) if depth else mass
            for token, branch in branches.items():
                share_out(branch, depth + 1, odds[token] * scale)

        share_out(list(range(len(paths))), 0, 1.0)
        return dict(zip(self._labels, likelihoods, strict=False)), likelihoods[-1]

    def _tokens(self, label: str) -> list[int]:
        # Some tokenizers split a word differently at the start of a text.
        cue, whole = self._client.tokens("Tool:"), self._client.tokens(f"Tool: {label}\n")
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(cue, whole, strict=False))
        return whole[len(list(shared)) :]


def choice(scores: Routed) -> str | None:
    """The likeliest tool, or None when no tool is likelier."""
    name = max(scores.probabilities, key=scores.probabilities.__getitem__)
    return name if scores.probabilities[name] > scores.no_tool else None


def _adding_to(total: float, scores: Scores) -> Scores:
    scale = total / sum(scores.values())
    return {name: value * scale for name, value in scores.items()}


def _routed(tools: Scores, no_tool: float, raw: Routed | None = None) -> Routed:
    total = sum(tools.values()) + no_tool
    return Routed({name: value / total for name, value in tools.items()}, no_tool / total, raw)


def _overlap(*tools: Tool) -> float:
    first, second = (set(words(f"{tool.name} {tool.description}")) for tool in tools)
    return len(first & second) / max(1, min(len(first), len(second)))


def _example(request: str, label: str) -> str:
    return f"Request: {_one_line(request)}\nTool: {label}\n\n"


def _one_line(text: str) -> str:
    return " ".join(inert(text).split())
