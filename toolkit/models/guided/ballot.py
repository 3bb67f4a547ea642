"""The routing prompt.

Each description is shown as an example request, labelled with its tool, and the real request comes last.
A small model that is given bare names picks by name and ignores the text. So a label starts with the topic
that the model itself finds in the description ("math calculate").
"""

from itertools import takewhile

from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.conversation import clip
from toolkit.models.guided.count import Count
from toolkit.models.guided.memory import ROUTING_SLOT
from toolkit.models.guided.topics import NO_TOOL, Text, flat, topic_of
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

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

    def count(self, request: str, after: tuple[str, str] | None = None) -> Count:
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


def _example(request: str, label: str) -> str:
    return f"Request: {flat(request)}\nTool: {label}\n\n"
