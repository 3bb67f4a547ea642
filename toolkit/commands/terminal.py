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


class ProgressLines:
    """Progress on standard error: a line for each new stage, and for each tenth of the way."""

    def __init__(self) -> None:
        self._last: tuple[str, int] | None = None

    def tell(self, message: str, fraction: float | None = None) -> None:
        state = (re.sub(r"[\d.,]+", "", message), int((fraction or 0) * 10))
        if state != self._last:
            self._last = state
            tell(f"{message} {fraction:.0%}" if fraction else message)
