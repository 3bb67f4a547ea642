"""Cutting a description into the phrases of a heat map, in English and Chinese."""

import re

MAX_PHRASES = 12
_FEWEST_PHRASES = 3
_LONG_PHRASE_WORDS = 10
_CLAUSE_END = re.compile(r"""(?:[.!?;:,]["'”’)]*\s|[。！？；：，、\n][”’）」]*)\s*""")
# Two Chinese characters are about a word.
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}[^\w\s]*\s*|[^\s\u3400-\u9fff]+\s*|\s+")


def phrases(text: str) -> list[str]:
    """Pieces that join up to the text: its clauses, with long ones halved and the shortest joined."""
    ends = [found.end() for found in _CLAUSE_END.finditer(text)]
    pieces = [
        text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end
    ]
    while len(pieces) > MAX_PHRASES:
        at = min(range(len(pieces) - 1), key=lambda index: len(pieces[index]) + len(pieces[index + 1]))
        pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
    while 0 < len(pieces) < MAX_PHRASES:
        at, words = max(enumerate(map(_WORD.findall, pieces)), key=lambda pair: len(pair[1]))
        if len(words) <= (1 if len(pieces) < _FEWEST_PHRASES else _LONG_PHRASE_WORDS):
            break
        middle = len(words) // 2
        pieces[at : at + 1] = ["".join(words[:middle]), "".join(words[middle:])]
    return pieces
