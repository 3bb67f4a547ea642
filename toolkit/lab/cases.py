"""A case: a prompt, and the tools that should serve it."""

import json
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

from toolkit.i18n import InputError, t
from toolkit.tools.tool import JsonObject, fingerprint

MAX_CASES = 100_000
MAX_PROMPT_CHARACTERS = 20_000
NO_TOOL = "none"
_NO_TOOL_SPELLINGS = {"", NO_TOOL, "no tool", "no_tool", "无", "无工具", "不调用", "不调用工具", "不用工具"}
_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Case:
    prompt: str
    # A tool's name; `none` or nothing for no tool; `a+b` for both; `a|b` for either.
    expected: str = NO_TOOL
    # What the call must contain. A list has an object for each of several calls.
    arguments: JsonObject | list[JsonObject] | None = None
    model_labelled: bool = False
    # Where it stood in its file or table, for messages.
    row: int = field(default=0, compare=False)

    @cached_property
    def options(self) -> tuple[tuple[str, ...], ...]:
        """Each acceptable set of calls. An empty one is no tool."""
        text = unicodedata.normalize("NFKC", self.expected)
        options = ([name.strip() for name in option.split("+")] for option in text.split("|"))
        return tuple(tuple(n for n in names if n.lower() not in _NO_TOOL_SPELLINGS) for names in options)

    @property
    def names(self) -> list[str]:
        return [name for option in self.options for name in option]

    @property
    def wanted_arguments(self) -> list[JsonObject]:
        return self.arguments if isinstance(self.arguments, list) else [self.arguments or {}]

    @property
    def first_call_decides(self) -> bool:
        return all(len(option) <= 1 for option in self.options)

    @cached_property
    def key(self) -> str:
        """Equal for cases that ask and check the same."""
        arguments = json.dumps(self.arguments, sort_keys=True)
        return fingerprint([self.prompt, sorted(map(sorted, self.options)), arguments])


def expectation(options: Iterable[Iterable[str]]) -> str:
    """The text of `Case.expected` for these acceptable sets of calls."""
    return "|".join("+".join(option) or NO_TOOL for option in options)


def suite_version(cases: Iterable[Case]) -> str:
    return fingerprint(sorted(case.key for case in cases))


def case_from(row: int, prompt: str, expected: str, arguments: object, model_labelled: bool = False) -> Case:
    """A case from what the user typed or saved. Raises `InputError` with the row."""
    # JSON can spell half of a surrogate pair, which cannot be saved or sent.
    prompt = prompt.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if not prompt:
        raise InputError(t("lab.cases.no_prompt", row=row))
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        raise InputError(t("lab.cases.long_prompt", row=row, limit=MAX_PROMPT_CHARACTERS))
    if expected.strip() and not all(part.strip() for part in expected.replace("+", "|").split("|")):
        raise InputError(t("lab.cases.dangling", row=row, expected=expected))
    options = Case(prompt, expected).options
    case = Case(prompt, expectation(options), _parsed_arguments(row, arguments), model_labelled, row)
    if case.arguments and len(case.wanted_arguments) > max(map(len, options)):
        raise InputError(t("lab.cases.spare_arguments", row=row))
    return case


def for_tools(cases: Sequence[Case], names: Collection[str]) -> list[Case]:
    """The cases with each name spelt as its tool is. Raises `InputError` for a name that is no tool."""
    if not cases:
        raise InputError(t("lab.cases.empty"))
    spellings = {name.lower(): name for name in names} | {name: name for name in names}
    problems: dict[str, int] = {}
    checked = []
    for number, case in enumerate(cases, 1):
        found = {name: spellings.get(name) or spellings.get(name.lower(), "") for name in case.names}
        for name in found:
            if not found[name]:
                problems.setdefault(name, case.row or number)
        expected = expectation(map(found.__getitem__, option) for option in case.options)
        checked.append(case if expected == case.expected else replace(case, expected=expected))
    if problems:
        shown = list(problems.items())[:_PROBLEMS_SHOWN]
        raise InputError("\n".join(_unknown_name(name, row, names) for name, row in shown))
    return checked


def _unknown_name(name: str, row: int, names: Collection[str]) -> str:
    [nearest] = get_close_matches(name, [*names, NO_TOOL], n=1, cutoff=0)
    return t("lab.cases.unknown_tool", row=row, name=name, nearest=nearest)


def _parsed_arguments(row: int, value: object) -> JsonObject | list[JsonObject] | None:
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.strip() else None
        except (ValueError, RecursionError) as error:
            raise InputError(t("lab.cases.bad_arguments", row=row, error=error)) from error
    is_several = isinstance(value, list) and all(isinstance(item, dict) for item in value)
    if value is None or isinstance(value, dict) or is_several:
        return value or None  # type: ignore[return-value]
    raise InputError(t("lab.cases.bad_arguments", row=row, error=json.dumps(value, default=str)[:60]))
