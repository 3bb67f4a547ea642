"""A run, with any baseline, and its JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.breaking import breaking_changes
from toolkit.lab.comparison import Comparison
from toolkit.lab.grid import Entrant, Price
from toolkit.lab.results import Result
from toolkit.lab.run import Run
from toolkit.tools.tool import JsonObject


@dataclass(frozen=True)
class Report:
    run: Run
    baseline: Run | None = None
    # A sentence for each, by the gate's name.
    missed_gates: Mapping[str, str] = field(default_factory=dict)
    price: Price | None = None
    # Its name in a grid of several toolsets.
    toolset: str = ""

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison.of(self.baseline.results, self.run.results) if self.baseline else None

    @cached_property
    def breaking_changes(self) -> list[str]:
        return breaking_changes(self.baseline.definitions, self.run.definitions) if self.baseline else []

    @property
    def name(self) -> str:
        """It tells the reports of a grid apart, and stays the same across edits."""
        return " · ".join(filter(None, [f"{self.run.model} ({self.run.protocol})", self.toolset]))

    def json(self) -> JsonObject:
        found = {**_run_json(self.run), "missed_gates": list(self.missed_gates.values())}
        found |= {"cost": self.price.of(self.run) if self.price else None, "toolset": self.toolset or None}
        if self.baseline and self.comparison:
            found |= _comparison_json(self.comparison)
            found |= {"breaking_changes": self.breaking_changes, "baseline": _run_json(self.baseline)}
        return found


def entrants(reports: Sequence[Report]) -> list[Entrant]:
    """Each model with the baseline's tools, if there is one, and then with those under test."""
    found: list[Entrant] = []
    for report in reports:
        run, baseline = report.run, report.baseline
        if baseline and all(baseline is not each.run for each in found):
            price = report.price if baseline.model == run.model else None
            found.append(Entrant(baseline, f"{t('lab.report.baseline')} {baseline.version[:7]}", price))
        found.append(
            Entrant(run, report.toolset or f"{t('lab.report.tested')} {run.version[:7]}", report.price)
        )
    return found


def json_report(reports: Sequence[Report]) -> JsonObject:
    """In a grid, a run that has no baseline gets its verdict against the first run."""
    first, *others = reports
    if not others:
        return first.json()
    runs = [first.json()]
    for report in others:
        against_first = _comparison_json(Comparison.of(first.run.results, report.run.results))
        runs.append({"verdict": against_first["verdict"], **report.json(), "against_first": against_first})
    return {"runs": runs}


def _comparison_json(comparison: Comparison) -> JsonObject:
    return {
        "verdict": comparison.verdict,
        "p_value": comparison.p_value,
        "fixed": [change.after.case.prompt for change in comparison.fixed],
        "broken": [change.after.case.prompt for change in comparison.broken],
    }


def _run_json(run: Run) -> JsonObject:
    summary = run.summary
    made_with = ("model", "protocol", "temperature", "toolset_version", "system_prompt", "language")
    return {
        **{name: getattr(run, name) for name in (*made_with, "max_rounds", "repeats", "shuffled")},
        "total": len(summary.results),
        "correct": summary.correct,
        "errors": summary.errors,
        "copies": summary.copies,
        "accuracy": summary.accuracy,
        "interval": None if summary.accuracy is None else summary.interval,
        "always_correct": summary.always_correct,
        "outcomes": dict(summary.counts),
        "unsteady": summary.unsteady,
        "metrics": asdict(summary.metrics),
        "tools": {s.name: {"precision": s.precision, "recall": s.recall} for s in summary.tools},
        "cases": [_case_json(run, result) for result in run.results],
    }


def _case_json(run: Run, result: Result) -> JsonObject:
    case = result.case
    found = {
        "prompt": case.prompt,
        "expected": case.names,
        "accepted": case.stages if case.is_sequence else case.stages[0],
        # An empty list means no tool, which a failed request is not.
        "routed": None if result.outcome == "error" else result.routed,
        "correct": result.is_correct,
        "outcome": result.outcome,
        "error": result.error or None,
        "arguments": result.arguments if case.arguments else None,
        "right_attempts": result.right_attempts,
        "measures": "choice" if case.is_choice else "task" if case.is_task else "first_reply",
    }
    if result.mistake:
        found |= {"step": result.mistake.round + 1, "mistake": sentences.mistake(result)}
    return found | ({"trace": sentences.steps(run, result)} if case.is_task else {})
