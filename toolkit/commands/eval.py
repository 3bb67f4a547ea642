"""`toolglass eval`: run a suite, compare it with a baseline, and fail where CI should."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from toolkit.agent.setup import Setup
from toolkit.commands import lab_options, options
from toolkit.commands.options import whole_number
from toolkit.commands.terminal import ProgressLines, show, show_json, tell
from toolkit.i18n import InputError, t
from toolkit.lab import sentences
from toolkit.lab.case_export import writer_for
from toolkit.lab.case_files import load_cases
from toolkit.lab.cases import MAX_CASES, Case, for_tools
from toolkit.lab.comparison import size_warning
from toolkit.lab.gates import missed_gates
from toolkit.lab.reports import Report
from toolkit.lab.router import Cost, Router
from toolkit.lab.scoring import Result
from toolkit.lab.suite import MAX_REPEATS, SHUFFLED_REPEATS, Run, Suite
from toolkit.lab.writing import draft_cases, draft_cost
from toolkit.store.database import OWNER, Database
from toolkit.store.runs import RunStore
from toolkit.tools.words import one_line

_CASES_LISTED = 25


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", metavar="CASES", help=t("lab.cli.cases"))
    add("--against", action="append", default=[], metavar="SOURCE", help=t("lab.cli.against"))
    add("--against-model", metavar="NAME", help=t("lab.cli.against_model"))
    add("--min-accuracy", type=_share, metavar="SHARE", help=t("lab.cli.min_accuracy"))
    add("--max-broken", type=whole_number(0, MAX_CASES), metavar="N", help=t("lab.cli.max_broken"))
    add("--repeats", type=whole_number(1, MAX_REPEATS), metavar="N", help=t("lab.cli.repeats"))
    add("--shuffle", action="store_true", help=t("lab.cli.shuffle"))
    add("--junit", metavar="FILE", help=t("lab.cli.junit"))
    add("--html", metavar="FILE", help=t("lab.cli.html"))
    add("--dry-run", action="store_true", help=t("lab.cli.dry_run"))
    add("--draft", metavar="FILE", help=t("lab.cli.draft"))
    lab_options.add_lab_options(parser)


def run(args: Namespace) -> int:
    _check(args)
    cases = load_cases(args.cases)
    setup = lab_options.chosen_setup(args)
    baseline = _baseline(args, setup)
    setups = [baseline, setup] if baseline else [setup]
    cases = for_tools(cases, {name for each in setups for name in each.tools.names})
    suite = Suite(cases, args.repeats or (SHUFFLED_REPEATS if args.shuffle else 1), args.shuffle)
    database = Database()
    router = lab_options.chosen_router(args, database)

    if baseline:
        lab_options.warn(size_warning(cases))
    if args.dry_run or any(each.model.paid for each in setups):
        cost = draft_cost(setup.tools) if args.draft else sum((suite.cost(s, router) for s in setups), Cost())
        if args.dry_run:
            show_json(vars(cost)) if args.json else show(sentences.cost(cost))
            return 0
        lab_options.warn(sentences.cost(cost) if cost.requests else "")
    if args.draft:
        return _draft(args, setup, cases, router)

    runs = RunStore(database, OWNER)
    before = _measure(suite, baseline, router, runs, t("lab.cli.baseline")) if baseline else None
    after = _measure(suite, setup, router, runs, t("lab.cli.running"))
    # On a model with no noise, a case that broke did so because of the change.
    is_exact = all(each.model.deterministic for each in setups)
    max_broken = 0 if args.max_broken is None and is_exact else args.max_broken
    report = Report(after, before, missed_gates(after, before, args.min_accuracy, max_broken))
    show_json(report.json()) if args.json else _print(report)
    for path, render in ((args.junit, report.junit), (args.html, report.html)):
        if path:
            Path(path).write_text(render(), encoding="utf-8")
    if failed := [r for each in (after, before) if each for r in each.results if r.error]:
        tell(failed[0].error)
    for gate in report.missed_gates:
        tell(f"✗ {gate}")
    return 1 if report.missed_gates else 0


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
    lab_options.check_outputs([args.junit, args.html, args.draft], [args.cases, *args.tools, *args.against])
    if args.draft and Path(args.draft).exists():
        raise InputError(t("lab.cli.exists", path=args.draft))


def _baseline(args: Namespace, setup: Setup) -> Setup | None:
    if not (args.against or args.against_model):
        return None
    other = Namespace(**{**vars(args), "tools": args.against, "model": args.against_model})
    tools = options.source_tools(other) if args.against else setup.tools
    return replace(
        setup, tools=tools, model=options.chosen_model(other) if args.against_model else setup.model
    )


def _measure(suite: Suite, setup: Setup, router: Router, runs: RunStore, stage: str) -> Run:
    lines, done = ProgressLines(), count(1)
    try:
        finished = suite.run(setup, router, lambda _: lines.tell(stage, next(done) / len(suite.cases)))
    except KeyboardInterrupt:
        tell(t("lab.cli.interrupted"))
        raise
    runs.save(finished)
    return finished


def _draft(args: Namespace, setup: Setup, cases: list[Case], router: Router) -> int:
    write, lines = writer_for(args.draft), ProgressLines()
    drafts = draft_cases(
        setup.model,
        setup.tools,
        cases,
        router,
        lambda done, total: lines.tell(t("lab.cli.drafting"), done / total),
    )
    Path(args.draft).write_bytes(write([*cases, *drafts]))
    tell(t("lab.cli.drafted", path=args.draft, count=len(drafts)))
    if args.json:
        show_json({"out": args.draft, "drafted": len(drafts)})
    return 0


def _print(report: Report) -> None:
    summary = report.run.summary
    _list([result for result in summary.results if not result.is_correct])
    if summary.tools:
        show(f"{t('lab.columns.precision'):>9} {t('lab.columns.recall'):>7}  {t('lab.columns.tool')}")
        for tool in summary.tools:
            show(f"{sentences.percent(tool.precision):>9} {sentences.percent(tool.recall):>7}  {tool.name}")
        show()
    for line in (sentences.provenance(report.run), sentences.accuracy(summary), *sentences.details(summary)):
        show(line)
    if report.baseline and report.comparison:
        show(f"\n{t('lab.report.against')}: {sentences.provenance(report.baseline)}")
        for kind, changes in (("fixed", report.comparison.fixed), ("broken", report.comparison.broken)):
            if changes:
                show(f"{t(f'lab.compare.{kind}')}:")
                _list([change.after for change in changes])
        show(sentences.verdict(report.comparison))


def _list(results: Sequence[Result]) -> None:
    for result in results[:_CASES_LISTED]:
        show(f"{'✓' if result.is_correct else '✗'} {one_line(result.case.prompt)}")
        if not result.is_correct:
            show(f"    {one_line(sentences.mistake(result), 300)}")
    if len(results) > _CASES_LISTED:
        show(t("lab.cli.more", count=len(results) - _CASES_LISTED))
    if results:
        show()
