"""Reading an answer's Markdown: which parts are prose, code, maths and figures."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from toolkit.tools.origins import Part

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# What is not prose. As in Pandoc, $5 and $10 are no formula.
_APART = re.compile(
    r"(?P<code>```.*?(?:```|\Z)|`[^`\n]+`)"
    r"|(?:\\\[|\$\$)(?P<display>.{1,2000}?)(?:\\\]|\$\$)"
    r"|\\\((?P<inline>.{1,2000}?)\\\)"
    r"|(?<![\\0-9A-Za-z])\$(?P<dollars>[^\s$](?:[^$\n\u3000-\u9fff\uff0c]{0,500}[^\s$\\])?)\$(?![0-9A-Za-z{])"
    r"|(?P<address>https?://[!-~]+|[\w.+-]{1,64}@[\w.-]+|^[ \t]*\d+[.)] )",
    re.DOTALL | re.MULTILINE,
)
# Images, dollar amounts, and the marks in x*y*z, 2**3 and 10~20.
_SURPRISES = re.compile(
    r"(?<!\\)(?:(?<=!)\[|\$|(?<=[0-9A-Za-z)])\*(?=[0-9A-Za-z(])|(?<!~)~(?!~))"
    r"|(?<=[0-9A-Za-z)])\*\*(?=[0-9A-Za-z(])"
)


@dataclass(frozen=True)
class Formula:
    latex: str
    is_block: bool


@dataclass(frozen=True)
class Figure:
    place: int
    part: Part


@dataclass(frozen=True)
class Code:
    markdown: str


def answer_pieces(text: str, figures: Mapping[int, Part]) -> Iterator[str | Code | Formula | Figure]:
    """Prose comes as Markdown, less what loads from the network or turns plain text into something else.

    Each of `figures` is under its place in the text.
    """
    end = 0
    for apart in _APART.finditer(text):
        yield from _prose(text, end, apart.start(), figures)
        end = apart.end()
        if apart["code"]:
            yield Code(apart["code"])
        elif apart["address"]:
            yield from _prose(text, apart.start(), end, {})
        else:
            latex = " ".join(apart[apart.lastgroup or 0].split())
            yield Formula(latex, bool(apart["display"]) and _is_alone(apart))
    yield from _prose(text, end, len(text), figures)


def escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def _is_alone(apart: re.Match[str]) -> bool:
    """It has its lines to itself, outside any list."""
    before, after = apart.string[: apart.start()], apart.string[apart.end() :]
    return before[-1:] in ("", "\n") and after.lstrip(" ")[:1] in ("", "\n")


def _prose(text: str, start: int, end: int, figures: Mapping[int, Part]) -> Iterator[str | Figure]:
    edits: list[tuple[int, int, str | Figure]] = [
        (found.start(), found.end(), escaped(found[0])) for found in _SURPRISES.finditer(text, start, end)
    ]
    edits += [
        (place, place + len(part.text), Figure(place, part))
        for place, part in figures.items()
        if start <= place <= end - len(part.text)
    ]
    for first, last, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if first >= start:
            yield from (text[start:first], replacement)
            start = last
    yield text[start:end]
