"""What a tool returns in a case, in place of running."""

from collections.abc import Sequence
from typing import Any

from toolkit.i18n import InputError, t
from toolkit.lab.arguments import check_matchers, matches
from toolkit.tools.tool import JsonObject, ToolCall, ToolResult

WHEN, RETURNS, ERROR = "$when", "$returns", "$error"


def canned_result(results: JsonObject, call: ToolCall, earlier: Sequence[ToolCall]) -> ToolResult | None:
    """Of the rules that fit a call, each serves once, in order, and the last serves from then on."""
    rules, used = _rules(results[call.name]) if call.name in results else [], set[int]()
    for each in (*(before for before in earlier if before.name == call.name), call):
        fitting = [at for at, rule in enumerate(rules) if matches(each.arguments, rule.get(WHEN, {}))]
        # A rule for any arguments is a fallback.
        fitting = [at for at in fitting if rules[at].get(WHEN)] or fitting
        chosen = next((at for at in fitting if at not in used), fitting[-1] if fitting else -1)
        used.add(chosen)
    if chosen < 0:
        return None
    rule = rules[chosen]
    return ToolResult.failure("error", rule[ERROR]) if ERROR in rule else ToolResult(True, rule[RETURNS])


def canned(results: Sequence[tuple[JsonObject, ToolResult]]) -> Any:
    """The entry of `Case.results` that gives each result for its arguments."""
    rules = [{RETURNS: r.data} if r.success else {ERROR: r.error or ""} for _, r in results]
    if len(rules) > 1:
        return [{WHEN: arguments, **rule} for (arguments, _), rule in zip(results, rules, strict=True)]
    [(_, result)] = results
    return result.data if result.success and not _has_rules(result.data) else rules[0]


def check_results(results: JsonObject) -> None:
    for name, value in results.items():
        for rule in _rules(value):
            is_whole = isinstance(rule, dict) and rule.keys() - {WHEN} in ({RETURNS}, {ERROR})
            if not (
                is_whole and isinstance(rule.get(WHEN, {}), dict) and isinstance(rule.get(ERROR, ""), str)
            ):
                raise InputError(t("lab.cases.bad_result", name=name))
            check_matchers(rule.get(WHEN))


def _rules(value: Any) -> list[JsonObject]:
    if not _has_rules(value):
        return [{RETURNS: value}]
    return value if isinstance(value, list) else [value]


def _has_rules(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict) and item.keys() & {WHEN, RETURNS, ERROR} for item in items)
