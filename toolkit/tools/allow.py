"""`--allow`: the tools that may run without a question."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from toolkit.i18n import InputError, t


def is_allowed(name: str, patterns: Iterable[str]) -> bool:
    """A pattern is a tool's name, or has a shell's wildcards, as in `git_diff*`."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def check_patterns(patterns: Iterable[str], names: Sequence[str]) -> None:
    """A pattern that matches no tool is a typo."""
    for pattern in patterns:
        if not any(is_allowed(name, [pattern]) for name in names):
            raise InputError(t("tools.unknown_allow", pattern=pattern, names=", ".join(names)))
