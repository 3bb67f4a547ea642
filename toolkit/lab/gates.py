"""What makes a run fail in CI."""

from toolkit.i18n import t
from toolkit.lab.comparison import Comparison
from toolkit.lab.run import Run
from toolkit.lab.sentences import percent


def missed_gates(
    run: Run, baseline: Run | None, min_accuracy: float | None, max_broken: int | None
) -> dict[str, str]:
    """A sentence for each gate that the run misses, by the gate's name."""
    summary, missed = run.summary, {}
    if errors := summary.errors + (baseline.summary.errors if baseline else 0):
        missed["requests"] = t("lab.gates.errors", count=errors)
    if min_accuracy is not None and summary.accuracy is not None and summary.accuracy < min_accuracy:
        shares = {"accuracy": percent(summary.accuracy), "least": percent(min_accuracy)}
        missed["min-accuracy"] = t("lab.gates.accuracy", **shares)
    if baseline:
        comparison = Comparison.of(baseline.results, run.results)
        if comparison.verdict == "worse":
            missed["verdict"] = t("lab.gates.worse")
        if max_broken is not None and len(comparison.broken) > max_broken:
            missed["max-broken"] = t("lab.gates.broken", count=len(comparison.broken), most=max_broken)
    return missed
