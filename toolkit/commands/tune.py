"""`toolglass tune`: search for better descriptions, and judge them on cases that the search never saw."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from toolkit.commands import lab_options, options
from toolkit.commands.terminal import ProgressLines, show, show_json, tell
from toolkit.i18n import InputError, t
from toolkit.lab import sentences
from toolkit.lab.case_files import load_cases
from toolkit.lab.cases import for_tools
from toolkit.lab.comparison import size_warning
from toolkit.lab.tune import DEFAULT_BUDGET, MAX_BUDGET, Proposal, Tuner, Tuning, split, tunable
from toolkit.lab.writing import can_write, default_writer
from toolkit.models.base import Model
from toolkit.store.database import Database
from toolkit.tools.formats.write import export
from toolkit.tools.tool import JsonObject


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", metavar="CASES", help=t("lab.cli.cases"))
    add("--out", required=True, metavar="FILE", help=t("lab.cli.out"))
    budget = options.whole_number(1, MAX_BUDGET)
    add(
        "--budget",
        type=budget,
        default=DEFAULT_BUDGET,
        metavar="N",
        help=t("lab.cli.budget", budget=DEFAULT_BUDGET),
    )
    add("--writer", metavar="NAME", help=t("lab.cli.writer"))
    add("--writer-base-url", metavar="URL", help=t("lab.cli.writer_base_url"))
    add("--writer-api-key-env", metavar="NAME", help=t("lab.cli.writer_api_key_env"))
    add("--review", action="store_true", help=t("lab.cli.review"))
    options.add_model_options(parser)
    lab_options.add_lab_options(parser)


def run(args: Namespace) -> int:
    if args.review and not sys.stdin.isatty():
        raise InputError(t("lab.cli.needs_terminal"))
    lab_options.check_outputs([args.out], lab_options.inputs(args))
    cases = load_cases(args.cases, tell)
    setup = lab_options.chosen_setup(args)
    cases = for_tools(cases, setup.tools.names)
    if beyond_reach := len(cases) - len(tunable(cases)):
        tell(t("lab.run.own_tools", count=beyond_reach))
    training, held_out = split(tunable(cases))
    lines, writer = ProgressLines(), _writer(args, setup.model)
    runner = lab_options.chosen_runner(args, Database())
    tuner = Tuner(setup, runner, writer, args.budget, lambda step: lines.tell(step.message, step.fraction))

    tell(t("lab.tune.plan", training=len(training), held_out=len(held_out), budget=args.budget))
    lab_options.warn(size_warning(held_out))
    if tuner.is_paid:
        tell(sentences.estimate(tuner.most_sent(cases), at_most=True))
    with lab_options.json_on_failure(args, {"before": None, "after": None, "verdict": "unclear"}):
        tuning = tuner.tune(cases)
        if args.review and tuning.proposals:
            tell(sentences.verdict(tuning.comparison))
            tuning = tuner.judge(
                tuning, [proposal.tool for proposal in tuning.proposals if _accepts(proposal)]
            )

    kept = {p.tool: p.after.beyond(setup.tools[p.tool]) for p in tuning.proposals if tuning.helped}
    exported = export(setup.tools.edited(kept), "openai")
    Path(args.out).write_text(exported.text, encoding="utf-8")
    for line in exported.dropped:
        tell(line)
    show_json(_json(tuning)) if args.json else _print(tuning)
    tell(t("lab.cli.wrote" if kept else "lab.cli.wrote_unchanged", path=args.out))
    if tuning.errors:
        tell(t("lab.gates.errors", count=tuning.errors))
    return 1 if tuning.errors else 0


def _writer(args: Namespace, model: Model) -> Model | None:
    if not (args.writer or args.writer_base_url):
        return default_writer(model)
    changes = {"model": args.writer, "protocol": None}
    if args.writer_base_url or args.writer_api_key_env:
        # A key belongs to its own address, so it never goes to another.
        changes |= {"base_url": args.writer_base_url or args.base_url, "api_key_env": args.writer_api_key_env}
    writer = options.chosen_model(Namespace(**{**vars(args), **changes}))
    if not can_write(writer):
        raise InputError(t("lab.write.cannot", model=writer.name))
    return writer


def _diff(proposal: Proposal) -> str:
    tokens = t("lab.tune.tokens", tokens=proposal.added_tokens)
    lines = [f"{proposal.tool} ({tokens})"]
    for parameter, old, new in proposal.changes:
        lead = f"{parameter}: " if parameter else ""
        lines += [f"- {lead}{old}", f"+ {lead}{new}"]
    return "\n".join([*lines, ""])


def _accepts(proposal: Proposal) -> bool:
    tell(_diff(proposal) + t("lab.cli.accept", name=proposal.tool))
    return not sys.stdin.readline().strip().lower().startswith("n")


def _print(tuning: Tuning) -> None:
    for proposal in tuning.proposals:
        show(_diff(proposal))
    show(sentences.provenance(tuning.tuned))
    show(f"{t('lab.cli.on_unseen')} {sentences.verdict(tuning.comparison)}")
    show(sentences.cache(tuning.metrics))
    show(tuning.conclusion)


def _json(tuning: Tuning) -> JsonObject:
    comparison = tuning.comparison
    return {
        "before": comparison.before,
        "after": comparison.after,
        "verdict": comparison.verdict,
        "p_value": comparison.p_value,
        "fixed": len(comparison.fixed),
        "broken": len(comparison.broken),
        "errors": tuning.errors,
        "training_cases": len(tuning.training[0].results),
        "cached": tuning.metrics.cached,
        "oldest": tuning.metrics.oldest,
        "held_out_cases": len(tuning.baseline.results),
        "candidates_tried": tuning.tried,
        "applied": tuning.helped,
        "conclusion": tuning.conclusion,
        "changes": list(map(_change_json, tuning.proposals)),
        "model": tuning.tuned.model,
        "protocol": tuning.tuned.protocol,
    }


def _change_json(proposal: Proposal) -> JsonObject:
    return {
        "tool": proposal.tool,
        "before": proposal.before.description,
        "after": proposal.after.description,
        "parameters": {name: {"before": old, "after": new} for name, old, new in proposal.changes if name},
        "added_tokens": proposal.added_tokens,
    }
