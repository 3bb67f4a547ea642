"""What routing reads of a description, and the one word that the model finds for it."""

import re
from dataclasses import dataclass

from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.memory import TOPIC_SLOT
from toolkit.tools.tool import Tool
from toolkit.tools.words import estimate_tokens

NO_TOOL = "none"
_INSTRUCTION = "Give the topic of each tool in one noun."
_EXAMPLES = (
    "Tool: Find a recipe for a dish, with cooking times.\nTopic: recipe\n\n"
    "Tool: 设置闹钟。\nTopic: alarm\n\n"
    "Tool: Get the current price of a share.\nTopic: stock\n\n"
)
# Such words would draw every request that is about the present.
_NO_TOPIC = {NO_TOOL, "current", "latest", "recent", "live", "real", "new"}
# A description opens with its purpose, so sentences are read only until they come to this many tokens.
_OPENING_TOKENS = 11
_MAX_CHARACTERS = 300

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；\n])|, (?=(?:but )?(?:not|never) )|，(?=不|请勿)")
_RULES_OUT = re.compile(
    r"^\W*(but )?(never|not (for|to|when|meant)|do not|don['’]t|avoid)\b"
    r"|\b(not|never) (be )?(used?|call(ed)?)\b|不要|不[可能得]?用于|不适用|请勿|切勿|禁止",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Text:
    purpose: str
    # "Never use it for…" would draw such requests if it stood as an example of the tool.
    ruled_out: str

    @classmethod
    def of(cls, tool: Tool) -> "Text":
        sentences = _sentences(tool.description)
        ruled_out = " ".join(filter(_RULES_OUT.search, sentences))
        if not ruled_out:
            return cls(flat(tool.description) or re.sub(r"[\W_]+", " ", tool.name), "")
        purpose = " ".join(sentence for sentence in sentences if not _RULES_OUT.search(sentence))
        return cls(purpose or "Unused.", ruled_out)


def lead(client: Client) -> str:
    return client.render([{"role": "user", "content": _INSTRUCTION}]) + _EXAMPLES


def is_known(client: Client, tool: Tool) -> bool:
    return client.memory.shelf.text(_prompt(client, Text.of(tool).purpose)) is not None


def topic_of(client: Client, text: str) -> str:
    """The word for what the text says. A tool's name plays no part."""
    prompt, shelf = _prompt(client, text), client.memory.shelf

    def ask() -> str:
        client.begin(TOPIC_SLOT, lead(client))
        likely = client.next_tokens(TOPIC_SLOT, prompt, 20)
        found = (token["token"][1:] for token in likely if re.fullmatch(" [A-Za-z]{3,}", token["token"]))
        topic = next((word for word in found if word.lower() not in _NO_TOPIC), "tool")
        shelf.put_text(prompt, topic)
        return topic

    return client.memory.remembered(("topic", prompt), lambda: shelf.text(prompt) or ask())


def flat(text: str) -> str:
    return " ".join(inert(text).split())


def _prompt(client: Client, text: str) -> str:
    opening = ""
    for sentence in _sentences(text):
        if estimate_tokens(opening) < _OPENING_TOKENS:
            opening += f" {sentence}"
    return f"{lead(client)}Tool:{opening[:_MAX_CHARACTERS]}\nTopic:"


def _sentences(text: str) -> list[str]:
    return list(filter(None, map(flat, _SENTENCE_END.split(text))))
