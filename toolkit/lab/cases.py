"""A case: a conversation, and the calls that should follow it."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cached_property

from toolkit.i18n import InputError, t
from toolkit.lab.answers import WantedAnswer
from toolkit.tools.tool import JsonObject, fingerprint

MAX_CASES = 100_000
NO_TOOL = "none"
ANY_CALLS = "*"
THEN = re.compile("-?>|→")
_NO_TOOL_SPELLINGS = {"", NO_TOOL, "no tool", "no_tool", "无", "无工具", "不调用", "不调用工具", "不用工具"}
_PROBLEMS_SHOWN = 5

# Tools that must all be called, in any order. An empty one is no tool.
Option = tuple[str, ...]
# The options of which one must be met before the next stage counts.
Stage = tuple[Option, ...]


@dataclass(frozen=True)
class Case:
    """Its fields are plain JSON. They are the keys of a file, the columns of the page and what is stored."""

    prompt: str
    # A tool's name; `none` for no tool; `a+b` both; `a|b` either; `a > b` in order; `*` any calls.
    expected: str = NO_TOOL
    # What the call must contain. A list has an object for each of several calls.
    arguments: JsonObject | list[JsonObject] | None = None
    model_labelled: bool = False
    # What each tool returns, by name.
    results: JsonObject = field(default_factory=dict)
    forbidden: list[str] = field(default_factory=list)
    answer: WantedAnswer = ""
    # Earlier OpenAI chat messages.
    history: list[JsonObject] = field(default_factory=list)
    # These two replace the system prompt and the tools of the run.
    system: str = ""
    tools: list[JsonObject] = field(default_factory=list)
    # Where it stood in its file or table, for messages.
    row: int = field(default=0, compare=False)

    @property
    def record(self) -> JsonObject:
        """The fields that are given."""
        return {name: value for name in FIELDS if (value := getattr(self, name))}

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        return tuple(stage for stage in stages_of(self.expected) if stage != ((ANY_CALLS,),))

    @property
    def names(self) -> list[str]:
        return [name for stage in self.stages for option in stage for name in option]

    @property
    def wanted_arguments(self) -> list[JsonObject]:
        return self.arguments if isinstance(self.arguments, list) else [self.arguments or {}]

    @property
    def most_calls(self) -> int:
        return sum(max(map(len, stage)) for stage in self.stages)

    @property
    def expected_rounds(self) -> int:
        """The requests that it takes when all goes well."""
        return max(1, sum(map(any, self.stages)) + self.runs_to_the_end)

    @cached_property
    def is_sequence(self) -> bool:
        """Its calls may take several rounds. In any other case, the first reply must hold them."""
        return ">" in self.expected or not self.stages

    @property
    def runs_to_the_end(self) -> bool:
        return bool(self.forbidden or self.answer) or (self.is_sequence and self.stages[-1:] == (((),),))

    @property
    def is_task(self) -> bool:
        return self.is_sequence or self.runs_to_the_end

    @cached_property
    def is_choice(self) -> bool:
        """The name of the first call is all that counts."""
        return not (self.is_task or self.arguments) and self.most_calls <= 1

    @cached_property
    def key(self) -> str:
        """Equal for cases that ask and check the same."""
        stages = [sorted(map(sorted, stage)) for stage in stages_of(self.expected)]
        rest = {name: value for name, value in self.record.items() if name not in BASIC_FIELDS}
        checks = [json.dumps(part, sort_keys=True) for part in (self.arguments, *rest.items())]
        return fingerprint([self.prompt, *stages, *checks])


FIELDS = tuple(each.name for each in fields(Case) if each.compare)
BASIC_FIELDS = ("prompt", "expected", "arguments", "model_labelled")


def stages_of(expected: str) -> list[Stage]:
    def option(text: str) -> Option:
        names = (name.strip() for name in text.split("+"))
        return tuple(name for name in names if name.lower() not in _NO_TOOL_SPELLINGS)

    stages = THEN.split(unicodedata.normalize("NFKC", expected))
    return [tuple(map(option, stage.split("|"))) for stage in stages]


def expectation(*stages: Iterable[Iterable[str]]) -> str:
    """The text of `Case.expected` for these stages."""
    return " > ".join("|".join("+".join(option) or NO_TOOL for option in stage) for stage in stages)


def distinct(cases: Iterable[Case]) -> list[Case]:
    """A case that is listed twice is no more evidence than one."""
    return list({case.key: case for case in cases}.values())


def prompt_digest(prompt: str) -> str:
    """Ties a case to the replies and results that may quote it, so that they can be deleted with it."""
    return fingerprint(prompt)


def suite_version(cases: Iterable[Case]) -> str:
    return fingerprint(sorted({case.key for case in cases}))


def for_tools(cases: Sequence[Case], names: Collection[str]) -> list[Case]:
    """The cases with each name spelt as its tool is. Raises `InputError` for a name that is no tool."""
    if not cases:
        raise InputError(t("lab.cases.empty"))
    shared, problems, checked = _spellings(names), dict[str, str](), []
    for number, case in enumerate(cases, 1):
        spellings = _spellings([tool["name"] for tool in case.tools]) if case.tools else shared
        named = (*case.names, *case.forbidden, *case.results)
        found = {name: spellings.get(name) or spellings.get(name.lower(), "") for name in named}
        for name in found:
            if not found[name] and name not in problems and len(problems) < _PROBLEMS_SHOWN:
                [nearest] = get_close_matches(name, [*spellings.values(), NO_TOOL], n=1, cutoff=0)
                problems[name] = t(
                    "lab.cases.unknown_tool", row=case.row or number, name=name, nearest=nearest
                )
        checked.append(case if list(found) == list(found.values()) else _respelt(case, found))
    if problems:
        raise InputError("\n".join(problems.values()))
    return checked


def _spellings(names: Collection[str]) -> dict[str, str]:
    return {name.lower(): name for name in names} | {name: name for name in names}


def _respelt(case: Case, names: dict[str, str]) -> Case:
    stages = [[[names.get(n, n) for n in option] for option in stage] for stage in stages_of(case.expected)]
    return replace(
        case,
        expected=expectation(*stages),
        forbidden=[names[name] for name in case.forbidden],
        results={names[name]: result for name, result in case.results.items()},
    )
