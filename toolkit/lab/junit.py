"""Reports as JUnit XML. Names stay the same across edits, so that CI can follow a test from run to run."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from toolkit.lab import sentences
from toolkit.lab.reports import Report

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_report(reports: Sequence[Report]) -> str:
    """A test for each case, one for any verdict, and one for each gate that was missed."""
    root = Element("testsuites")
    root.extend(map(_suite, reports))
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml_safe(ElementTree.tostring(root, "unicode"))}\n'


def xml_safe(text: str) -> str:
    """Characters that XML cannot hold, in any form, are spelt out."""
    return _NOT_IN_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _suite(report: Report) -> Element:
    run, seen = report.run, Counter[tuple[str, str]]()
    suite = Element("testsuite", name=report.name)
    for result in run.summary.results:
        group, name = result.case.expected, result.case.prompt
        seen[group, name] += 1
        name += f" ({seen[group, name]})" if seen[group, name] > 1 else ""
        test = SubElement(suite, "testcase", classname=group, name=name, time=f"{result.metrics.seconds:.3f}")
        if not result.is_correct:
            _fail(test, result.outcome, sentences.mistake(result), sentences.steps(run, result))
    gates = dict(report.missed_gates)
    if report.baseline and report.comparison:
        test, verdict = SubElement(suite, "testcase", classname="gates", name="verdict"), report.comparison
        lines = [sentences.cache(report.baseline.summary.metrics), *report.breaking_changes]
        if gates.pop("verdict", None) or verdict.verdict == "worse":
            _fail(test, "gate", sentences.verdict(verdict), lines)
        else:
            SubElement(test, "system-out").text = "\n".join([sentences.verdict(verdict), *lines])
    for name, reason in gates.items():
        _fail(SubElement(suite, "testcase", classname="gates", name=name), "gate", reason, [])
    figures = [sentences.provenance(run), sentences.accuracy(run.summary), *sentences.details(run)]
    SubElement(suite, "system-out").text = "\n".join(figures)
    return suite


def _fail(test: Element, kind: str, reason: str, lines: Sequence[str]) -> None:
    """GitLab shows the element's text, and other readers its message."""
    element = SubElement(test, "error" if kind == "error" else "failure", type=kind, message=reason)
    element.text = "\n".join([reason, *lines])
