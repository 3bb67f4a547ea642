"""`eval`'s grid: `--toolset` and `--model` repeat. Each model may have its own endpoint, key and price."""

import math
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from toolkit.commands import options
from toolkit.i18n import InputError, t
from toolkit.lab.grid import Price
from toolkit.tools.toolset import Toolset


class _InOrder(Action):
    def __call__(
        self, parser: ArgumentParser, args: Namespace, value: Any, option: str | None = None
    ) -> None:
        args.model_options = [*args.model_options, (self.dest, value)]


def add_options(parser: ArgumentParser) -> None:
    parser.set_defaults(model_options=[])
    options.add_model_options(parser, _InOrder)
    parser.add_argument("--price", action=_InOrder, type=_price, metavar="IN,OUT", help=t("lab.cli.price"))


def each_model(args: Namespace) -> list[Namespace]:
    """The options as they would be for each model alone."""
    given: list[tuple[str, Any]] = args.model_options
    models = [{"model": value} for name, value in given if name == "model"] or [{}]
    addresses = {value for name, value in given if name == "base_url"}
    for name in dict.fromkeys(name for name, _ in given if name != "model"):
        values = [value for other, value in given if other == name]
        # A key goes only where it was meant to, and one model's price says nothing of another's.
        is_shared = (
            len(values) == 1 and name != "price" and not (name == "api_key_env" and len(addresses) > 1)
        )
        if is_shared or len(values) == len(models):
            owned = dict(enumerate(values * len(models) if is_shared else values))
        else:
            owned = _by_preceding_model(given, name)
            if name == "api_key_env":
                _by_preceding_model(given, "base_url")
        for at, value in owned.items():
            models[at][name] = value
    return [changed(args, **own) for own in models]


def each_toolset(args: Namespace) -> list[tuple[str, Toolset]]:
    """That of `--tools`, then that of each `--toolset`. Where there are several, each has a name."""
    if not args.toolset:
        return [("", options.chosen_tools(args))]
    toolsets = []
    for number, sources in enumerate(filter(None, [args.tools, *args.toolset]), 1):
        tools = options.chosen_tools(changed(args, tools=sources))
        # An address may hold a key, which a tool's own label of its source leaves out.
        labels = dict.fromkeys(tool.reworded_by or tool.source for tool in tools)
        toolsets.append((f"{number}. {' + '.join(labels)}", tools))
    return toolsets


def changed(args: Namespace, **changes: object) -> Namespace:
    return Namespace(**vars(args) | changes)


def _by_preceding_model(given: list[tuple[str, Any]], option: str) -> dict[int, Any]:
    owned, model = dict[int, Any](), -1
    for name, value in given:
        model += name == "model"
        if name == option:
            if model < 0 or model in owned:
                raise InputError(t("lab.cli.whose_option", option=f"--{option.replace('_', '-')}"))
            owned[model] = value
    return owned


def _price(text: str) -> Price:
    try:
        price = Price(*map(float, text.split(",")))
        if all(0 <= part < math.inf for part in price):
            return price
    except (TypeError, ValueError):
        pass
    raise ArgumentTypeError(t("lab.cli.bad_price", value=text))
