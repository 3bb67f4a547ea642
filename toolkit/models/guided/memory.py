"""What one run of the server has read and worked out, so that nothing is done twice."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from toolkit.models.guided.prompt_cache import PromptCache

T = TypeVar("T")

_FIXED_SLOTS = ("log", "chat", "label", "fit", "consent")
LOG_SLOT, CHAT_SLOT, LABEL_SLOT, FIT_SLOT, CONSENT_SLOT = _FIXED_SLOTS
_MAX_REMEMBERED = 4000


def tool_slot(name: str) -> str:
    return f"tool {name}"


def kind_of(slot: str) -> str:
    """The prompts in slots of one kind start alike."""
    return slot.partition(" ")[0]


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How many items at their starts are the same."""
    differences = (place for place, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(one), len(other)))


class Memory:
    """Each kind of prompt has a slot of the server to itself, where its start stays read."""

    def __init__(self, slots: int, saved: PromptCache) -> None:
        self.saved = saved
        self.tool_slots = slots - len(_FIXED_SLOTS)
        self._lock = threading.Lock()
        self._free = list(range(slots))
        # The number and last prompt of each slot, the least recently used first.
        self._slots: OrderedDict[str, tuple[int, str]] = OrderedDict()
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._working: dict[Hashable, threading.Lock] = {}

    def occupy(self, slot: str, prompt: str) -> int:
        """The number of the slot that is about to read this prompt."""
        with self._lock:
            if slot in self._slots:
                number, _ = self._slots.pop(slot)
            elif self._free:
                number = self._free.pop(0)
            else:
                number, _ = self._slots.pop(next(name for name in self._slots if name not in _FIXED_SLOTS))
            self._slots[slot] = (number, prompt)
            return number

    def already_read(self, slot: str, prompt: str) -> int:
        """How many of the prompt's first characters the slot holds."""
        _, held = self._slots.get(slot, (0, ""))
        return shared_length(held, prompt)

    def is_in_use(self, slot: str) -> bool:
        return slot in self._slots

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`. A second thread that wants it meanwhile waits for the first."""
        with self._lock:
            working = self._working.setdefault(key, threading.Lock())
        with working:
            try:
                result: T = self._results[key]
            except KeyError:
                result = work()
            with self._lock:
                self._results[key] = result
                self._results.move_to_end(key)
                self._working.pop(key, None)
                if len(self._results) > _MAX_REMEMBERED:
                    self._results.popitem(last=False)
            return result
