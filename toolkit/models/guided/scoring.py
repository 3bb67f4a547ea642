"""How likely the model finds each of some words as the next one in a prompt."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

from toolkit.models.guided.client import Client
from toolkit.models.guided.memory import LOG_SLOT, shared_length

# The server lists the likeliest tokens only: this many beyond those that are wanted.
_SPARE_TOKENS = 30
# Words that start alike, and trail the best by this factor, share their probability unread.
_HOPELESS = 4


def tokens_after(client: Client, line: str, word: str) -> tuple[int, ...]:
    """The tokens with which the model would add the word to the line."""
    whole = client.tokens(f"{line} {word}")
    return tuple(whole[shared_length(client.tokens(line), whole) :])


def starts(
    client: Client, text: str, line: str, words: Collection[str], slot: str = LOG_SLOT
) -> dict[str, float]:
    """The probability of each word's first token, after `text` and an unfinished line."""
    firsts = {word: tokens_after(client, line, word)[0] for word in words}
    odds = _odds(client, text + line, (), set(firsts.values()), slot)
    return {word: odds[token] for word, token in firsts.items()}


def probabilities(
    client: Client, text: str, line: str, words: Collection[str], rest: str | None = None
) -> dict[str, float]:
    """Each token takes a pass, so only those are read at which words that could win part from each other.

    `rest` is one of the words. It also gets the probability of starting any word that is not among them.
    """
    paths = {word: tokens_after(client, line, word) for word in words}
    found: dict[str, float] = {}
    groups: list[tuple[float, int, list[str]]] = [(1, 0, list(words))]
    while groups:
        groups.sort()
        share, depth, alike = groups.pop()
        if len({paths[word] for word in alike}) == 1 or share < max([0, *found.values()]) / _HOPELESS:
            found |= dict.fromkeys(alike, share / len(alike))
            continue
        branches: dict[int | None, list[str]] = defaultdict(list)
        for word in alike:
            branches[paths[word][depth] if depth < len(paths[word]) else None].append(word)
        leftover = paths[rest][0] if rest and not depth and branches[paths[rest][0]] == [rest] else None
        odds = _branch_odds(client, text + line, paths[alike[0]][:depth], list(branches), leftover)
        groups += [(share * odds[token], depth + 1, branch) for token, branch in branches.items()]
    return {word: found[word] for word in words}


def _branch_odds(
    client: Client, prompt: str, start: Sequence[int], tokens: list[int | None], leftover: int | None
) -> dict[int | None, float]:
    """None is a word that ends here. It gets what does not go on, so no end token need be known."""
    if len(tokens) == 1:
        return {tokens[0]: 1}
    going_on = _odds(client, prompt, start, {token for token in tokens if token is not None})
    odds: dict[int | None, float] = dict(going_on.items())
    if leftover in tokens:
        odds[leftover] = odds.get(leftover, 0) + max(1e-9, 1 - sum(odds.values()))
    return {token: value / sum(odds.values()) for token, value in odds.items()}


def _odds(
    client: Client, prompt: str, start: Sequence[int], tokens: set[int], slot: str = LOG_SLOT
) -> dict[int, float]:
    likely = client.next_tokens(slot, prompt, len(tokens) + _SPARE_TOKENS, start)
    known = {token["id"]: math.exp(max(token["logprob"], -60)) for token in likely}
    return {token: known.get(token, min(known.values()) / 2) for token in tokens}
