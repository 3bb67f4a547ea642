"""Descriptions made from cases alone: what a tool's prompts have in common, and a few of them quoted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise, product

from toolkit.common.words import estimate_tokens, is_chinese, one_line, words
from toolkit.i18n import speaking, t
from toolkit.lab.arguments import is_plain
from toolkit.lab.lint_wording import BOAST
from toolkit.lab.results import Result
from toolkit.tools.tool import Tool, to_json

_KEYWORDS = 5
_NEIGHBOURS = 2
_EXAMPLE_TOKENS = 24
_VALUES_QUOTED = 2
# A keyword must be this much likelier in the tool's own prompts than anywhere else.
_OWN_SHARE = 0.7
_SURFACE = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]{3,}")
# Chinese keywords are pairs of characters, and a pair with one of these is seldom a word.
_GRAMMAR = re.compile("[我你他她它们这那哪个有什么怎是在和与把给帮请一多少几要不]")
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
# Descriptions get published, so addresses and long numbers from the cases stay out of them.
_PRIVATE = re.compile(r"[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]*[A-Za-z]|https?://[!-~]+|\d{7,}")


@dataclass(frozen=True)
class Recipe:
    keywords: bool = True
    examples: int = 3
    counterexamples: int = 0


# In the order in which a search tries them. A counterexample can also put off a tool's own prompts.
RECIPES = (
    Recipe(),
    Recipe(keywords=False),
    Recipe(counterexamples=2),
    Recipe(examples=0),
    Recipe(examples=6),
)


class Miner:
    def __init__(self, results: Sequence[Result]) -> None:
        self._results = [r for r in results if r.outcome != "error"]
        self._prompts_with = Counter(stem for r in self._results for stem in set(words(r.case.prompt)))
        self._weights = cache(self._weigh)

    def describe(self, tool: Tool, recipe: Recipe, room: int) -> str:
        """The tool's own description, and about `room` more tokens at most."""
        own = [result for result in self._results if tool.name in result.case.names]
        false_calls = [r for r in self._results if r.choice == ((), (tool.name,))]
        weights = self._weights(tool.name)
        own = [result for result in own if not self._may_be_mislabelled(result, weights)]
        parts: dict[str, list[str]] = {
            "keywords": [],
            "after": [],
            "before": [],
            "examples": [],
            "not_for": [],
        }
        wishes = list(_neighbours(own, tool.name))
        wishes += [("keywords", word) for word in _keywords(own, weights, tool) if recipe.keywords]
        wishes += [("not_for", _excerpt(r.case.prompt, {})) for r in false_calls[: recipe.counterexamples]]
        wishes += [("examples", example) for example in _examples(own, weights, recipe.examples)]
        for part, text in wishes:
            if (cost := estimate_tokens(text) + 2) <= room and not BOAST.search(text):
                room -= cost
                parts[part].append(text)
        return _joined(tool.description, parts, "".join(parts["examples"]))

    def _may_be_mislabelled(self, result: Result, weights: dict[str, float]) -> bool:
        """Another tool took the prompt, and it reads like that tool's. Quoting it would blur the two."""
        taken_by = set(result.choice.routed) - set(result.case.names)
        if not taken_by:
            return False
        theirs = self._weights(min(taken_by))
        stems = set(words(result.case.prompt))
        # A word that only this prompt has weighs 1, and says nothing.
        like_them, like_own = (
            sum(side[s] for s in stems if side.get(s, 0) > 1) for side in (theirs, weights)
        )
        return like_them > like_own

    def _weigh(self, name: str) -> dict[str, float]:
        """How well each word marks out a tool's prompts from the rest."""
        own = [result for result in self._results if name in result.case.names]
        counts = Counter(stem for result in own for stem in dict.fromkeys(words(result.case.prompt)))
        shares = {stem: count / self._prompts_with[stem] for stem, count in counts.items()}
        return {stem: counts[stem] * share for stem, share in shares.items() if share >= _OWN_SHARE}


def describe_parameter(tool: Tool, name: str, wrong: Sequence[Result]) -> str:
    """The parameter's own description, and the values that it should have had in these cases."""
    notes = []
    for result in wrong:
        value = result.mistake.unmet.get(name) if result.mistake else None
        if isinstance(value, dict) and "$exact" in value:
            value = value["$exact"]
        if value is not None and is_plain(value) and not _PRIVATE.search(to_json(value)):
            notes.append((_excerpt(result.case.prompt, {}), one_line(to_json(value), 4 * _EXAMPLE_TOKENS)))
    text = str(tool.properties[name].get("description", ""))
    with speaking("zh" if is_chinese(text or tool.description) else "en"):
        quoted = [t("lab.mined.value", prompt=p, value=v) for p, v in dict(notes).items()][:_VALUES_QUOTED]
    return _joined(text, {"values": quoted}, tool.description)


def _neighbours(own: Sequence[Result], name: str) -> Iterator[tuple[str, str]]:
    """The tools that come just before and just after this one in its tasks."""
    pairs = Counter(
        (first, second)
        for result in own
        for earlier, later in pairwise(result.case.stages)
        for first, second in product(chain(*earlier), chain(*later))
        if first != second and name in (first, second)
    )
    for (first, second), _ in pairs.most_common(_NEIGHBOURS):
        yield ("after", first) if second == name else ("before", second)


def _keywords(own: Sequence[Result], weights: dict[str, float], tool: Tool) -> list[str]:
    """Words that several of the prompts share, as their writers spelt them."""
    spellings: dict[str, str] = {}
    for result in own:
        for run in _SURFACE.findall(_PRIVATE.sub(" ", result.case.prompt)):
            stems = words(run)
            if is_chinese(run):
                spellings |= {stem: stem for stem in stems if not _GRAMMAR.search(stem)}
            elif len(stems) == 1:
                spellings.setdefault(stems[0], run.lower())
    known = set(words(tool.description))
    shared = [stem for stem in spellings if weights.get(stem, 0) > 1 and stem not in known]
    return [spellings[stem] for stem in sorted(shared, key=lambda stem: -weights[stem])[:_KEYWORDS]]


def _examples(own: Sequence[Result], weights: dict[str, float], count: int) -> list[str]:
    """Misrouted prompts first, and each time the one that adds the most to those before it."""
    is_missed = {_excerpt(result.case.prompt, weights): not result.is_correct for result in own}
    stems = {example: set(words(example)) for example in is_missed}
    unseen, chosen = dict(weights), list[str]()
    while stems and len(chosen) < count:
        best = max(stems, key=lambda e: (is_missed[e], sum(unseen.get(s, 0) for s in sorted(stems[e]))))
        for stem in stems.pop(best):
            unseen.pop(stem, None)
        chosen.append(best)
    return chosen


def _excerpt(prompt: str, weights: dict[str, float]) -> str:
    """The prompt if it is short, or else the start of its most telling sentence."""
    text = " ".join(_PRIVATE.sub(_stand_in, prompt).split())
    if estimate_tokens(text) > _EXAMPLE_TOKENS:
        text = max(_SENTENCE.split(text), key=lambda part: sum(weights.get(s, 0) for s in words(part)))
    text = text[: 4 * _EXAMPLE_TOKENS + 4]
    while estimate_tokens(text) > _EXAMPLE_TOKENS:
        text = re.sub(r"\s+[!-~]+$|\s*.$", "", text)
    return text.strip(' ,.?!;，。？！；"“”')


def _stand_in(private: re.Match[str]) -> str:
    return (
        "https://example.com" if "://" in private[0] else "name@example.com" if "@" in private[0] else "123"
    )


def _joined(description: str, parts: dict[str, list[str]], context: str) -> str:
    """In the description's language, or in that of `context` where there is no description."""
    text = description.strip()
    with speaking("zh" if is_chinese(text or context) else "en"):
        for part, items in parts.items():
            if not items:
                continue
            if text and text[-1] not in ".!?。！？":
                text += t("lab.mined.full_stop")
            quoted = (
                [t("lab.mined.quote", text=i) for i in items] if part in ("examples", "not_for") else items
            )
            text += t(f"lab.mined.{part}", items=t("lab.mined.comma").join(quoted))
    return text.strip() if any(parts.values()) else description
