"""`toolglass explain`: each tool's probability for a prompt, and the phrases that decide it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict

from toolkit.agent.agent import checked_prompt
from toolkit.commands import lab_options, options
from toolkit.commands.terminal import ProgressLines, show, show_json
from toolkit.i18n import InputError, t
from toolkit.lab import sentences
from toolkit.lab.explain import DEFAULT_SAMPLES, MAX_SAMPLES, Explainer, Odds, Phrase
from toolkit.store.database import Database
from toolkit.tools.tool import JsonObject
from toolkit.tools.words import one_line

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
    lab_options.add_lab_options(parser)


def run(args: Namespace) -> int:
    prompt = checked_prompt(args.prompt)
    setup = lab_options.chosen_setup(args)
    if args.tool and args.tool not in setup.tools:
        raise InputError(t("lab.cli.no_such_tool", name=args.tool, names=", ".join(setup.tools.names)))
    explainer = Explainer(setup, lab_options.chosen_router(args, Database()), prompt, args.samples)
    if setup.model.paid:
        lab_options.warn(
            sentences.cost(explainer.most_cost(with_heat_map=not args.no_heat_map), at_most=True)
        )
    found: JsonObject = {"probabilities": {}, "no_tool": None, "method": None}
    with lab_options.json_on_failure(args, found):
        odds = explainer.odds()
        found |= _odds_json(odds)
        if not args.json:
            _print_odds(odds)
        name = None if args.no_heat_map else args.tool or odds.likeliest_tool
        if name and name in setup.tools:
            lines = ProgressLines()
            heat = explainer.heat_map(
                name, odds, lambda done, of: lines.tell(t("lab.explain.removing"), done / of)
            )
            found["heat_map"] = {"tool": name, "phrases": list(map(asdict, heat))}
            if not args.json:
                _print_heat_map(name, heat)
    if args.json:
        show_json(found)
    return 1 if odds.failed else 0


def _odds_json(odds: Odds) -> JsonObject:
    scores = odds.scores
    found = {**asdict(scores), "method": odds.method, "model": odds.model, "protocol": odds.protocol}
    if odds.samples:
        found |= {
            "samples": odds.samples,
            "errors": odds.failed,
            "intervals": {name: odds.interval(share) for name, share in scores.probabilities.items()},
            "no_tool_interval": odds.interval(scores.no_tool),
        }
    return {**found, "not_offered": odds.lost}


def _print_odds(odds: Odds) -> None:
    for name, probability in odds.ranked[:_CHOICES_SHOWN]:
        bounds = odds.interval(probability)
        spread = f" ({bounds[0]:4.0%} –{bounds[1]:5.0%})" if bounds else ""
        show(f"{_bar(probability, '█')} {probability:6.1%}{spread}  {name or t('lab.no_tool')}")
    for line in sentences.method(odds):
        show(line)


def _print_heat_map(name: str, heat: Sequence[Phrase]) -> None:
    show(f"\n{t('lab.explain.heat_map', name=name)}")
    for phrase in heat:
        bar = _bar(abs(phrase.effect), "█" if phrase.effect > 0 else "░")
        doubt = f"  ({t('lab.explain.within_noise')})" if phrase.within_noise and phrase.effect else ""
        show(f"{bar} {100 * phrase.effect:+6.1f}  {one_line(phrase.text)}{doubt}")


def _bar(share: float, block: str) -> str:
    return (block * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·")
