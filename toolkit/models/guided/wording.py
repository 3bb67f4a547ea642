"""The small words, in English and Chinese, that join requests or lean on what came before."""

import re

_JOINT = re.compile(
    r'(?P<quoted>"[^"]*"|“[^”]*”)'
    r"|(?=\b(?:then|after that)\b|然后|接着)|\b(?:and|also)\b|[?;。？；，]|[.!]\s|并且?|以及|还有|顺便|和",
    re.IGNORECASE,
)
_LISTS_THINGS = re.compile(r"\b(and|or|vs|versus|both|each)\b|, |[;，；、和与跟及]|[?？]\s*\w", re.IGNORECASE)
_SEQUENCE = re.compile(r"\b(then|after that)\b|然后|接着", re.IGNORECASE)
_POINTER = re.compile(
    r"\b(the|that|this) (result|answer|total|number|summary)\b|\b(them|those)\b|它|这个?结果|结果"
    r"|(?<!\bis )(?<!\bwill )\b(it|that|this(?=\W*$| to\b| by\b))\b(?!['’]| is\b)",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"^\W*((and|now|then|also|same|what about|how about)\b\W*|那么?|再|还有|然后)+", re.IGNORECASE
)
_ELLIPSIS = re.compile(
    r"^\W*((plus|minus|times|divided|multiplied|squared)\b|[乘除]以|加上|减去)|呢\W*$|\bthere\W*$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def clauses(text: str) -> list[str]:
    parts, start = [], 0
    for joint in _JOINT.finditer(text):
        if not joint["quoted"]:
            parts.append(text[start : joint.start()])
            start = joint.end()
    return [part.strip(" ,") for part in [*parts, text[start:]] if re.search(r"\w", part)]


def lists_things(text: str) -> bool:
    return bool(_LISTS_THINGS.search(_OPENER.sub("", text)))


def refers_back(text: str) -> bool:
    return bool(_POINTER.search(text) or _SEQUENCE.search(text))


def is_follow_up(text: str) -> bool:
    """Whether a question makes little sense without the one before."""
    first = next(iter(clauses(text)), "")
    points_early = _POINTER.search(" ".join(first.split()[:4])[:40])
    return bool(_OPENER.search(text) or _ELLIPSIS.search(text) or points_early)


def continued(text: str, given: str, result: str) -> str:
    """The follow-up with its missing operand, if the last call turned what it was `given` into one number.

    "And minus 2?" after 44 becomes "44 minus 2?". A small model would start again from the old operands.
    """
    new = set(_NUMBER.findall(result)) - set(_NUMBER.findall(given))
    if len(new) != 1:
        return text
    number, rest = new.pop(), _OPENER.sub("", text)
    if _POINTER.search(rest):
        return f"Take {number} and {rest}"
    lacks_operand = len(_NUMBER.findall(rest)) == 1 and not re.match(r"(?i)\d|(the|what|how)\b", rest)
    return f"{number} {rest}" if lacks_operand else text
