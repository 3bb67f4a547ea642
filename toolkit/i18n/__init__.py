"""All text that a user reads. The key `area.name` is `name` in `<language>/<area>.toml`."""

import locale
import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = {"en": "English", "zh": "中文"}

# A new thread starts in English: start it with `toolkit.common.stop.spawn` to keep the caller's language.
current_language: ContextVar[str] = ContextVar("language", default="en")


def language_of(name: str | None) -> str:
    """The supported language for a locale such as `zh-CN` or `zh_TW.UTF-8`."""
    code = (name or "")[:2].lower()
    return code if code in LANGUAGES else "en"


def system_language() -> str:
    """The user's language, from the variables that a shell sets, or else from Windows' display language."""
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
    if name is None and sys.platform == "win32":
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage())
    return language_of(name)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = current_language.set(language)
    try:
        yield
    finally:
        current_language.reset(token)


@cache
def catalogue(language: str, area: str) -> dict[str, Any]:
    with (Path(__file__).parent / language / f"{area}.toml").open("rb") as file:
        return tomllib.load(file)


def entry(key: str) -> Any:
    """The text, list or table at a dotted key, in the current language."""
    area, *path = key.split(".")
    found: Any = catalogue(current_language.get(), area)
    for name in path:
        found = found[name]
    return found


def t(key: str, /, **values: object) -> str:
    """The text at a key, with its `{placeholders}` filled."""
    text: str = entry(key)
    return text.format(**values) if values else text


class InputError(ValueError):
    """Something the user gave cannot be used. The message is translated and names the cause."""
