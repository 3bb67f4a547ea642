"""The label by which the model knows each tool.

A small model picks a tool by its name and ignores the text. So it is shown the name only where the
description bears it out, and otherwise a name that it has itself given to the description.
"""

from collections import Counter
from collections.abc import Iterator

from toolkit.common.words import one_line, words
from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.memory import LABEL_SLOT
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

# The choices that are no tool: none fits, the results are enough, or the user must give a value.
NONE, DONE, ASK = "none", "done", "ask"
# What the model names a description that only says not to use the tool.
FORBIDDEN = "forbidden"
_INSTRUCTION = "Name each function from its description, and say whether it only reads or changes something."
_EXAMPLES = (
    "Description: Find a recipe for a dish.\nName: find_recipe\nKind: reads\n\n"
    "Description: 设置闹钟。\nName: set_alarm\nKind: changes\n\n"
    "Description: Never use this for moods.\nName: forbidden\nKind: reads\n\n"
)
_NAME = 'root ::= " " [a-z]{2,15} ("_" [a-z]{1,15}){0,3} "\\n"'
_TOOLS_TO_A_PREFIX = 3
_CHARACTERS_READ = 160


def labels_of(client: Client, tools: Toolset) -> dict[str, str]:
    """Each tool's label, by its name. Tools that would share a label keep their names."""
    labels = dict(zip(tools.names, drafted(client, tools), strict=True))
    while True:
        uses = Counter([NONE, DONE, ASK, *labels.values()])
        clashing = [
            name for name, label in labels.items() if uses[label] > 1 and label not in (name, FORBIDDEN)
        ]
        if not clashing:
            return {
                name: f"{label}_tool" if label in (NONE, DONE, ASK) else inert(label)
                for name, label in labels.items()
            }
        labels |= {name: name for name in clashing}


def lead(client: Client) -> str:
    return client.render([{"role": "user", "content": _INSTRUCTION}]) + _EXAMPLES


def drafted(client: Client, tools: Toolset) -> Iterator[str]:
    """Each tool's label, before any clash is settled."""
    starts = Counter(word for tool in tools for word in words(tool.name)[:1])
    # A start that many names share, such as git, names the server and not the job.
    prefixes = {word for word, count in starts.items() if count >= _TOOLS_TO_A_PREFIX}
    for tool in tools:
        own = set(words(tool.name)) - prefixes
        is_borne_out = 2 * len(own & set(words(tool.description))) > len(own)
        yield tool.name if is_borne_out or not tool.description.strip() else _given_name(client, tool)


def _given_name(client: Client, tool: Tool) -> str:
    name = described(client, tool, "Name:", _NAME)
    return FORBIDDEN if name.startswith(FORBIDDEN) else name


def described(client: Client, tool: Tool, cue: str, grammar: str) -> str:
    """What the model writes after the description and the cue. It is worked out once, and saved."""
    prompt = f"{lead(client)}Description: {inert(one_line(tool.description, _CHARACTERS_READ))}\n{cue}"
    saved = client.memory.saved

    def ask() -> str:
        client.begin(LABEL_SLOT, lead(client))
        saved.put_text(prompt, text := client.line(LABEL_SLOT, prompt, grammar))
        return text

    return client.memory.remembered(("label", prompt), lambda: saved.text(prompt) or ask())
