"""Whether a value comes from the user. Small models fill in whatever parameter they are shown."""

import re
from functools import cached_property
from typing import Any

from toolkit.models.guided.client import Client
from toolkit.models.guided.translation import in_english
from toolkit.tools.tool import JsonObject
from toolkit.tools.words import is_chinese, words

_NUMERALS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


class Said:
    """A request, and the earlier text that it may draw on."""

    def __init__(self, client: Client, request: str, context: str = "") -> None:
        self._client, self._request = client, request
        self._is_chinese = is_chinese(request)
        self._words = _with_digits(f"{request}\n{context}")

    def mentions(self, value: Any) -> bool:
        found = words_of(value)
        return bool(found & self._words or (self._is_chinese and found & self._english_words))

    def asks_for(self, name: str, value: Any, schema: JsonObject) -> bool:
        if value is None or value == schema.get("default"):
            return False
        return self.mentions(name if isinstance(value, bool) else value)

    def may_ask_for(self, name: str, schema: JsonObject) -> bool:
        """False when `asks_for` would refuse every value, so that none needs to be written."""
        if schema.get("maxItems") == 0:
            return False
        if self._is_chinese:
            return True
        if isinstance(schema.get("enum"), list):
            return self.mentions(schema["enum"])
        if schema.get("type") in ("integer", "number"):
            return any(word.isdigit() for word in self._words)
        return schema.get("type") != "boolean" or self.mentions(name)

    def narrowed(self, schema: JsonObject) -> JsonObject:
        """An optional list of choices, cut to those that were named. The model would list them all."""
        items = schema.get("items")
        if not isinstance(items, dict) or not isinstance(items.get("enum"), list):
            return schema
        named = [choice for choice in items["enum"] if all(map(self.mentions, _meaningful_parts(choice)))]
        return schema | {"items": {"enum": named}, "maxItems": len(named)}

    @cached_property
    def _english_words(self) -> set[str]:
        """Asked in Chinese, the model often writes its values in English."""
        return _with_digits(in_english(self._client, self._request))


def words_of(value: Any) -> set[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {word for item in value for word in words_of(item)}
    return set(words(str(value)))


def _meaningful_parts(choice: Any) -> list[str]:
    return [part for part in re.split(r"[\W_]+", str(choice)) if words(part)] or [str(choice)]


def _with_digits(text: str) -> set[str]:
    spelled = {str(digit) for digit, word in enumerate(_NUMERALS) if re.search(rf"(?i)\b{word}\b", text)}
    return words_of(text) | spelled | set(re.findall(r"\d+", text))
