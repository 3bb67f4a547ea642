"""What providers refuse in a tool's schema, failing the whole request, and where they say so."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from toolkit.i18n import t
from toolkit.tools.formats.dialects import map_children
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject

_OPENAI_STRICT = "developers.openai.com/api/docs/guides/structured-outputs"
_ANTHROPIC = "code.claude.com/docs/en/mcp"
_ANTHROPIC_STRICT = "platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules"
_GEMINI = "FunctionDeclaration, google-genai"
_KIMI = "github.com/MoonshotAI/walle"
# For each flaw, who refuses it, and their document. None means that only their error message says so.
REFUSED_BY: dict[str, dict[str, str | None]] = {
    "no_items": {"OpenAI": None, "Gemini": None},
    "root_choice": {"OpenAI": None, "Anthropic": _ANTHROPIC},
    "root_keyword": {"OpenAI": None},
    "pattern": {"OpenAI": None},
    "property_name": {"Anthropic": _ANTHROPIC},
    "identifier": {"Gemini": _GEMINI},
    "old_draft": {"Anthropic": _ANTHROPIC},
    "not_a_schema": {"Kimi": _KIMI},
    "reference": {"Kimi": _KIMI},
    "strict_open": {"OpenAI": _OPENAI_STRICT, "Anthropic": _ANTHROPIC_STRICT},
    "strict_optional": {"OpenAI": _OPENAI_STRICT},
    "strict_composition": {"OpenAI": _OPENAI_STRICT},
    "strict_constraint": {"Anthropic": _ANTHROPIC_STRICT},
}
CHOICES = ("allOf", "anyOf", "oneOf")
NOT_AT_ROOT = ("enum", "const", "not")
BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_PROPERTY_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_COMPOSITION = ("allOf", "not", "dependentRequired", "dependentSchemas", "if", "then", "else")
_CONSTRAINTS = ("oneOf", "not", *BOUNDS, *BOUNDS.values(), "multipleOf", "minLength", "maxLength", "maxItems")


@dataclass(frozen=True)
class Flaw:
    kind: str
    place: str
    keyword: str = ""

    def __str__(self) -> str:
        providers = ", ".join(
            f"{provider} ({document or t('export.from_error')})"
            for provider, document in REFUSED_BY[self.kind].items()
        )
        what = t(f"export.flaw.{self.kind}", place=self.place, keyword=self.keyword)
        return t("export.refused_by", flaw=what, providers=providers)


def flaws(schema: JsonObject, *, strict: bool = False) -> list[Flaw]:
    """`strict` says that the definition asks for strict mode, which takes fewer schemas."""
    plain = plain_schema(schema)
    found = [Flaw("root_choice", "", keyword) for keyword in CHOICES if keyword in plain]
    found += [Flaw("root_keyword", "", keyword) for keyword in NOT_AT_ROOT if keyword in plain]
    for name in plain.get("properties") or ():
        rules = (("property_name", _PROPERTY_NAME), ("identifier", IDENTIFIER))
        found += [Flaw(kind, name) for kind, rule in rules if not rule.fullmatch(name)]
    # A schema that names an older draft is not held to 2020-12.
    is_current = "2020-12" in str(schema.get("$schema", "2020-12"))
    for place, node in _nodes(plain):
        found += _of_node(node, place)
        found += [Flaw("old_draft", place, keyword) for keyword in _old_forms(node) if is_current]
        found += _in_strict_mode(node, place) if strict else ()
    for place, node in _nodes(schema):
        if (target := str(node.get("$ref", "#"))) != "#" and not target.startswith("#/$defs/"):
            found.append(Flaw("reference", place, target))
    return list(dict.fromkeys(found))


def lacks_items(node: JsonObject) -> bool:
    return _has_type(node, "array") and not isinstance(node.get("items"), dict)


def is_readable(pattern: object) -> bool:
    """OpenAI's refusals are those of Python's `re`."""
    try:
        return bool(re.compile(str(pattern)))
    except (re.error, OverflowError, RecursionError):
        return False


def _has_type(node: JsonObject, name: str) -> bool:
    kind = node.get("type")
    return name in (kind if isinstance(kind, list) else [kind])


def _nodes(schema: JsonObject, path: tuple[str, ...] = ()) -> Iterator[tuple[str, JsonObject]]:
    yield ".".join(path) or "parameters", schema
    children: list[tuple[JsonObject, str]] = []

    def note(child: JsonObject, step: str) -> JsonObject:
        children.append((child, step))
        return child

    map_children(schema, note)
    for child, step in children:
        yield from _nodes(child, path if step in CHOICES else (*path, step))


def _of_node(node: JsonObject, place: str) -> Iterator[Flaw]:
    if lacks_items(node):
        yield Flaw("no_items", place)
    if not all(map(is_readable, [node.get("pattern", ""), *node.get("patternProperties", ())])):
        yield Flaw("pattern", place)
    for name, child in [*(node.get("properties") or {}).items(), ("items", node.get("items", {}))]:
        if not isinstance(child, dict):
            yield Flaw("not_a_schema", place, name)


def _old_forms(node: JsonObject) -> list[str]:
    """The keywords whose value has a form that only drafts before 2020-12 allow."""
    forms = {"items": list, **dict.fromkeys(BOUNDS, bool)}
    return [keyword for keyword, form in forms.items() if isinstance(node.get(keyword), form)]


def _in_strict_mode(node: JsonObject, place: str) -> Iterator[Flaw]:
    if _has_type(node, "object") and node.get("additionalProperties") is not False:
        yield Flaw("strict_open", place)
    for name in node.get("properties") or ():
        if name not in node.get("required", ()):
            yield Flaw("strict_optional", place, name)
    yield from (Flaw("strict_composition", place, keyword) for keyword in _COMPOSITION if keyword in node)
    yield from (Flaw("strict_constraint", place, keyword) for keyword in _CONSTRAINTS if keyword in node)
    if node.get("minItems", 0) not in (0, 1):
        yield Flaw("strict_constraint", place, "minItems")
