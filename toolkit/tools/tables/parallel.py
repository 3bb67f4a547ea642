"""Working on a table's columns at once. Arrow's functions let other threads run."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def for_each(columns: Iterable[Key], work: Callable[[Key], Value]) -> dict[Key, Value]:
    keys = list(columns)
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(keys, pool.map(work, keys), strict=True))
