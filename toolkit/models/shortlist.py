"""Picking the few tools to offer when a model cannot take them all."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from toolkit.common.words import spaced, words
from toolkit.models.base import Model
from toolkit.models.embedded.meaning import encoder
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

if TYPE_CHECKING:
    import bm25s

_EARLIER_PROMPT_WEIGHT = 0.3
_ADDED_BY_A_RESULT = 3
_RESULT_CHARACTERS = 300
# In fusing two rankings, place p counts 1 / (this + p).
_RANK_OFFSET = 10


def takes_all(tools: Toolset, model: Model) -> bool:
    return len(tools) <= model.max_tools and sum(map(model.tool_tokens, tools)) <= _budget(model)


def shortlist(
    tools: Toolset, model: Model, prompt: str, earlier_prompt: str = "", results: Sequence[str] = ()
) -> Toolset:
    """All the tools if the model can take them, or else the best matches, in their usual order.

    Each round's results add a few more, at the end, so that what the model has read stays as it was.
    """
    if takes_all(tools, model):
        return tools
    chosen: list[Tool] = []
    queries = [(prompt, earlier_prompt), *((result[:_RESULT_CHARACTERS], prompt) for result in results)]
    for query, context in queries:
        length = min(_ADDED_BY_A_RESULT if chosen else model.shortlist_length, model.max_tools - len(chosen))
        budget, added = _budget(model) - sum(map(model.tool_tokens, chosen)), set[str]()
        taken = {tool.name for tool in chosen}
        for tool in [tool for tool in ranked(tools, query, context) if tool.name not in taken][:length]:
            if (cost := model.tool_tokens(tool)) <= budget or not (chosen or added):
                budget -= cost
                added.add(tool.name)
        chosen += tools.only(added)
    return Toolset(chosen)


def _budget(model: Model) -> int:
    return min(model.max_tool_tokens, model.window // 2)


def ranked(tools: Toolset, query: str, context: str = "") -> list[Tool]:
    """By words and by meaning. The context counts a little, since a follow-up may not name its subject."""
    fused = [0.0] * len(tools)
    for scorer in (_by_words, _by_meaning):
        if now := scorer(tools, query):
            before = (context and scorer(tools, context)) or [0.0] * len(tools)
            scores = [one + _EARLIER_PROMPT_WEIGHT * other for one, other in zip(now, before, strict=True)]
            best = sorted((n for n, score in enumerate(scores) if score > 0), key=lambda n: -scores[n])
            for place, number in enumerate(best):
                fused[number] += 1 / (_RANK_OFFSET + place)
    return [tool for _, tool in sorted(zip(fused, tools, strict=True), key=lambda pair: -pair[0])]


def _by_words(tools: Toolset, query: str) -> list[float] | None:
    index = _index(tuple(map(_searchable_text, tools)))
    return list(index.get_scores_from_ids(index.get_tokens_ids(words(query))))


def _by_meaning(tools: Toolset, query: str) -> list[float] | None:
    return encoder().closeness(query, [f"{spaced(tool.name)}: {tool.description}" for tool in tools])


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
