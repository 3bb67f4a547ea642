"""`toolglass explain`: each tool's probability for a prompt, and the phrases that decide it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict

from toolkit.agent.agent import checked_prompt
from toolkit.agent.setup import MAX_ROUNDS
from toolkit.commands import lab_options, options
from toolkit.commands.terminal import ProgressLines, show, show_json, tell
from toolkit.common.words import one_line
from toolkit.i18n import InputError, t
from toolkit.lab import sentences
from toolkit.lab.case_files import load_cases
from toolkit.lab.cases import for_tools
from toolkit.lab.explain import DEFAULT_SAMPLES, MAX_SAMPLES, Explainer, Odds, Phrase
from toolkit.lab.results import Metrics
from toolkit.lab.suite import Suite
from toolkit.models.base import ModelError
from toolkit.store.database import Database
from toolkit.tools.tool import JsonObject

_BAR_WIDTH = 20
_CHOICES_SHOWN = 15


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", metavar="PROMPT", help=t("lab.cli.prompt"))
    parser.add_argument("--tool", metavar="NAME", help=t("lab.cli.tool"))
    parser.add_argument(
        "--samples",
        type=options.whole_number(1, MAX_SAMPLES),
        default=DEFAULT_SAMPLES,
        metavar="N",
        help=t("lab.cli.samples", samples=DEFAULT_SAMPLES),
    )
    parser.add_argument("--no-heat-map", action="store_true", help=t("lab.cli.no_heat_map"))
    parser.add_argument("--cases", metavar="FILE", help=t("lab.cli.explain_cases"))
    parser.add_argument(
        "--step", type=options.whole_number(1, MAX_ROUNDS), metavar="N", help=t("lab.cli.step")
    )
    options.add_model_options(parser)
    lab_options.add_lab_options(parser)


def run(args: Namespace) -> int:
    found: JsonObject = {"probabilities": {}, "no_tool": None, "method": None}
    with lab_options.json_on_failure(args, found):
        explainer, heat = _explainer(args), list[Phrase]()
        tools = explainer.own_setup.tools
        if args.tool and args.tool not in tools:
            raise InputError(t("lab.cli.no_such_tool", name=args.tool, names=", ".join(tools.names)))
        if explainer.setup.model.paid:
            tell(sentences.estimate(explainer.most_sent(with_heat_map=not args.no_heat_map), at_most=True))
        odds = explainer.odds()
        found |= {**_odds_json(odds), "step": explainer.step}
        if not args.json:
            _print_odds(odds)
        name = None if args.no_heat_map else args.tool or odds.likeliest_tool
        if name and name in tools:
            lines = ProgressLines()
            heat = explainer.heat_map(
                name, odds, lambda done, of: lines.tell(t("lab.explain.removing"), done / of)
            )
            phrases = [{"text": p.text, "effect": p.effect, "within_noise": p.within_noise} for p in heat]
            found["heat_map"] = {"tool": name, "phrases": phrases}
            if not args.json:
                _print_heat_map(name, heat)
    every = [odds, *(phrase.without for phrase in heat)]
    metrics, errors = Metrics.total(each.metrics for each in every), sum(each.failed for each in every)
    if args.json:
        show_json({**found, "errors": errors, "cached": metrics.cached, "oldest": metrics.oldest})
    else:
        show("\n".join(["", *sentences.method(odds, heat)]))
    return 1 if errors else 0


def _explainer(args: Namespace) -> Explainer:
    prompt = checked_prompt(args.prompt)
    if args.step and not args.cases:
        raise InputError(t("lab.cli.needs_cases"))
    setup, runner = lab_options.chosen_setup(args), lab_options.chosen_runner(args, Database())
    if not args.cases:
        return Explainer(setup, runner, prompt, args.samples)
    cases = [case for case in load_cases(args.cases, tell) if case.prompt == prompt.strip()]
    if not cases:
        raise InputError(t("lab.cli.no_such_case", path=args.cases))
    # Where several cases have this prompt, the first that goes wrong is the one to explain.
    run = Suite(for_tools(cases, setup.tools.names)).run(setup, runner)
    result = (run.failures or run.results)[0]
    if result.error:
        raise ModelError(result.error)
    step = args.step or (result.mistake.round + 1 if result.mistake else 1)
    tell("\n".join([*sentences.steps(run, result), t("lab.explain.step", step=step)]))
    return Explainer.at_step(setup, runner, args.samples, result.case, result.events, step)


def _odds_json(odds: Odds) -> JsonObject:
    scores = odds.scores
    found = {**asdict(scores), "method": odds.method, "model": odds.model, "protocol": odds.protocol}
    if odds.samples:
        found |= {
            "samples": odds.samples,
            "intervals": {name: odds.interval(share) for name, share in scores.probabilities.items()},
            "no_tool_interval": odds.interval(scores.no_tool),
        }
    return {**found, "not_offered": odds.lost}


def _print_odds(odds: Odds) -> None:
    for name, probability in odds.ranked[:_CHOICES_SHOWN]:
        bounds = odds.interval(probability)
        spread = f" ({bounds[0]:4.0%} –{bounds[1]:5.0%})" if bounds else ""
        show(f"{_bar(probability, '█')} {probability:6.1%}{spread}  {name or t('lab.no_tool')}")


def _print_heat_map(name: str, heat: Sequence[Phrase]) -> None:
    show(f"\n{t('lab.explain.heat_map', name=name)}")
    for phrase in heat:
        bar = _bar(abs(phrase.effect), "█" if phrase.effect > 0 else "░")
        doubt = f"  ({t('lab.explain.within_noise')})" if phrase.within_noise and phrase.effect else ""
        show(f"{bar} {100 * phrase.effect:+6.1f}  {one_line(phrase.text)}{doubt}")


def _bar(share: float, block: str) -> str:
    return (block * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·")
