"""Results in words, the same in the terminal, the reports and the page."""

from collections.abc import Iterable

from toolkit.i18n import t
from toolkit.lab.cases import NO_TOOL
from toolkit.lab.comparison import Comparison
from toolkit.lab.explain import Odds
from toolkit.lab.router import Cost
from toolkit.lab.scoring import Outcome, Result
from toolkit.lab.statistics import FEWEST_CHANGES
from toolkit.lab.suite import Run
from toolkit.lab.summary import Summary
from toolkit.tools.tool import to_json

MISTAKES: tuple[Outcome, ...] = (
    "wrong_tool",
    "missed_call",
    "false_call",
    "wrong_arguments",
    "lost",
    "error",
)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def label(expected: str) -> str:
    return " | ".join(t("lab.no_tool") if part == NO_TOOL else part for part in expected.split("|"))


def calls(names: Iterable[str]) -> str:
    return "+".join(names) or t("lab.no_tool")


def wanted(result: Result) -> str:
    case = result.case
    return label(case.expected) + (f" {to_json(case.arguments)}" if case.arguments else "")


def got(result: Result) -> str:
    if result.outcome == "error":
        return result.error
    return " ".join([calls(result.routed), *map(to_json, result.arguments)])


def mistake(result: Result) -> str:
    return t(
        "lab.run.mistake", kind=t(f"lab.outcomes.{result.outcome}"), wanted=wanted(result), got=got(result)
    )


def provenance(run: Run) -> str:
    text = t("lab.run.provenance", model=run.model, protocol=run.protocol, version=run.toolset_version[:7])
    if run.repeats > 1:
        text += t("lab.run.shuffled" if run.shuffled else "lab.run.repeated", repeats=run.repeats)
    return text


def accuracy(summary: Summary) -> str:
    if summary.accuracy is None:
        return t("lab.run.no_answers")
    low, high = summary.interval
    figures = {"accuracy": summary.accuracy, "low": low, "high": high}
    return t("lab.run.accuracy", correct=summary.correct, answered=summary.answered, **figures)


def details(summary: Summary) -> list[str]:
    """Whatever else is worth saying of a run, a line each."""
    counted = [
        f"{t(f'lab.outcomes.{kind}')} {summary.counts[kind]}" for kind in MISTAKES if summary.counts[kind]
    ]
    return [" · ".join(counted), *remarks(summary)] if counted else remarks(summary)


def remarks(summary: Summary) -> list[str]:
    lines = []
    if checked := summary.arguments_checked:
        lines.append(t("lab.run.arguments", right=checked - summary.counts["wrong_arguments"], count=checked))
    if summary.unsteady:
        lines.append(t("lab.run.unsteady", count=summary.unsteady))
    if labelled := sum(result.case.model_labelled for result in summary.results):
        lines.append(t("lab.run.model_labelled", count=labelled))
    return lines


def verdict(comparison: Comparison) -> str:
    fixed, broken = len(comparison.fixed), len(comparison.broken)
    text = t(
        "lab.compare.figures",
        verdict=t(f"lab.verdicts.{comparison.verdict}"),
        before=comparison.before,
        after=comparison.after,
        paired=comparison.paired,
        fixed=fixed,
        broken=broken,
        p=comparison.p_value,
    )
    if 0 < fixed + broken < FEWEST_CHANGES:
        text += t("lab.compare.few_changes", fewest=FEWEST_CHANGES)
    return text


def method(odds: Odds) -> list[str]:
    lines = [t(f"lab.explain.{odds.method}", model=odds.model, protocol=odds.protocol, samples=odds.samples)]
    counts = {"failed": odds.failed, "lost": len(odds.lost)}
    return lines + [t(f"lab.explain.{key}", count=count) for key, count in counts.items() if count]


def cost(estimate: Cost, *, at_most: bool = False) -> str:
    key = "lab.run.cost_at_most" if at_most else "lab.run.cost"
    return t(key, requests=estimate.requests, tokens=estimate.tokens)
