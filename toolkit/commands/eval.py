"""`toolglass eval`: run a suite, compare it with a baseline, and fail where CI should."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from toolkit.agent.setup import Setup
from toolkit.commands import lab_options, model_grid, options
from toolkit.commands.options import whole_number
from toolkit.commands.terminal import ProgressLines, show, show_json, tell
from toolkit.i18n import InputError, t
from toolkit.lab import sentences
from toolkit.lab.breaking import breaking_changes
from toolkit.lab.case_export import writer_for
from toolkit.lab.case_files import load_cases
from toolkit.lab.cases import MAX_CASES, Case, for_tools
from toolkit.lab.comparison import size_warning
from toolkit.lab.gates import missed_gates
from toolkit.lab.grid import Price
from toolkit.lab.html_report import html_report
from toolkit.lab.junit import junit_report
from toolkit.lab.reports import Report, json_report
from toolkit.lab.run import Run
from toolkit.lab.runner import Estimate, Runner
from toolkit.lab.suite import MAX_REPEATS, SHUFFLED_REPEATS, Suite
from toolkit.lab.text_report import text_report
from toolkit.lab.writing import draft_cases, draft_estimate
from toolkit.store.database import OWNER, Database
from toolkit.store.runs import RunStore


@dataclass(frozen=True, eq=False)
class _Side:
    setup: Setup
    runner: Runner


@dataclass(frozen=True)
class _Trial:
    """What is measured for one model and toolset."""

    tested: _Side
    baseline: _Side | None
    price: Price | None
    toolset: str

    @property
    def sides(self) -> list[_Side]:
        return [side for side in (self.baseline, self.tested) if side]

    @property
    def breaking_changes(self) -> list[str]:
        old, new = ([tool.definition for tool in self.sides[at].setup.tools] for at in (0, -1))
        lead = f"{self.toolset}: " if self.toolset else ""
        return [lead + change for change in breaking_changes(old, new)]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", metavar="CASES", help=t("lab.cli.cases"))
    add("--against", action="append", default=[], metavar="SOURCE", help=t("lab.cli.against"))
    add("--toolset", action="append", nargs="+", default=[], metavar="SOURCE", help=t("lab.cli.toolset"))
    add("--against-model", metavar="NAME", help=t("lab.cli.against_model"))
    add("--min-accuracy", type=_share, metavar="SHARE", help=t("lab.cli.min_accuracy"))
    add("--max-broken", type=whole_number(0, MAX_CASES), metavar="N", help=t("lab.cli.max_broken"))
    add("--repeats", type=whole_number(1, MAX_REPEATS), metavar="N", help=t("lab.cli.repeats"))
    add("--shuffle", action="store_true", help=t("lab.cli.shuffle"))
    add("--junit", metavar="FILE", help=t("lab.cli.junit"))
    add("--html", metavar="FILE", help=t("lab.cli.html"))
    add("--dry-run", action="store_true", help=t("lab.cli.dry_run"))
    add("--draft", metavar="FILE", help=t("lab.cli.draft"))
    model_grid.add_options(parser)
    lab_options.add_lab_options(parser)


def run(args: Namespace) -> int:
    _check(args)
    cases, database = load_cases(args.cases, tell), Database()
    trials = _trials(args, lab_options.chosen_runner(args, database))
    sides = dict.fromkeys(side for trial in trials for side in trial.sides)
    cases = for_tools(cases, {name for side in sides for name in side.setup.tools.names})
    suite = Suite(cases, args.repeats or (SHUFFLED_REPEATS if args.shuffle else 1), args.shuffle)

    for change in dict.fromkeys(change for trial in trials for change in trial.breaking_changes):
        tell(change)
    if len(sides) > 1:
        lab_options.warn(size_warning(cases))
    if paid := [side for side in sides if args.dry_run or side.setup.model.paid]:
        estimates = (
            draft_estimate(s.setup.tools) if args.draft else suite.estimate(s.setup, s.runner) for s in paid
        )
        sent = sum(estimates, Estimate())
        if args.dry_run:
            show_json(vars(sent)) if args.json else show(sentences.estimate(sent))
            return 0
        lab_options.warn(sentences.estimate(sent) if sent.requests else "")
    if args.draft:
        return _draft(args, trials[0].tested, cases)
    baselines, store = {trial.baseline for trial in trials}, RunStore(database, OWNER)
    runs = {
        side: _measure(suite, side, store, "lab.cli.baseline" if side in baselines else "lab.cli.running")
        for side in sides
    }
    return _publish(args, [_report(args, trial, runs) for trial in trials])


def _share(value: str) -> float:
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    raise ArgumentTypeError(t("lab.cli.share", value=value))


def _check(args: Namespace) -> None:
    if args.max_broken is not None and not (args.against or args.against_model):
        raise InputError(t("lab.cli.needs_baseline"))
    if args.shuffle and args.repeats == 1:
        raise InputError(t("lab.cli.needs_repeats"))
    if args.draft and (
        args.against or args.against_model or args.toolset or len(model_grid.each_model(args)) > 1
    ):
        raise InputError(t("lab.cli.draft_alone"))
    inputs = chain(lab_options.inputs(args), args.against, *args.toolset)
    lab_options.check_outputs([args.junit, args.html, args.draft], inputs)
    if args.draft and Path(args.draft).exists():
        raise InputError(t("lab.cli.exists", path=args.draft))


def _trials(args: Namespace, runner: Runner) -> list[_Trial]:
    models = [(own, options.chosen_model(own)) for own in model_grid.each_model(args)]
    toolsets, system_prompt = model_grid.each_toolset(args), options.system_prompt(args)
    old_tools = (
        options.source_tools(model_grid.changed(args, tools=args.against)) if args.against else toolsets[0][1]
    )
    has_baseline = bool(args.against or args.against_model)
    # A gate vouches for the endpoint as it is now, which stored replies cannot do.
    gated = replace(runner, since=time.time()) if has_baseline or args.min_accuracy is not None else runner
    trials = []
    for own, model in models:
        old_model = (
            options.chosen_model(model_grid.changed(own, model=args.against_model))
            if args.against_model
            else model
        )
        baseline = _Side(Setup(old_model, old_tools, system_prompt), runner) if has_baseline else None
        for name, tools in toolsets:
            tested = _Side(Setup(model, tools, system_prompt), runner if model.deterministic else gated)
            trials.append(_Trial(tested, baseline, own.price, name))
    return trials


def _report(args: Namespace, trial: _Trial, runs: Mapping[_Side, Run]) -> Report:
    before, after = runs[trial.baseline] if trial.baseline else None, runs[trial.tested]
    # On a model with no noise, a case that broke did so because of the change.
    is_exact = all(side.setup.model.deterministic for side in trial.sides)
    max_broken = 0 if args.max_broken is None and is_exact else args.max_broken
    missed = missed_gates(after, before, args.min_accuracy, max_broken)
    return Report(after, before, missed, trial.price, trial.toolset)


def _measure(suite: Suite, side: _Side, runs: RunStore, stage_key: str) -> Run:
    lines, stage = ProgressLines(), t(stage_key, model=side.setup.model.name)
    try:
        finished = suite.run(side.setup, side.runner, lambda _, done, total: lines.tell(stage, done / total))
    except KeyboardInterrupt:
        tell(t("lab.cli.interrupted"))
        raise
    runs.save(finished)
    return finished


def _publish(args: Namespace, reports: Sequence[Report]) -> int:
    show_json(json_report(reports)) if args.json else show(text_report(reports))
    for path, render in ((args.junit, junit_report), (args.html, html_report)):
        if path:
            Path(path).write_text(render(reports), encoding="utf-8")
    for report in reports:
        lead = f"{report.name}: " if len(reports) > 1 else ""
        if failed := [r for each in (report.run, report.baseline) if each for r in each.results if r.error]:
            tell(lead + failed[0].error)
        for gate in report.missed_gates.values():
            tell(f"✗ {lead}{gate}")
    return 1 if any(report.missed_gates for report in reports) else 0


def _draft(args: Namespace, side: _Side, cases: list[Case]) -> int:
    write, lines, drafts = writer_for(args.draft), ProgressLines(), list[Case]()

    def on_drafts(so_far: list[Case], done: int, total: int) -> None:
        drafts[:] = so_far
        lines.tell(t("lab.cli.drafting"), done / total)

    try:
        draft_cases(side.setup.model, side.setup.tools, cases, side.runner, on_drafts)
    finally:
        if drafts:
            Path(args.draft).write_bytes(write([*cases, *drafts]))
        tell(t("lab.cli.drafted", path=args.draft, count=len(drafts)) if drafts else t("lab.write.no_drafts"))
        if args.json:
            show_json({"out": args.draft if drafts else None, "drafted": len(drafts)})
    return 0 if drafts else 1
