"""Putting new text into a docstring, in its author's style, so that `@tool` reads it back exactly."""

import re
from collections.abc import Iterator

import docstring_parser
from docstring_parser import DocstringParam, DocstringStyle

from toolkit.tools.decorator import tool


def description_in(docstring: str) -> str:
    def stand_in() -> None: ...

    stand_in.__doc__ = docstring
    return tool(stand_in).description


def parameters_in(docstring: str) -> dict[str, str]:
    documented = docstring_parser.parse(docstring).params
    return {parameter.arg_name: parameter.description for parameter in documented if parameter.description}


def with_description(docstring: str, text: str) -> str | None:
    """None if no docstring would be read as this description with the same parameters."""
    for candidate in _description_candidates(docstring, text):
        if description_in(candidate) == text and parameters_in(candidate) == parameters_in(docstring):
            return candidate
    return None


def with_parameter(docstring: str, name: str, text: str) -> str | None:
    """None if no docstring would be read as this text with all else the same."""
    wanted = {key: value for key, value in {**parameters_in(docstring), name: text}.items() if value}
    for candidate in _parameter_candidates(docstring, name, text):
        if parameters_in(candidate) == wanted and description_in(candidate) == description_in(docstring):
            return candidate
    return None


def _description_candidates(docstring: str, text: str) -> Iterator[str]:
    old = (docstring_parser.parse(docstring).description or "").strip()
    if not old:
        yield f"{text}\n\n{docstring}".strip()
        return
    yield docstring.replace(old, text, 1)
    # The description ends with the docstring's examples, which can stay where they are.
    yield docstring.replace(old, text.removesuffix(description_in(docstring).removeprefix(old)), 1)


def _parameter_candidates(docstring: str, name: str, text: str) -> Iterator[str]:
    if old := parameters_in(docstring).get(name):
        for found in re.finditer(r"\s+".join(map(re.escape, old.split())), docstring):
            before = docstring[: found.start()]
            line = before.rpartition("\n")[2]
            margin = " " * (len(line) - len(line.lstrip()) + (4 if line.strip() else 0))
            yield before + text.replace("\n", f"\n{margin}") + docstring[found.end() :]
    parsed = docstring_parser.parse(docstring)
    entry = f"    {name}: " + text.replace("\n", "\n        ")
    if not parsed.meta or parsed.style == DocstringStyle.GOOGLE:
        if section := re.search(r"^Args:\n(?:[ ].*\n?)+", docstring, re.MULTILINE):
            before, after = docstring[: section.end()].rstrip(), docstring[section.end() :]
            yield f"{before}\n{entry}\n{after}".rstrip()
        else:
            yield f"{docstring}\n\nArgs:\n{entry}".lstrip()
    parsed.meta = [meta for meta in parsed.meta if getattr(meta, "arg_name", None) != name]
    parsed.meta.append(DocstringParam(["param", name], text, name, None, None, None))
    parsed.blank_after_short_description = True
    yield docstring_parser.compose(parsed).strip()
