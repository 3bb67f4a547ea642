"""Results in words, the same in the terminal, the reports and the page."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import get_args

from toolkit.common.words import one_line
from toolkit.i18n import t
from toolkit.lab.answers import WantedAnswer
from toolkit.lab.cases import NO_TOOL, Case
from toolkit.lab.comparison import Comparison
from toolkit.lab.explain import Odds, Phrase
from toolkit.lab.results import Metrics, Outcome, Result
from toolkit.lab.run import Run
from toolkit.lab.runner import Estimate
from toolkit.lab.statistics import FEWEST_CHANGES
from toolkit.lab.summary import Summary
from toolkit.tools.tool import to_json

MISTAKES: tuple[Outcome, ...] = get_args(Outcome)[1:]
_AGES = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
_QUOTED_CHARACTERS = 200


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    return "–" if share is None else f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def label(expected: str) -> str:
    text = re.sub(rf"(?<![^| ]){NO_TOOL}(?![^| ])", t("lab.no_tool"), expected)
    return text.replace("|", " | ")


def calls(names: Iterable[str], separator: str = "+") -> str:
    return separator.join(names) or t("lab.no_tool")


def wanted(case: Case) -> str:
    parts = [label(case.expected) + (f" {to_json(case.arguments)}" if case.arguments else "")]
    if case.forbidden:
        parts.append(t("lab.run.never", names=", ".join(case.forbidden)))
    if case.answer:
        parts.append(answer(case.answer))
    return t("lab.run.comma").join(parts)


def answer(wanted: WantedAnswer) -> str:
    return t("lab.run.answer", wishes=_wishes(wanted))


def _wishes(wanted: WantedAnswer, key: str = "with") -> str:
    match wanted:
        case {"$pattern": pattern}:
            return t(f"lab.answer.{key}_match", text=pattern)
        case {"$not": unwanted}:
            return _wishes(unwanted, "without" if key == "with" else "with")
        case list():
            return t("lab.run.comma").join(_wishes(each, key) for each in wanted)
    return t(f"lab.answer.{key}", text=wanted)


def got(result: Result) -> str:
    if result.outcome == "error":
        return result.error
    return " ".join(
        [calls(result.routed, " > " if result.case.is_task else "+"), *map(to_json, result.arguments)]
    )


def mistake(result: Result) -> str:
    """What went wrong, and in a task at which step."""
    kind, place, (aim, routed) = t(f"lab.outcomes.{result.outcome}"), result.mistake, result.choice
    if result.outcome == "error":
        text = t("lab.run.failed", kind=kind, error=result.error)
    elif place is None or not result.case.is_task:
        text = t("lab.run.mistake", kind=kind, wanted=wanted(result.case), got=got(result))
    else:
        wish = calls(aim) + (f" {to_json(place.unmet)}" if place.unmet else "")
        if result.outcome == "wrong_answer":
            wish = answer(result.case.answer)
        key = "forbidden" if result.outcome == "forbidden" else "wanted" if aim == routed else "choice"
        detail = t(f"lab.astray.{key}", wanted=wish, got=calls(routed))
        text = t("lab.run.at_step", kind=kind, step=place.round + 1, detail=detail)
    reasons = (
        [place.refusal, place.no_result and t("lab.run.no_result", name=place.no_result)] if place else []
    )
    return " · ".join(filter(None, [text, *reasons]))


def steps(run: Run, result: Result) -> list[str]:
    """A task's turn, a line for each call, with the first wrong one marked."""
    if not (result.case.is_task and result.events):
        return []
    place, lines = result.mistake, []
    for number, round_ in enumerate(run.turn(result).rounds):
        made = [
            f"{step.call.name} {one_line(to_json(step.call.arguments), _QUOTED_CHARACTERS)}"
            + (f" → {one_line(step.result.text)}" if step.result else "")
            for step in round_.steps
        ] or [t("lab.run.answered", text=one_line(round_.text, _QUOTED_CHARACTERS))]
        for position, text in enumerate(made):
            is_wrong = place and place.round == number and place.position in (position, None)
            lines.append(f"{'✗' if is_wrong else ' '} {number + 1}. {text}")
    return lines


def provenance(run: Run) -> str:
    text = t("lab.run.provenance", model=run.model, protocol=run.protocol, version=run.version[:7])
    if run.temperature is not None:
        text += t("lab.run.temperature", temperature=run.temperature)
    if run.repeats > 1:
        text += t("lab.run.shuffled" if run.shuffled else "lab.run.repeated", repeats=run.repeats)
    return text


def accuracy(summary: Summary) -> str:
    if summary.accuracy is None:
        return t("lab.run.no_figure", count=summary.errors, total=len(summary.results))
    low, high = map(percent, summary.interval)
    figures = {"accuracy": percent(summary.accuracy), "low": low, "high": high}
    text = t("lab.run.accuracy", correct=summary.correct, answered=summary.answered, **figures)
    return text + left_out(summary.errors)


def left_out(failed: int) -> str:
    """It follows any figure of a run in which requests failed."""
    return t("lab.run.left_out", count=failed) if failed else ""


def details(run: Run) -> list[str]:
    """Whatever else is worth saying of a run, a line each."""
    counts = run.summary.counts
    counted = " · ".join(f"{t(f'lab.outcomes.{kind}')} {counts[kind]}" for kind in MISTAKES if counts[kind])
    return [counted, *remarks(run)] if counted else remarks(run)


def remarks(run: Run) -> list[str]:
    summary, metrics = run.summary, run.summary.metrics
    lines = [effort(metrics), cache(metrics)] if metrics.rounds else []
    if checked := summary.arguments_checked:
        lines.append(t("lab.run.arguments", right=checked - summary.counts["wrong_arguments"], count=checked))
    if run.repeats > 1 and summary.accuracy is not None:
        share = percent(summary.always_correct / summary.answered)
        lines.append(t("lab.run.every_time", share=share, count=summary.always_correct, repeats=run.repeats))
    counts = {
        "unsteady": summary.unsteady,
        "converted": metrics.converted_calls,
        "choice_alone": sum(result.case.is_choice for result in summary.results),
        "own_tools": sum(bool(result.case.tools) for result in summary.results),
        "copies": summary.copies,
        "model_labelled": sum(result.case.model_labelled for result in summary.results),
    }
    return lines + [t(f"lab.run.{key}", count=count) for key, count in counts.items() if count]


def effort(metrics: Metrics) -> str:
    return t(
        "lab.run.effort",
        invalid=metrics.invalid_calls,
        extra=metrics.extra_calls,
        rounds=metrics.rounds / metrics.attempts,
        tokens=tokens(metrics),
        seconds=metrics.seconds / metrics.attempts,
    )


def tokens(metrics: Metrics) -> str:
    """For one attempt, on average."""
    mean = (metrics.input_tokens + metrics.output_tokens) / max(1, metrics.attempts)
    return f"{'≈' * bool(metrics.uncounted)}{mean:,.0f}"


def cache(metrics: Metrics) -> str:
    if metrics.oldest is None:
        return t("lab.run.none_cached", total=metrics.rounds)
    return t("lab.run.cached", count=metrics.cached, total=metrics.rounds, age=age(metrics.oldest))


def age(received: float) -> str:
    seconds = max(0, time.time() - received)
    unit, size = next((each for each in _AGES if seconds >= 2 * each[1]), _AGES[-1])
    return t(f"lab.ages.{unit}", count=round(seconds / size))


def verdict(comparison: Comparison) -> str:
    fixed, broken = len(comparison.fixed), len(comparison.broken)
    if not comparison.has_figures:
        return t(
            "lab.compare.no_figures", count=comparison.failed, total=comparison.failed + comparison.paired
        )
    text = t(
        "lab.compare.figures",
        verdict=t(f"lab.verdicts.{comparison.verdict}"),
        before=percent(comparison.before),
        after=percent(comparison.after),
        paired=comparison.paired,
        fixed=fixed,
        broken=broken,
        p=comparison.p_value,
    )
    if 0 < fixed + broken < FEWEST_CHANGES:
        text += t("lab.compare.few_changes", fewest=FEWEST_CHANGES)
    return text + left_out(comparison.failed)


def method(odds: Odds, heat_map: Sequence[Phrase] = ()) -> list[str]:
    every = [odds, *(phrase.without for phrase in heat_map)]
    lines = [t(f"lab.explain.{odds.method}", model=odds.model, protocol=odds.protocol, samples=odds.samples)]
    counts = {"failed": sum(each.failed for each in every), "lost": len(odds.lost)}
    lines += [t(f"lab.explain.{key}", count=count) for key, count in counts.items() if count]
    return [*lines, cache(Metrics.total(each.metrics for each in every))]


def estimate(sent: Estimate, *, at_most: bool = False) -> str:
    return t(
        "lab.run.cost_at_most" if at_most else "lab.run.cost", requests=sent.requests, tokens=sent.tokens
    )
