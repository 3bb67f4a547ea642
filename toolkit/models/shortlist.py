"""Picking the few tools to offer when a model cannot take them all."""

from functools import lru_cache
from typing import TYPE_CHECKING

from toolkit.models.base import Model
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset
from toolkit.tools.words import words

if TYPE_CHECKING:
    import bm25s

# Models choose best among few tools, so a shortlist stays well under a provider's limit.
_LONGEST_SHORTLIST = 20
_EARLIER_PROMPT_WEIGHT = 0.3


def takes_all(tools: Toolset, model: Model) -> bool:
    return len(tools) <= model.max_tools and sum(map(model.tool_tokens, tools)) <= _budget(model)


def shortlist(tools: Toolset, model: Model, prompt: str, earlier_prompt: str = "") -> Toolset:
    """All the tools if the model can take them, or else the best matches, in their usual order."""
    if takes_all(tools, model):
        return tools
    budget = _budget(model)
    chosen: set[str] = set()
    # Half of what the model could take: a shortlist is new with each question, so it is never read ahead.
    length = min(max(1, model.max_tools // 2), _LONGEST_SHORTLIST)
    for tool in _ranked(tools, prompt, earlier_prompt)[:length]:
        cost = model.tool_tokens(tool)
        if cost <= budget or not chosen:
            budget -= cost
            chosen.add(tool.name)
    return tools.only(chosen)


def _budget(model: Model) -> int:
    return min(model.max_tool_tokens, model.window // 2)


def _ranked(tools: Toolset, prompt: str, earlier_prompt: str) -> list[Tool]:
    index = _index(tuple(map(_searchable_text, tools)))
    # The earlier prompt counts a little, since a follow-up may not name its subject again.
    now, before = (
        index.get_scores_from_ids(index.get_tokens_ids(words(p))) for p in (prompt, earlier_prompt)
    )
    scores = now + _EARLIER_PROMPT_WEIGHT * before
    return [tool for _, tool in sorted(zip(scores, tools, strict=True), key=lambda pair: -pair[0])]


def _searchable_text(tool: Tool) -> str:
    # The name is given twice: it says the most in the fewest words.
    choices = [str(choice) for schema in tool.properties.values() for choice in schema.get("enum") or []]
    return " ".join([tool.name, tool.name, tool.definition["description"], *tool.properties, *choices])


@lru_cache(maxsize=8)
def _index(texts: tuple[str, ...]) -> "bm25s.BM25":
    import bm25s

    index = bm25s.BM25()
    index.index([words(text) or ["_"] for text in texts], show_progress=False)
    return index
