"""Telling, with no model, that a turn without a call probably needed one."""

import re

from toolkit.agent.turn import Round
from toolkit.common.words import words
from toolkit.tools.origins import identifier_kind
from toolkit.tools.tool import JsonObject

_PROMPT_CHARS = 500
_CLOSE_SHARE = 0.4
_DATE = re.compile(r"\d+([-/])\d+\1\d+")
# A bare dash or slash between digits is more often a range, a score or "24/7".
_SUM = re.compile(
    r"\d ?(?:[+*×÷^]|\*\*|乘以?|除以|加上?|减去?) ?\(?\d"
    r"|\d (?:[-/x]|plus|minus|times|multiplied by|divided by|to the power of) \(?\d|\d% of \d",
    re.IGNORECASE,
)
_ASKS = re.compile(r"[?？吗]|几|多少|怎么样|^(?:what|which|how|when|is|will|tell me)\b", re.IGNORECASE)
_WANTS_PROSE = re.compile(
    r"\b(?:why|explain|how (?:do|does|can|to)|what(?: is|'s) an?|mean|poem|story|joke|thanks?)\b"
    r"|为什么|什么是|解释|意思|原理|诗|故事|笑话|谢谢",
    re.IGNORECASE,
)
_NO_ACCESS = re.compile(
    r"(?:unable to|cannot|can't|not have|n't have|no)(?: \w+){0,2} access"
    r"|(?:无法|不能|没有)\w{0,4}(?:访问|获取|查询)",
    re.IGNORECASE,
)
_ARITHMETIC_WORDS = frozenset(words("calculate calculator math arithmetic 计算 算术"))
_EMPTY_WORDS = frozenset(
    words("get use ask current give tell one like today now 获取 查询 今天 现在 一个 什么")
)


def call_written_as_text(round_: Round) -> str | None:
    """The tool that the answer spells out a call to, which then never ran."""
    for definition in round_.offered.definitions:
        name = re.escape(definition["name"])
        pattern = rf"""["'](?:name|tool)["']\s*:\s*["']{name}["']|<function={name}>|\A\W*{name}\("""
        if re.search(pattern, round_.text):
            return str(definition["name"])
    return None


def likely_tool(prompt: str, round_: Round) -> str | None:
    """The offered tool that the model nearly chose, or that the question's words point to."""
    if round_.routed and round_.routed.probabilities:
        shares = round_.routed.probabilities
        if shares[best := max(shares, key=shares.__getitem__)] >= _CLOSE_SHARE:
            return best
    if len(prompt) > _PROMPT_CHARS or _WANTS_PROSE.search(prompt):
        return None
    topics = {each["name"]: _topic(each) for each in round_.offered.definitions}
    if _SUM.search(_DATE.sub("", prompt)):
        return next((name for name, topic in topics.items() if topic & _ARITHMETIC_WORDS), None)
    asked = set(words(prompt))
    shared = {name: len(asked & topic) for name, topic in topics.items()}
    name = max(shared, key=shared.__getitem__, default=None)
    if name is None:
        return None
    # Chinese gives a pair for each character, so about twice as many words for the same question.
    share = shared[name] / max(sum(1 if word.isascii() else 0.5 for word in asked), 1)
    return name if share >= 0.25 and (shared[name] > 1 or _ASKS.search(prompt)) else None


def pleads_no_access(round_: Round) -> bool:
    return bool(round_.offered.definitions and _NO_ACCESS.search(round_.text))


def asks_the_user(round_: Round) -> bool:
    return round_.text.rstrip().endswith(("?", "？")) and not re.search(r"[.。!！\d]\s", round_.text.strip())


def might_look_up(prompt: str, round_: Round, name: str) -> bool:
    """The tool needs an id, and the question names something by which to find one."""
    definition = round_.definition(name) or {}
    needs_id = any(
        identifier_kind(each, "x") == "id" for each in definition["parameters"].get("properties") or ()
    )
    known = {word for each in round_.offered.definitions for word in _topic(each)}
    return needs_id and bool(set(words(prompt)) - known)


def _topic(definition: JsonObject) -> set[str]:
    """A description's first sentence says what the tool is for; later ones may say what it is not for."""
    first_sentence = re.split(r"\.\s|[。\n]", definition["description"], maxsplit=1)[0]
    return set(words(f"{definition['name']} {first_sentence}")) - _EMPTY_WORDS
