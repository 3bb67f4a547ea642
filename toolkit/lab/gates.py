"""What makes a run fail in CI."""

from toolkit.i18n import t
from toolkit.lab.comparison import Comparison
from toolkit.lab.suite import Run


def missed_gates(
    run: Run, baseline: Run | None, min_accuracy: float | None, max_broken: int | None
) -> list[str]:
    """A sentence for each gate that the run misses."""
    summary, missed = run.summary, []
    if errors := summary.errors + (baseline.summary.errors if baseline else 0):
        missed.append(t("lab.gates.errors", count=errors))
    if min_accuracy is not None and summary.accuracy is not None and summary.accuracy < min_accuracy:
        missed.append(t("lab.gates.accuracy", accuracy=summary.accuracy, least=min_accuracy))
    if baseline:
        comparison = Comparison.of(baseline.results, run.results)
        if comparison.verdict == "worse":
            missed.append(t("lab.gates.worse"))
        if max_broken is not None and len(comparison.broken) > max_broken:
            missed.append(t("lab.gates.broken", count=len(comparison.broken), most=max_broken))
    return missed
