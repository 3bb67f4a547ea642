"""A run as JSON, JUnit XML or one HTML page that needs nothing else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from toolkit.i18n import current_language, t
from toolkit.lab import sentences
from toolkit.lab.comparison import Comparison
from toolkit.lab.scoring import Result
from toolkit.lab.suite import Run
from toolkit.tools.tool import JsonObject

# A wider matrix cannot be read, and the list of mistakes says the same.
MAX_MATRIX_LABELS = 30
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Report:
    run: Run
    baseline: Run | None = None
    missed_gates: Sequence[str] = ()

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison.of(self.baseline.results, self.run.results) if self.baseline else None

    def json(self) -> JsonObject:
        found = {**_run_json(self.run), "missed_gates": list(self.missed_gates)}
        if self.baseline and self.comparison:
            found |= {
                "verdict": self.comparison.verdict,
                "p_value": self.comparison.p_value,
                "fixed": [change.after.case.prompt for change in self.comparison.fixed],
                "broken": [change.after.case.prompt for change in self.comparison.broken],
                "baseline": _run_json(self.baseline),
            }
        return found

    def junit(self) -> str:
        """A test for each case, and one for each gate that was missed."""
        summary = self.run.summary
        counts = {
            "tests": str(len(summary.results) + len(self.missed_gates)),
            "failures": str(summary.answered - summary.correct + len(self.missed_gates)),
            "errors": str(summary.errors),
        }
        root = ElementTree.Element("testsuites", counts)
        suite = ElementTree.SubElement(root, "testsuite", counts, name=sentences.provenance(self.run))
        for result in summary.results:
            test = ElementTree.SubElement(suite, "testcase", classname=result.case.expected)
            test.set("name", result.case.prompt)
            if not result.is_correct:
                tag = "error" if result.outcome == "error" else "failure"
                ElementTree.SubElement(test, tag, type=result.outcome, message=sentences.mistake(result))
        for gate in self.missed_gates:
            test = ElementTree.SubElement(suite, "testcase", classname="gates", name=gate)
            ElementTree.SubElement(test, "failure", type="gate", message=gate)
        ElementTree.indent(root)
        body = ElementTree.tostring(root, encoding="unicode")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml_safe(body)}\n'

    def html(self) -> str:
        import jinja2

        source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
        template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
        summary = self.run.summary
        labels = sorted({label for cell in summary.confusion for label in cell})
        page = template.render(
            t=t,
            say=sentences,
            language=current_language.get(),
            report=self,
            summary=summary,
            labels=labels if len(labels) <= MAX_MATRIX_LABELS else [],
            cell_ids={cell: f"cell-{number}" for number, cell in enumerate(summary.confusion)},
        )
        return xml_safe(page)


def xml_safe(text: str) -> str:
    """Characters that XML cannot hold, in any form, are spelt out."""
    return _NOT_IN_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _run_json(run: Run) -> JsonObject:
    summary = run.summary
    return {
        "model": run.model,
        "protocol": run.protocol,
        "toolset_version": run.toolset_version,
        "repeats": run.repeats,
        "shuffled": run.shuffled,
        "total": len(run.results),
        "correct": summary.correct,
        "errors": summary.errors,
        "accuracy": summary.accuracy,
        "interval": summary.interval,
        "outcomes": dict(summary.counts),
        "unsteady": summary.unsteady,
        "tools": {s.name: {"precision": s.precision, "recall": s.recall} for s in summary.tools},
        "cases": [_case_json(result) for result in run.results],
    }


def _case_json(result: Result) -> JsonObject:
    case = result.case
    return {
        "prompt": case.prompt,
        "expected": case.names,
        "accepted": case.options,
        # An empty list means no tool, which a failed request is not.
        "routed": None if result.outcome == "error" else result.routed,
        "correct": result.is_correct,
        "outcome": result.outcome,
        "error": result.error or None,
        "arguments": result.arguments if case.arguments else None,
        "right_attempts": result.right_attempts,
    }
