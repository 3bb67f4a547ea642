"""Measuring and splitting text, in English and Chinese, with no model."""

import re
import unicodedata

import Stemmer

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HAN = "\u3400-\u9fff"
_RUNS = re.compile(rf"([{_HAN}]+)|([^\W_{_HAN}]+)")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_FILLER_CHARACTERS = re.compile("[的了吗呢吧啊]")
_STOP_WORDS = frozenset(
    "a about an and any are as at be but by can could do does for from has have how i if in into is it its "  # noqa: SIM905
    "me my of on or our please s so some that the their them then there these they this to us was we were "
    "what when which who will with would you your".split()
)


def is_chinese(text: str) -> bool:
    """Whether it has any Chinese character."""
    return bool(_HAN_CHARACTER.search(text))


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def one_line(text: str, length: int = 100) -> str:
    return clipped(" ".join(text.split()), length)


def estimate_tokens(text: str) -> int:
    """About four ASCII characters to a token, and a token for each Chinese character."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return wide + (len(text) - wide + 3) // 4


def spaced(name: str) -> str:
    """A name such as `get_userId` as separate words."""
    return " ".join(re.split(r"[\W_]+", _CAMEL_HUMP.sub(" ", name))).strip()


def words(text: str) -> list[str]:
    """The stems of the words that carry meaning. Chinese has no spaces, so it gives character pairs."""
    text = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", text)).lower()
    # A stemmer must not be shared between threads.
    stemmer = Stemmer.Stemmer("english", 0)
    found: list[str] = []
    for han, word in _RUNS.findall(_FILLER_CHARACTERS.sub(" ", text)):
        if han:
            found += [han[start : start + 2] for start in range(max(1, len(han) - 1))]
        elif word not in _STOP_WORDS:
            found.append(stemmer.stemWord(word))
    return found
