"""Whether a final answer says what a case wants."""

import re
import unicodedata
from typing import Any

from toolkit.i18n import InputError, t
from toolkit.lab.arguments import check_matchers
from toolkit.tools.tool import JsonObject, to_json

# Text that the answer must contain, `{"$pattern": ...}`, `{"$not": ...}`, or a list that must all hold.
WantedAnswer = str | JsonObject | list[Any]


def says(answer: str, wanted: WantedAnswer) -> bool:
    match wanted:
        case {"$pattern": pattern}:
            return re.search(pattern, answer) is not None
        case {"$not": list(unwanted)}:
            return not any(says(answer, each) for each in unwanted)
        case {"$not": unwanted}:
            return not says(answer, unwanted)
        case list():
            return all(says(answer, each) for each in wanted)
    return _contains(answer, str(wanted))


def check_answer(wanted: object) -> None:
    """Raises `InputError` for what is neither text nor a rule."""
    match wanted:
        case {"$pattern": _, **rest} if not rest:
            check_matchers(wanted)
        case {"$not": unwanted, **rest} if not rest:
            check_answer(unwanted)
        case [_, *_]:
            for each in wanted:
                check_answer(each)
        case _ if type(wanted) not in (str, int, float) or not str(wanted).strip():
            raise InputError(t("lab.cases.bad_answer", value=to_json(wanted)[:60]))


def _contains(answer: str, wanted: str) -> bool:
    """Whatever the letter case, spacing and thousands separators. 7 is in 7.0, but not in 17, 7.5 or 0.7."""
    wanted = _plain(wanted)
    before = r"(?<!\d)(?<!\d\.)" * wanted[0].isdigit()
    after = r"0*" * bool(re.search(r"\.\d+$", wanted)) + r"(?!\d|\.\d*[1-9])" * wanted[-1].isdigit()
    return re.search(before + re.escape(wanted) + after, _plain(answer)) is not None


def _plain(text: str) -> str:
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", words, flags=re.ASCII)
