"""Checking arguments against a JSON Schema, and making a schema plain."""

from typing import Any

from toolkit.i18n import t
from toolkit.tools.tool import JsonObject

_MAX_PROBLEMS = 5
_MAX_PROBLEM_CHARS = 300
# References that each name the next twice would double the schema at every level.
_MAX_INLINED_REFERENCES = 2000
_DATA_KEYWORDS = {"default", "enum", "const", "examples"}
_NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas"}


def argument_problems(schema: JsonObject, arguments: JsonObject) -> list[str]:
    """Why the arguments do not fit the schema; empty when they do."""
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    # With an empty registry, a remote `$ref` is an error and not a download.
    validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    try:
        errors = list(validator.iter_errors(arguments))
    except Exception as error:  # A broken schema fails in many ways, endless recursion among them.
        return [t("tools.bad_schema", error=f"{type(error).__name__}: {error}"[:_MAX_PROBLEM_CHARS])]
    return [
        ": ".join(filter(None, [".".join(map(str, error.path)), error.message[-_MAX_PROBLEM_CHARS:]]))
        for error in errors[:_MAX_PROBLEMS]
    ]


def plain_schema(schema: JsonObject, *, drop: frozenset[str] = frozenset()) -> JsonObject:
    """The schema with local references inlined and the `drop` keywords left out.

    A recursive or remote reference becomes "any value", so validate against the original.
    """
    budget = _MAX_INLINED_REFERENCES
    left_out = drop | {"$ref", "$defs", "definitions"}

    def visit(node: Any, open_references: frozenset[str]) -> Any:
        nonlocal budget
        if isinstance(node, list):
            return [visit(item, open_references) for item in node]
        if not isinstance(node, dict):
            return node
        plain: JsonObject = {}
        reference = node.get("$ref")
        if isinstance(reference, str) and reference not in open_references and budget > 0:
            budget -= 1
            plain = visit(_local_target(schema, reference), open_references | {reference})
        for keyword, value in node.items():
            if keyword in left_out:
                continue
            if keyword in _NAMED_SCHEMAS and isinstance(value, dict):
                plain[keyword] = {name: visit(child, open_references) for name, child in value.items()}
            else:
                plain[keyword] = value if keyword in _DATA_KEYWORDS else visit(value, open_references)
        return plain

    result: JsonObject = visit(schema, frozenset({"#"}))
    return result


def _local_target(schema: JsonObject, reference: str) -> JsonObject:
    if not reference.startswith("#/"):
        return {}
    node: Any = schema
    for name in reference[2:].split("/"):
        node = node.get(name.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}
