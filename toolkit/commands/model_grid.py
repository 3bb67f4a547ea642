"""`eval`'s models: `--model` repeats, and each may have its own endpoint, key, protocol and price."""

import math
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from toolkit.commands import options
from toolkit.i18n import InputError, t
from toolkit.lab.grid import Price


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
    return [Namespace(**vars(args) | own) for own in models]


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
