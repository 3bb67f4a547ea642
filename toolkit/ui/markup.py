"""Showing text from users, models and tools as text. Streamlit reads Markdown nearly everywhere."""

import re
from collections.abc import Mapping

from toolkit.agent.trace_view import look
from toolkit.tools.origins import Part

# The colour of a value from each origin. The model's own values have none.
_COLOURS = {
    "question": "blue",
    "history": "violet",
    "result": "green",
    "tool": "gray",
    "invented": "red",
}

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
_DIRECTIVE = re.compile(r":(?=[a-z-]+\[|material[/_])")
_DIAGRAM = re.compile(r"(```|~~~)[ \t]*mermaid", re.IGNORECASE)
# Streamlit finds its directives and icons after escapes are gone, so they are broken by an unseen joiner.
_JOINER = "\u2060"


def plain(text: str) -> str:
    """Markdown that shows exactly this text."""
    return _escaped(_DIRECTIVE.sub(f":{_JOINER}", text)).replace("\n", "  \n")


def code(text: str) -> str:
    """An inline code span, on one line."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`" if text.strip() else ""


def answer_markdown(text: str, figures: Mapping[int, Part] | None = None) -> str:
    """A model's Markdown and maths, less what loads from the network or turns plain text into something else.

    `figures` are coloured by their origin. Each is under its place in the text.
    """
    parts, end = [], 0
    for apart in _APART.finditer(text):
        parts += [_prose(text, end, apart.start(), figures or {}), _not_prose(apart)]
        end = apart.end()
    return _DIAGRAM.sub(r"\1text", "".join([*parts, _prose(text, end, len(text), figures or {})]))


def _not_prose(apart: re.Match[str]) -> str:
    if apart["code"] or apart["address"]:
        return apart["code"] or _defused(apart["address"])
    formula = " ".join(apart[apart.lastgroup or 0].split())
    return f"\n$$\n{formula}\n$$\n" if apart["display"] and _is_alone(apart) else f"$${formula}$$"


def _is_alone(apart: re.Match[str]) -> bool:
    """It has its lines to itself, outside any list."""
    before, after = apart.string[: apart.start()], apart.string[apart.end() :]
    return before[-1:] in ("", "\n") and after.lstrip(" ")[:1] in ("", "\n")


def _prose(text: str, start: int, end: int, figures: Mapping[int, Part]) -> str:
    edits = [
        (found.start(), found.end(), _escaped(found[0])) for found in _SURPRISES.finditer(text, start, end)
    ]
    edits += [
        (found.start(), found.end(), rf"\:{_JOINER}") for found in _DIRECTIVE.finditer(text, start, end)
    ]
    for place, part in figures.items():
        if start <= place <= end - len(part.text) and look(part) in _COLOURS:
            edits.append((place, place + len(part.text), _coloured(text, place, part)))
    pieces = []
    for first, last, replacement in sorted(edits):
        if first >= start:
            pieces += [text[start:first], replacement]
            start = last
    return "".join([*pieces, text[start:end]])


def _defused(text: str) -> str:
    return _prose(text, 0, len(text), {})


def _coloured(text: str, place: int, part: Part) -> str:
    # The directive's own punctuation would undo bold that touches a letter, and cannot follow a colon.
    before = _JOINER * bool(re.search(r"(?:[:\\]|\w\*+)\Z", text[max(place - 4, 0) : place]))
    after = _JOINER * bool(re.match(r"\{|\*+\w", text[place + len(part.text) :][:4]))
    figure = f":red[**{_escaped(part.text)}**]" if part.invented else _escaped(part.text)
    return f"{before}:{_COLOURS[look(part)]}-background[{figure}]{after}"


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)
