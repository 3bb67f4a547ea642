"""The one place that knows the program's secrets and takes them out of text and data.

A secret is a value that the user configured: in the environment, for an endpoint or for an MCP server.
Its name and its value must both say that it is one, since masking a mere setting would corrupt data.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar, cast
from urllib.parse import quote, quote_plus, unquote

MASK = "***"

_T = TypeVar("_T")

_SHORTEST = 6
# A shorter secret may be part of an honest word or number, so it is masked only where it stands alone.
_UNMISTAKABLE_CHARS = 12
# Names are matched as words in snake case.
_PASSWORD = r"(pass(word|wd|phrase)|(?<=_)pwd|\bpass|(?<=_)pass)"
_CREDENTIAL = (
    rf"({_PASSWORD}|(api|access|secret|private|auth|license|subscription)_?key|secret|token"
    r"|authorization|cookie|credentials?)"
)
# `GROUP_KEY` and `TOKEN_LIMIT` have such names too, so the value must also look generated.
_PERHAPS_CREDENTIAL = rf"{_CREDENTIAL}_|(keys?|(^|_)(auth|pat|sig|signature|appid))$"
_SETTING = r"(sort|partition|primary|foreign|cache|project|public)_key$|_(name|model|file|type|mode)$"
_GENERATED = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.~-]{12,}|(?=.*[a-z][A-Z])[\w+/=-]{20,}", re.ASCII)
# What people and manuals write where a key is demanded but not checked, and what settings are set to.
_FILLER_WORD = (
    "a|any|anything|api|auto|bearer|change|changeme|cpp|default|disabled|dummy|empty|enabled|example|fake|false"
    "|here|ignored|is|key|llama|llamacpp|lm|lmstudio|local|localhost|me|mysql|na|needed|no|none|not|null|ollama"
    "|ai|foo|foobar|gpt4all|include|koboldcpp|litellm|llamafile|localai|sglang|xinference"
    "|openai|password|placeholder|postgres|required|secret|sk|studio|test|token|true|unused|used|vllm|x+|your"
)
_PLACEHOLDER = re.compile(rf"(({_FILLER_WORD})([\W_]+|$))+|[<\[{{$].*[>\]}}]|\W+", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(?:://|^(?=\S+@tcp\())([^\s/:@]*):([^\s/]+)@")
# As in https://TOKEN@github.com.
_URL_TOKEN = re.compile(r"://([\w-]{20,})(?::[^\s/@]*)?@")
_URL_PARAMETER = re.compile(r"[?&]([\w.-]+)=([^\s&#\"')]+)")
# A setting inside another: `--token=…`, `Authorization: Bearer …`, `Password=…;` or JSON.
_INNER_SETTING = re.compile(r"""(?=(?<![\w-])([\w-]+)["']?\s*[=:]\s*["']?((?:\w+ )?[^\s"';&,]{1,4096}))""")
_WELL_KNOWN_KEY = re.compile(
    r"\b(?:sk[-_]|gh[pousr]_|github_pat_|glpat-|hf_|xox[bp]-|AIza)[\w-]{16,}", re.ASCII
)

_remembered: frozenset[str] = frozenset()


class Mask:
    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __call__(self, value: _T) -> _T:
        """Text or JSON data with the secrets replaced. It is the same object if it has none."""
        if not self._spellings:
            return value
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        found = [_pattern(spelling) for spelling in self._spellings if spelling in text]
        return cast(_T, _replaced(value, re.compile("|".join(found)))) if found else value


def remember(settings: Mapping[str, str]) -> Mask:
    """Mask the secrets among these named values from now on. Returns a mask of them alone."""
    global _remembered
    found = set(_secrets_in(settings.items()))
    _remembered |= found
    return Mask(found)


def masked(value: _T, also: Mapping[str, Any] | None = None) -> _T:
    """Text or JSON data without any known secret, nor those among the named values in `also`."""
    known = _mask_of(tuple(os.environ.items()), _remembered)
    named = [(name, str(each)) for name, each in (also or {}).items()]
    return known(Mask(_secrets_in(named))(value) if named else value)


def masked_error(text: str) -> str:
    """An error may also quote a URL whose key is written in a tool's code, where no setting shows it."""
    return masked(Mask(_in_urls(text))(text))


@lru_cache(maxsize=1)
def _mask_of(environment: tuple[tuple[str, str], ...], remembered: frozenset[str]) -> Mask:
    return Mask([*_secrets_in(environment), *remembered])


def _secrets_in(settings: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in settings:
        for named in [(name, value), *_INNER_SETTING.findall(value)]:
            yield from _if_secret(*named)
        yield from _in_urls(value)
        yield from filter(_GENERATED.fullmatch, _WELL_KNOWN_KEY.findall(value))
        if re.search("webhook|mcp_url", name, re.IGNORECASE):  # Such addresses hold their key in the path.
            yield from (part for part in value.split("/") if len(part) >= 20 and _GENERATED.fullmatch(part))


def _in_urls(text: str) -> Iterator[str]:
    yield from filter(_GENERATED.fullmatch, _URL_TOKEN.findall(text))
    passwords = [("password", password) for user, password in _URL_PASSWORD.findall(text) if password != user]
    for name, value in passwords + _URL_PARAMETER.findall(text):
        yield from _if_secret(name, value)
        yield from _if_secret(name, unquote(value))


def _if_secret(name: str, value: str) -> Iterator[str]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower().strip("_")
    # The token of "Bearer TOKEN" may be quoted alone.
    value = re.sub(r"(?i)^(bearer|basic|token) +", "", value.strip())
    if re.search(f"{_PASSWORD}$", name):
        is_secret = len(value) >= _SHORTEST
    elif re.search(f"{_CREDENTIAL}$", name):
        is_secret = len(value) >= (_UNMISTAKABLE_CHARS if value.isdecimal() else _SHORTEST)
    else:
        may_be = re.search(_PERHAPS_CREDENTIAL, name) and not re.search(_SETTING, name)
        is_secret = bool(may_be and _GENERATED.fullmatch(value))
    is_a_path = is_secret and os.sep in value and os.path.exists(value)  # noqa: PTH110 (it never raises)
    if is_secret and not is_a_path and not _PLACEHOLDER.fullmatch(value):
        yield value


def _spellings(secret: str) -> set[str]:
    """As it is, and as a URL or JSON would quote it."""
    spellings = {secret, json.dumps(secret, ensure_ascii=False)[1:-1], secret.replace("/", "\\/")}
    with suppress(UnicodeEncodeError):
        spellings |= {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    return spellings


def _pattern(spelling: str) -> str:
    pattern = re.escape(spelling)
    return pattern if len(spelling) >= _UNMISTAKABLE_CHARS else rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])"


def _replaced(value: Any, secret: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {_replaced(key, secret): _replaced(item, secret) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, secret) for item in value]
    return secret.sub(MASK, value) if isinstance(value, str) else value
