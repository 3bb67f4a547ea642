"""Showing text from users, models and tools as text. Streamlit reads Markdown nearly everywhere."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_CODE = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]+`)", re.DOTALL)
# Images, dollar amounts, colour directives, and the marks in 6*7*8 and 10~20.
_SURPRISES = re.compile(r"(?<!\\)(?:(?<=!)\[|\$|(?<=[\d)])\*(?=[\d(])|(?<!~)~(?!~))")
_POWER = re.compile(r"(?<=[\d)])\*\*(?=[\d(])")
_DIRECTIVE = re.compile(r":(?=[a-z-]+\[|material[/_])")
_DIAGRAM = re.compile(r"^(\s*(?:```+|~~~+))\s*mermaid", re.IGNORECASE | re.MULTILINE)
# Streamlit finds its directives and icons after escapes are gone, so they are broken by an unseen joiner.
_JOINER = "\u2060"


def plain(text: str) -> str:
    """Markdown that shows exactly this text."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _DIRECTIVE.sub(f":{_JOINER}", text))
    return escaped.replace("\n", "  \n")


def code(text: str) -> str:
    """An inline code span, on one line."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`" if text.strip() else ""


def answer_markdown(text: str) -> str:
    """A model's Markdown, less what loads from the network or turns plain text into something else."""
    parts = _CODE.split(_DIAGRAM.sub(r"\1text", text))
    parts[::2] = [_defused(prose) for prose in parts[::2]]
    return "".join(parts)


def _defused(prose: str) -> str:
    prose = _POWER.sub(r"\\*\\*", _DIRECTIVE.sub(rf"\\:{_JOINER}", prose))
    return _SURPRISES.sub(r"\\\g<0>", prose)
