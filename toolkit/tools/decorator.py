"""`@tool`: a function's signature and docstring become the definition that a model reads."""

import inspect
from collections.abc import Callable
from typing import Any, cast, overload

import docstring_parser
from pydantic import PydanticUserError, TypeAdapter, validate_call

from toolkit.i18n import InputError, t
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import Tool, fingerprint


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...


@overload
def tool(
    *,
    name: str | None = ...,
    description: str | None = ...,
    read_only: bool = ...,
    timeout: float = ...,
    retries: int = ...,
    max_result_chars: int = ...,
) -> Callable[[Callable[..., Any]], Tool]: ...


def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a tool of a function. Unless `read_only=True`, each call waits for approval."""
    if function is None:
        return lambda function: _build(function, **options)
    return _build(function, **options)


def _build(
    function: Callable[..., Any], name: str | None = None, description: str | None = None, **options: Any
) -> Tool:
    name = name or function.__name__
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            raise InputError(t("tools.positional_parameter", tool=name, parameter=parameter.name))
    try:
        schema = plain_schema(TypeAdapter(cast(Any, function)).json_schema(), drop=frozenset({"title"}))
    except PydanticUserError as error:
        raise InputError(t("tools.bad_annotation", tool=name, error=error.message.splitlines()[0])) from error
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    for documented in docstring.params:
        if documented.arg_name in schema["properties"] and documented.description:
            schema["properties"][documented.arg_name]["description"] = documented.description
    if description is None:
        examples = [example.description or "" for example in docstring.examples]
        description = "\n".join([(docstring.description or "").strip(), *examples]).strip()
    return Tool(
        name=name,
        description=description,
        parameters={"type": "object", **schema},
        # Turns JSON into the annotated types, such as Pydantic models, enums and dates.
        function=validate_call(function),
        revision=fingerprint([description, schema]),
        **options,
    )
