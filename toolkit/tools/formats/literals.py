"""Definitions as a tutorial writes them in Python or JavaScript. The code is parsed, and none of it runs."""

import ast
import re
from typing import Any

from toolkit.tools.formats.limits import MAX_DEPTH
from toolkit.tools.formats.message import SourceError

# An assignment, a call's `tools` argument, or a function.
PYTHON = re.compile(r"^(\w+(: *[\w.]+(\[.*\])?)? *= *[\[{]| +tools *= *\[|(async )?def \w+\()", re.MULTILINE)
JAVASCRIPT = re.compile(r"\s*(export )?(const|let|var) \w+(:[^=\n]+)? *=")
# The parser of JSON5 is written in Python, and would take minutes over a file of the largest size.
MAX_JSON5_CHARS = 100_000


def python_documents(text: str, name: str) -> list[Any]:
    """What the code calls `tools`, or else each list and dictionary in its statements."""
    try:
        module = ast.parse(text)
    except SyntaxError as error:
        raise SourceError(
            "bad_syntax", name=name, line=error.lineno, kind="Python", error=error.msg
        ) from error
    except (RecursionError, MemoryError, ValueError) as error:
        raise SourceError("too_deep", name=name, limit=MAX_DEPTH) from error
    holders = [
        node
        for node in [*module.body, *(each for each in ast.walk(module) if _label(each) == "tools")]
        if isinstance(getattr(node, "value", None), ast.List | ast.Dict | ast.Tuple)
    ]
    if not holders:
        raise SourceError("python_refused", name=name)
    documents = []
    for holder in [each for each in holders if _label(each) == "tools"][:1] or holders:
        value = vars(holder)["value"]
        try:
            documents.append(ast.literal_eval(value))
        except (ValueError, TypeError) as error:
            raise SourceError("not_a_literal", name=name, line=value.lineno) from error
    return documents


def javascript_document(text: str, name: str) -> Any:
    """JSON with comments, trailing commas or bare keys, as editors save it, perhaps after `const tools =`."""
    import json5

    if len(text) > MAX_JSON5_CHARS:
        raise SourceError("long_code", name=name, limit=MAX_JSON5_CHARS)
    if declared := JAVASCRIPT.match(text):
        text = "\n" * declared[0].count("\n") + text[declared.end() :].rstrip().removesuffix(";")
    try:
        return json5.loads(text)
    except RecursionError as error:
        raise SourceError("too_deep", name=name, limit=MAX_DEPTH) from error
    except ValueError as error:
        line, _, problem = str(error).removeprefix("<string>:").partition(" ")
        raise SourceError("bad_syntax", name=name, line=line, kind="JSON", error=problem) from error


def _label(node: ast.AST) -> str:
    if isinstance(node, ast.keyword):
        return node.arg or ""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target).lower()
    return ""
