"""Reading the values whose meaning is plain, although a model wrote them as the wrong type."""

import ast
import copy
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from toolkit.tools.schema import schema_errors
from toolkit.tools.tool import Conversion, ToolCall
from toolkit.tools.toolset import Toolset

if TYPE_CHECKING:
    from jsonschema import ValidationError

# Text may hold an object that holds such values in turn.
_PASSES = 4
_EXACT_FLOATS = 2**53


def converted(call: ToolCall, tools: Toolset) -> ToolCall:
    """The call with its plain values converted, if it then fits its schema. Otherwise it is unchanged."""
    tool = tools.get(call.name)
    if tool is None or not (errors := schema_errors(tool.parameters, call.arguments)):
        return call
    arguments, conversions = copy.deepcopy(call.arguments), list[Conversion]()
    for _ in range(_PASSES):
        for path, written in dict(_refused_values(errors)).items():
            if conversion := _convert(arguments, path, written):
                conversions.append(conversion)
        if not (errors := schema_errors(tool.parameters, arguments)):
            return replace(call, arguments=arguments, conversions=(*call.conversions, *conversions))
    return call


def _refused_values(errors: Iterable["ValidationError"]) -> Iterator[tuple[tuple[Any, ...], str | None]]:
    """Each text or null that the schema refuses, also within its alternatives."""
    for error in errors:
        if not isinstance(error.instance, str | None):
            yield from _refused_values(error.context or ())
        elif error.absolute_path and "propertyNames" not in error.absolute_schema_path:
            yield tuple(error.absolute_path), error.instance


def _convert(arguments: Any, path: tuple[Any, ...], written: str | None) -> Conversion | None:
    *steps, last = path
    for step in steps:
        arguments = arguments[step]
    if written is not None:
        try:
            value = _literal(written.strip())
            is_json = json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode()) == value
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None
        if isinstance(value, str) or not is_json:
            return None
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_FLOATS
        arguments[last] = int(value) if is_whole else value
    elif isinstance(arguments, dict):
        del arguments[last]
    else:
        return None
    return Conversion(".".join(map(str, path)), written)


def _literal(text: str) -> Any:
    """Models write a value as JSON, or as Python prints it."""
    try:
        return json.loads(text.lower() if text.isalpha() else text)
    except ValueError:
        return ast.literal_eval(text)
