"""Errors on unseen cases before and after tuning, from descriptions cut down to their first three words.

    python -m benchmarks.tuning [FOLDER ...] [--cases tasks.yaml] [--language zh] [--budget 4] [--cache FILE]

A folder holds tools.json and cases.csv; `builtin` stands for the built-in tools and their suite.
benchmarks/tuning_set has tools whose names say little, with model-labelled cases in English and Chinese.
Its tasks.yaml has whole tasks for the same tools.
Only the embedded model is used. With --cache, a run that was interrupted carries on.
"""

import argparse
import re
import sys
from pathlib import Path

from toolkit.agent.setup import Setup
from toolkit.i18n import speaking
from toolkit.lab.case_files import load_cases
from toolkit.lab.runner import Runner
from toolkit.lab.tune import DEFAULT_BUDGET, Tuner, with_descriptions
from toolkit.models.choice import ModelChoice
from toolkit.store.database import Database
from toolkit.store.samples import SampleStore
from toolkit.tools.sources import load_tools


def cut_down(description):
    """Two Chinese characters count as a word."""
    return "".join(re.findall(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+\s*", description)[:3]).strip(
        " ,.:，。："
    )


def stages(progress):
    if not progress.fraction:
        print(progress.message, file=sys.stderr, flush=True)


def measure(folder, cases_file, model, runner, budget):
    is_builtin = folder == "builtin"
    tools = load_tools([folder if is_builtin else str(Path(folder, "tools.json"))])
    cases = load_cases(folder if is_builtin else str(Path(folder, cases_file)))
    poor = with_descriptions(tools, {tool.name: cut_down(tool.description) for tool in tools})
    tuning = Tuner(Setup(model, poor), runner, budget=budget, on_progress=stages).tune(cases)
    for proposal in tuning.proposals:
        print(f"  {proposal.tool}: {' | '.join(new for _, _, new in proposal.changes)}")
    comparison = tuning.comparison
    before = comparison.paired - comparison.right_before
    print(
        f"{folder}: {before} → {before - comparison.gain} errors in {comparison.paired} unseen cases, "
        f"{comparison.verdict} (p = {comparison.p_value:.2g}), {tuning.tried} candidates",
        flush=True,
    )
    return before, before - comparison.gain


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=["builtin"])
    parser.add_argument("--cases", default="cases.csv", help="the file in each folder")
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--language", default="en", help="of the built-in descriptions")
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET)
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()
    model = ModelChoice.resolve(args.model).open()
    runner = Runner(SampleStore(Database(args.cache), "benchmark") if args.cache else None)
    with speaking(args.language):
        errors = [measure(folder, args.cases, model, runner, args.budget) for folder in args.folders]
    before, after = map(sum, zip(*errors, strict=True))
    print(
        f"{model.name} ({model.protocol}): {before} → {after} errors in all (target: at most {before / 2:g})"
    )


if __name__ == "__main__":
    main()
