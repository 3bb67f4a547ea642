"""Flaws in descriptions that show with no model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from toolkit.common.words import estimate_tokens
from toolkit.i18n import t
from toolkit.lab.lint_overlap import twin_of
from toolkit.lab.lint_wording import BOAST, TRIGGER, amount, listed_choices, specific_words
from toolkit.tools.formats.flaws import flaws
from toolkit.tools.formats.read import is_strict
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject, Tool
from toolkit.tools.toolset import Toolset

RULES = (
    "missing-purpose",
    "vague-purpose",
    "no-trigger",
    "undescribed-parameters",
    "overlap",
    "boasting",
    "bloat",
    "deep-nesting",
    "should-be-enum",
    "refused-schema",
    "too-many-tools",
)
MAX_TOOLS = 20
# About 2,048 English characters, where some clients cut a description.
MAX_TOKENS = 512
MAX_DEPTH = 3
_FEWEST_WORDS = 2
# A description with this many specific words shows by itself when it applies.
_SELF_EXPLAINING_WORDS = 4
_NAMES_LISTED = 8
_CHOICE_CHARACTERS = 500


@dataclass(frozen=True)
class Finding:
    # None where the finding is about the whole toolset.
    tool: str | None
    rule: str
    reason: str
    fix: str


def lint(tools: Toolset) -> list[Finding]:
    findings = [finding for tool in tools for finding in lint_tool(tool, tools)]
    if len(tools) > MAX_TOOLS:
        findings.append(_finding(None, "too-many-tools", count=len(tools), limit=MAX_TOOLS))
    return findings


def lint_tool(tool: Tool, tools: Toolset) -> list[Finding]:
    """The findings for one tool, which may be an unsaved edit of its namesake in `tools`."""
    found = flaws(tool.parameters, strict=is_strict(tool))
    refused = [_finding(tool.name, "refused-schema", flaw=flaw) for flaw in found]
    return [*_description(tool, tools), *_parameters(tool), *refused]


def _finding(name: str | None, rule: str, /, **facts: object) -> Finding:
    return Finding(name, rule, t(f"lint.{rule}.reason", **facts), t(f"lint.{rule}.fix", **facts))


def _description(tool: Tool, tools: Toolset) -> Iterator[Finding]:
    text = tool.description
    specific = specific_words(text)
    if not re.search(r"\w", text):
        yield _finding(tool.name, "missing-purpose")
    elif amount(specific) < _FEWEST_WORDS:
        yield _finding(tool.name, "vague-purpose")
    elif not TRIGGER.search(text) and _adds_little(tool, specific):
        yield _finding(tool.name, "no-trigger")
    if twin := twin_of(tool, tools):
        yield _finding(tool.name, "overlap", other=twin.name)
    if boast := BOAST.search(text):
        yield _finding(tool.name, "boasting", phrase=boast[0])
    if (tokens := estimate_tokens(text)) > MAX_TOKENS:
        yield _finding(tool.name, "bloat", tokens=tokens, limit=MAX_TOKENS)


def _adds_little(tool: Tool, specific: frozenset[str]) -> bool:
    if not tool.description.isascii():
        # A Chinese description has no word in common with the name.
        return amount(specific) < _SELF_EXPLAINING_WORDS - 1
    return amount(specific) < _SELF_EXPLAINING_WORDS and len(specific - specific_words(tool.name)) < 2


def _parameters(tool: Tool) -> Iterator[Finding]:
    fields = list(_fields(plain_schema(tool.parameters), ()))
    undescribed = [
        path[0] for path, schema in fields if len(path) == 1 and not _is_described(tool, path[0], schema)
    ]
    if undescribed:
        names = ", ".join(undescribed[:_NAMES_LISTED] + ["…"] * (len(undescribed) > _NAMES_LISTED))
        yield _finding(tool.name, "undescribed-parameters", names=names)
    deepest = max((path for path, _ in fields), key=len, default=())
    if len(deepest) > MAX_DEPTH:
        yield _finding(tool.name, "deep-nesting", path=".".join(deepest), depth=len(deepest), limit=MAX_DEPTH)
    for path, schema in fields:
        text = str(schema.get("description") or "")[:_CHOICE_CHARACTERS]
        if _is_free_string(schema) and (choices := listed_choices(text)):
            yield _finding(tool.name, "should-be-enum", name=".".join(path), values=", ".join(choices))


def _forms(schema: Any) -> Iterator[JsonObject]:
    """The schema, its alternatives, and those of its items."""
    if isinstance(schema, dict):
        yield schema
        for keyword in ("anyOf", "oneOf", "allOf", "items"):
            children = schema.get(keyword)
            for child in children if isinstance(children, list) else [children]:
                yield from _forms(child)


def _fields(schema: JsonObject, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], JsonObject]]:
    for form in _forms(schema):
        properties = form.get("properties")
        for name, child in properties.items() if isinstance(properties, dict) else ():
            if isinstance(child, dict):
                yield (*path, name), child
                yield from _fields(child, (*path, name))


def _is_described(tool: Tool, name: str, schema: JsonObject) -> bool:
    for form in _forms(schema):
        if str(form.get("description") or "").strip() or form.keys() & {
            "enum",
            "const",
            "examples",
            "format",
        }:
            return True
    # As under "Args:" in a docstring. A plain word such as "city" may be in the prose by chance.
    is_plain_word = name.isalpha() and name.islower()
    ending = r"""(\s*(\([^)]*\))?[:：=]|[`"'])""" if is_plain_word else "(?![A-Za-z0-9_])"
    return name in tool.description and bool(
        re.search(rf"(?<![A-Za-z0-9_]){re.escape(name)}{ending}", tool.description)
    )


def _is_free_string(schema: JsonObject) -> bool:
    forms = list(_forms(schema))
    is_string = any("string" in str(form.get("type")).lower() for form in forms)
    return is_string and not any(form.keys() & {"enum", "const", "pattern", "format"} for form in forms)
