"""Printing. Text from models and tools is data, so it cannot send the terminal commands."""

import json
import re
import sys

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def show(text: str = "", end: str = "\n") -> None:
    """A command's result, on standard output."""
    print(printable(text), end=end, flush=True)


def show_json(value: object) -> None:
    show(json.dumps(value, ensure_ascii=False, indent=2))


def tell(text: str) -> None:
    """A message or a step, on standard error."""
    print(printable(text), file=sys.stderr, flush=True)
