"""A text that a model has read, and whether a value is a true copy from it."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal

from toolkit.common.numbers import Numbers
from toolkit.common.words import is_chinese, words
from toolkit.tools.tool import to_json

Identifier = Literal["id", "address", "path"]

# Chinese, Japanese and Thai have no spaces, so a value may begin and end at any of their characters.
_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u9fff]"
# What may not stand before a copy, and what may not join it to a letter after it.
_LONGER = {
    None: (rf"(?<!{_LETTER})", ""),
    "id": (rf"(?<!{_LETTER})(?<!{_LETTER}[-_.])", "[-_.]?"),
    "address": (rf"(?<!{_LETTER})(?<!{_LETTER}[-_.+@])", "[-_.+@]?"),
    "path": (rf"(?<!{_LETTER})(?<![/\\])(?<!{_LETTER}[-_.])", "[-_.]?"),
}
_PHONE_GAP = re.compile(r"(?<=\d)[ ().-]{1,2}(?=\d)")


def leaves(value: Any, *, with_keys: bool = True) -> Iterator[str]:
    """The keys and values in some JSON, as texts."""
    if isinstance(value, dict):
        value = [each for pair in value.items() for each in pair] if with_keys else list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from leaves(child, with_keys=with_keys)
    else:
        yield value if isinstance(value, str) else to_json(value)


class Passage:
    def __init__(self, text: str) -> None:
        if text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):  # JSON's escapes would hide a copy.
                text = " ; ".join(leaves(json.loads(text)))
        self._text = _folded(text)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self._text)

    def has(self, value: str, identifier: Identifier | None = None) -> bool:
        """Whether the value stands here whole, and not as a part of a longer word or identifier."""
        text, value = self._text, _folded(value)
        if identifier == "address" and not re.search("[a-z]", value):
            text, value = _PHONE_GAP.sub("", text), re.sub(r"\D", "", value)
        elif identifier in ("address", "path"):
            value = re.sub(r"^https?://|(?<=.)/$", "", value)
        if not re.search(r"\w", value) or value not in text:
            return False
        before, joiner = _LONGER[identifier]
        if not identifier and not re.match(_LETTER, value):
            before = ""
        after = rf"(?!{joiner}{_LETTER})" if identifier or re.match(_LETTER, value[-1]) else ""
        return bool(re.search(before + re.escape(value) + after, text))

    def rewords(self, value: str) -> bool:
        """Whether a value may be its words in another form: a singular, or a translation from Chinese."""
        is_translation = is_chinese(self._text) and not is_chinese(value) and not re.search(r"\d", value)
        return is_translation or set() < set(words(value)) <= set(words(self._text))


def _folded(text: str) -> str:
    # The Chinese comma never groups digits, as the plain one that it folds to does.
    return " ".join(unicodedata.normalize("NFKC", text.replace("，", " ， ")).casefold().split())
