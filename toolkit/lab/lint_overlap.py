"""Finding a tool whose description does not tell it from another's."""

import re
from collections import defaultdict
from functools import lru_cache

from toolkit.lab.lint_wording import specific_words
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

# Twins share their rarest words, so a tool is compared with a bounded number of others.
_RARE_WORDS = 3
_TOOLS_PER_WORD = 30
_SHARED = 0.75


@lru_cache(maxsize=8)
def _tools_by_word(tools: Toolset) -> dict[str, list[Tool]]:
    index = defaultdict(list)
    for tool in tools:
        for word in specific_words(tool.description):
            index[word].append(tool)
    return dict(index)


def twin_of(tool: Tool, tools: Toolset) -> Tool | None:
    """The closest such tool. `tool` may be an edited form of one in `tools`."""
    own, index = specific_words(tool.description), _tools_by_word(tools)
    shared = [word for word in own if any(other.name != tool.name for other in index.get(word, [])[:2])]
    rare = sorted(shared, key=lambda word: (len(index[word]), word))[:_RARE_WORDS]
    candidates = {other.name: other for word in rare for other in index[word][:_TOOLS_PER_WORD]}
    candidates.pop(tool.name, None)
    likeness = {name: _likeness(tool, other) for name, other in candidates.items()}
    for name in sorted(likeness, key=lambda name: -likeness[name]):
        other = candidates[name]
        if likeness[name] >= _SHARED and not _names(tool, other) and not _names(other, tool):
            return other
    return None


def _likeness(tool: Tool, other: Tool) -> float:
    ours, theirs = specific_words(tool.description), specific_words(other.description)
    # A word is the point of a tool where its name has it too ("merge"), or the other has its own ("decode").
    named = specific_words(tool.name) ^ specific_words(other.name)
    if (ours ^ theirs) & named or (ours - theirs and theirs - ours):
        return 0.0
    return len(ours & theirs) / len(ours | theirs)


def _names(tool: Tool, other: Tool) -> bool:
    """Whether the description points to the other tool, as in "for old mail, use search_archive"."""
    is_plain_word = other.name.isalpha() and other.name.islower()
    lead = r"(use|see|than|of|用)\W{0,2}" if is_plain_word else r"(?<![A-Za-z0-9_])"
    return bool(re.search(rf"{lead}{re.escape(other.name)}(?![A-Za-z0-9_])", tool.description))
