"""An answer's Markdown and maths as HTML that loads nothing and runs nothing."""

import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token

from toolkit.agent.answer_text import Code, Figure, Formula, answer_pieces
from toolkit.agent.trace_view import look
from toolkit.tools.origins import Part

# While the Markdown is read, a formula or a figure is its number between two of these. No text has them.
_NONCHARACTER = "\ufdd0"
_STAND_IN = re.compile(f"{_NONCHARACTER}([0-9]+){_NONCHARACTER}")


def answer_html(text: str, figures: Mapping[int, Part]) -> str:
    markdown, held = "", list[Formula | Figure]()
    for piece in answer_pieces(text.replace(_NONCHARACTER, "\ufffd"), figures):
        if isinstance(piece, Formula | Figure):
            markdown += f"{_NONCHARACTER}{len(held)}{_NONCHARACTER}"
            held.append(piece)
        else:
            markdown += piece.markdown if isinstance(piece, Code) else piece

    def prose(_renderer: Any, tokens: Sequence[Token], place: int, *_: Any) -> str:
        return _STAND_IN.sub(lambda found: _html(held[int(found[1])]), escape(tokens[place].content))

    reader = MarkdownIt("js-default").disable("image")
    reader.add_render_rule("text", prose)
    # Any that are left are in indented code or a link's title.
    return _STAND_IN.sub(lambda found: _source(held[int(found[1])]), reader.render(markdown))


def _source(piece: Formula | Figure) -> str:
    return escape(piece.latex if isinstance(piece, Formula) else piece.part.text)


def _html(piece: Formula | Figure) -> str:
    if isinstance(piece, Figure):
        return f'<mark class="{look(piece.part)}">{_source(piece)}</mark>'
    try:
        math = convert_to_element(piece.latex, display="block" if piece.is_block else "inline")
    except Exception:  # The library's errors for bad LaTeX have no common class.
        return f"<code>{_source(piece)}</code>"
    # The library's own writer would let the formula's text through as markup.
    for element in math.iter():
        element.text = element.text and unescape(element.text)
        for name in ("href", "style"):
            element.attrib.pop(name, None)
    return tostring(math, encoding="unicode")
