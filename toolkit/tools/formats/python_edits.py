"""Where a tool's text stands in Python source, and the code to put there."""

import ast
import inspect
import json
from collections.abc import Iterator
from dataclasses import dataclass

from toolkit.tools.formats.docstrings import description_in, parameters_in, with_description, with_parameter
from toolkit.tools.formats.read import SCHEMA_KEYS
from toolkit.tools.tool import JsonObject

Function = ast.FunctionDef | ast.AsyncFunctionDef
# A line counted from 1, and a column in UTF-8 bytes, as `ast` gives them.
Position = tuple[int, int]


@dataclass(frozen=True)
class Rewording:
    # The names that lead to a parameter; None for the tool's own description.
    path: tuple[str, ...] | None
    old: str
    new: str


@dataclass(frozen=True)
class Splice:
    start: Position
    end: Position
    code: str


def escaped(text: str) -> str:
    """Text with an escape for each character that an editor or terminal would not show as it is."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def quoted(text: str) -> str:
    return escaped(json.dumps(text, ensure_ascii=False))


def splices_for(
    tree: ast.Module, lines: list[bytes], origin: JsonObject, changes: list[Rewording]
) -> tuple[list[Splice], list[Rewording]]:
    """The splices that make one tool's changes, and the changes that none could make."""
    if origin["style"] == "schema":
        made = {change: _in_schema(tree, origin["name"], change) for change in changes}
        return list(filter(None, made.values())), [change for change in changes if not made[change]]
    for node in ast.walk(tree):
        if isinstance(node, Function) and node.name == origin["function"] and _starts_at(node, origin):
            return _in_function(node, lines, origin["style"], changes)
    return [], changes


def _starts_at(function: Function, origin: JsonObject) -> bool:
    return bool([*function.decorator_list, function][0].lineno == origin["line"])


def _in_function(
    function: Function, lines: list[bytes], style: str, changes: list[Rewording]
) -> tuple[list[Splice], list[Rewording]]:
    docstring = original = ast.get_docstring(function) or ""
    decorator = next(iter(function.decorator_list), None)
    options = {option.arg: option.value for option in getattr(decorator, "keywords", [])}
    splices, left = [], []
    for change in changes:
        if change.path is None and "description" in options:
            splices.append(_replacing(options["description"], quoted(change.new)))
            continue
        if style == "langchain":
            rewritten = _langchain_docstring(docstring, change, "parse_docstring" in options)
        else:
            rewritten = _own_docstring(docstring, change)
        # Python takes the margin off a docstring and expands its tabs.
        if rewritten is not None and inspect.cleandoc(rewritten) == rewritten:
            docstring = rewritten
        elif change.path is None and decorator and (splice := _description_option(decorator, change.new)):
            splices.append(splice)
        else:
            left.append(change)
    if docstring != original:
        splices.append(_docstring_splice(function, lines, docstring))
    return splices, left


def _own_docstring(docstring: str, change: Rewording) -> str | None:
    if change.path is None:
        return with_description(docstring, change.new) if description_in(docstring) == change.old else None
    if len(change.path) != 1:
        return None
    [name] = change.path
    # An empty entry would let a description in the annotation show through.
    if not change.new and name not in parameters_in(docstring):
        return None
    return with_parameter(docstring, name, change.new)


def _langchain_docstring(docstring: str, change: Rewording, is_parsed: bool) -> str | None:
    """LangChain reflows lines and splits at colons, so only plain single lines go into its docstrings."""
    if not change.new or not change.new.isprintable() or change.new != change.new.strip():
        return None
    if not is_parsed:
        return change.new if change.path is None and docstring == change.old else None
    if ":" in change.new or (change.path and parameters_in(docstring).get(change.path[0]) != change.old):
        return None
    return _own_docstring(docstring, change)


def _description_option(decorator: ast.expr, text: str) -> Splice | None:
    called = decorator.func if isinstance(decorator, ast.Call) else decorator
    if not ast.unparse(called).endswith("tool") or not text:
        return None
    option = f"description={quoted(text)}"
    if isinstance(decorator, ast.Call) and (decorator.args or decorator.keywords):
        end = max([*map(_end, decorator.args), *map(_end, decorator.keywords)])
        return Splice(end, end, f", {option}")
    return _replacing(decorator, f"{ast.unparse(called)}({option})")


def _docstring_splice(function: Function, lines: list[bytes], docstring: str) -> Splice:
    first = function.body[0]
    start = _start(first)
    if decorators := getattr(first, "decorator_list", None):
        start = (decorators[0].lineno, first.col_offset)
    before = lines[start[0] - 1][: start[1]].decode()
    is_inline = bool(before.strip())
    margin = " " * (function.col_offset + 4) if is_inline else before
    body = escaped(docstring.replace("\\", "\\\\")).replace('"""', '\\"\\"\\"')
    head, *rest = body.split("\n")
    # With every later line indented, Python would take that indentation for the margin.
    if rest and all(line.startswith(" ") for line in rest if line):
        head, rest = "", [head, *rest]
    if rest:
        body = "\n".join([head, *(margin + line if line else "" for line in rest), margin])
    elif docstring.endswith('"') and not body.endswith('\\"\\"\\"'):
        body = body[:-1] + '\\"'
    if ast.get_docstring(function) is not None:
        return _replacing(first, f'"""{body}"""')
    return Splice(start, start, f'"""{body}"""' + ("; " if is_inline else f"\n{margin}"))


def _in_schema(tree: ast.Module, name: str, change: Rewording) -> Splice | None:
    """Rewording the text in a definition that is written out as a dictionary."""
    named = [node for node in _dictionaries(tree) if _text(_value(node, "name")) == name]
    definitions = [node for node in named if any(_value(node, key) for key in ("description", *SCHEMA_KEYS))]
    if len(definitions) != 1:
        return None
    holder: ast.expr | None = definitions[0]
    if change.path is not None:
        holder = next(filter(None, (_value(holder, key) for key in SCHEMA_KEYS)), None)
        for step in change.path:
            holder = _value(_value(holder, "properties"), step) or _value(holder, step)
    if not isinstance(holder, ast.Dict) or None in holder.keys or not holder.values:
        return None
    if value := _value(holder, "description"):
        return _replacing(value, quoted(change.new)) if _text(value) == change.old else None
    inside = (holder.lineno, holder.col_offset + 1)
    return Splice(inside, inside, f'"description": {quoted(change.new)}, ')


def _dictionaries(tree: ast.Module) -> Iterator[ast.Dict]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.Dict))


def _value(node: ast.expr | None, key: str) -> ast.expr | None:
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return next((value for written, value in pairs if _text(written) == key), None)


def _text(node: ast.expr | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None


def _start(node: ast.expr | ast.stmt) -> Position:
    return node.lineno, node.col_offset


def _end(node: ast.expr | ast.stmt | ast.keyword) -> Position:
    return node.end_lineno or 0, node.end_col_offset or 0


def _replacing(node: ast.expr | ast.stmt, code: str) -> Splice:
    return Splice(_start(node), _end(node), code)
