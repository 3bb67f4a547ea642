"""A run, with any baseline, and its JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from toolkit.i18n import t
from toolkit.lab import sentences
from toolkit.lab.breaking import breaking_changes
from toolkit.lab.comparison import Comparison
from toolkit.lab.grid import Cell, Price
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

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison.of(self.baseline.results, self.run.results) if self.baseline else None

    @cached_property
    def breaking_changes(self) -> list[str]:
        return breaking_changes(self.baseline.definitions, self.run.definitions) if self.baseline else []

    def json(self) -> JsonObject:
        found = {**_run_json(self.run), "missed_gates": list(self.missed_gates.values())}
        found["cost"] = self.price.of(self.run) if self.price else None
        if self.baseline and self.comparison:
            found |= _comparison_json(self.comparison)
            found |= {"breaking_changes": self.breaking_changes, "baseline": _run_json(self.baseline)}
        return found


def cells(reports: Sequence[Report]) -> list[Cell]:
    """Each model with the baseline's tools, if there is one, and then with those under test."""
    return [
        Cell(
            run, f"{t(f'lab.report.{side}')} {run.version[:7]}", r.price if run.model == r.run.model else None
        )
        for r in reports
        for side, run in (("baseline", r.baseline), ("tested", r.run))
        if run
    ]


def json_report(reports: Sequence[Report]) -> JsonObject:
    """With several models, a run that has no baseline gets its verdict against the first model."""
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
