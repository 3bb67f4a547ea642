"""Changes to a toolset that break its callers, whatever a model makes of them."""

from collections.abc import Iterable, Iterator

from toolkit.i18n import t
from toolkit.tools.schema import plain_schema
from toolkit.tools.tool import JsonObject


def breaking_changes(before: Iterable[JsonObject], after: Iterable[JsonObject]) -> list[str]:
    """A sentence for each, from two lists of definitions."""
    schemas = {definition["name"]: definition["parameters"] for definition in after}
    changes = []
    for definition in before:
        name, old = definition["name"], definition["parameters"]
        if name not in schemas:
            changes.append(t("lab.breaking.removed_tool", tool=name))
        elif schemas[name] != old:
            changes += _changes(name, "", plain_schema(old), plain_schema(schemas[name]))
    return changes


def _changes(tool: str, path: str, old: JsonObject, new: JsonObject) -> Iterator[str]:
    then, now = _properties(old), _properties(new)
    added = [name for name in now if name not in then]
    required = [name for name in _required(new) if name not in _required(old)]
    for name, schema in then.items():
        if name in now:
            yield from _narrowed(tool, path + name, schema, now[name])
            continue
        alike = [other for other in added if now[other].get("type") == schema.get("type")]
        if renamed := next((o for o in alike if now[o] == schema), alike[0] if len(alike) == 1 else None):
            added.remove(renamed)
            required = [other for other in required if other != renamed or name not in _required(old)]
            yield t("lab.breaking.renamed", tool=tool, name=path + name, new=path + renamed)
        else:
            yield t("lab.breaking.removed", tool=tool, name=path + name)
    yield from (t("lab.breaking.required", tool=tool, name=path + name) for name in required)


def _narrowed(tool: str, name: str, old: JsonObject, new: JsonObject) -> Iterator[str]:
    then, now = _types(old), _types(new)
    if then and now and not then <= now | ({"integer"} if "number" in now else set()):
        yield t(
            "lab.breaking.type", tool=tool, name=name, old="|".join(sorted(then)), new="|".join(sorted(now))
        )
    elif lost := [value for value in old.get("enum") or [] if value not in (new.get("enum") or [value])]:
        yield t("lab.breaking.choices", tool=tool, name=name, values=", ".join(map(str, lost)))
    elif isinstance(old.get("items"), dict) and isinstance(new.get("items"), dict):
        yield from _narrowed(tool, f"{name}[]", old["items"], new["items"])
    else:
        yield from _changes(tool, f"{name}.", old, new)


def _properties(schema: JsonObject) -> dict[str, JsonObject]:
    found = schema.get("properties")
    return (
        {name: s if isinstance(s, dict) else {} for name, s in found.items()}
        if isinstance(found, dict)
        else {}
    )


def _required(schema: JsonObject) -> list[str]:
    return schema["required"] if isinstance(schema.get("required"), list) else []


def _types(schema: JsonObject) -> set[str]:
    given = schema.get("type") or []
    return set(map(str, given)) if isinstance(given, list) else {str(given)}
