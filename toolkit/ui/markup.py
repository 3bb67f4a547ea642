"""Showing text from users, models and tools as text. Streamlit reads Markdown nearly everywhere."""

import re
from collections.abc import Mapping

from toolkit.agent.answer_text import Code, Figure, Formula, answer_pieces, escaped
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

_DIRECTIVE = re.compile(r":(?=[a-z-]+\[|material[/_])")
_DIAGRAM = re.compile(r"(```|~~~)[ \t]*mermaid", re.IGNORECASE)
# Streamlit finds its directives and icons after escapes are gone, so they are broken by an unseen joiner.
_JOINER = "\u2060"


def plain(text: str) -> str:
    """Markdown that shows exactly this text."""
    return escaped(_DIRECTIVE.sub(f":{_JOINER}", text)).replace("\n", "  \n")


def code(text: str) -> str:
    """An inline code span, on one line."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`" if text.strip() else ""


def answer_markdown(text: str, figures: Mapping[int, Part] | None = None) -> str:
    """A model's Markdown and maths. `figures`, each under its place in the text, are coloured by origin."""
    coloured = {place: part for place, part in (figures or {}).items() if look(part) in _COLOURS}
    return _DIAGRAM.sub(r"\1text", "".join(_markdown(text, each) for each in answer_pieces(text, coloured)))


def _markdown(text: str, piece: str | Code | Formula | Figure) -> str:
    match piece:
        case Code(markdown):
            return markdown
        case Formula(latex, is_block):
            return f"\n$$\n{latex}\n$$\n" if is_block else f"$${latex}$$"
        case Figure(place, part):
            return _coloured(text, place, part)
    return _DIRECTIVE.sub(rf"\\:{_JOINER}", piece)


def _coloured(text: str, place: int, part: Part) -> str:
    # The directive's own punctuation would undo bold that touches a letter, and cannot follow a colon.
    before = _JOINER * bool(re.search(r"(?:[:\\]|\w\*+)\Z", text[max(place - 4, 0) : place]))
    after = _JOINER * bool(re.match(r"\{|\*+\w", text[place + len(part.text) :][:4]))
    figure = f":red[**{escaped(part.text)}**]" if part.invented else escaped(part.text)
    return f"{before}:{_COLOURS[look(part)]}-background[{figure}]{after}"
