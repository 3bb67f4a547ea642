"""What differs between model families. A model that is not listed gets the neutral settings."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Family:
    # A chat template to use in place of the model's own.
    template: Path | None = None
    # It copies names well, so to start one that is not in the list is to want a tool that is not there.
    unlisted_is_none: bool = False
    # What calibration multiplies by: the odds of no tool at a turn's first step, of answering straight
    # after a failed call, and of the next tool in the model's plan.
    none_odds: float = 1.0
    giving_up_odds: float = 1.0
    plan_odds: float = 1.0
    # A lone tool draws whatever comes near it, while many share their odds out. So `none_odds` is divided
    # by the number of tools, to this power.
    sharing: float = 0.0
    # A first choice that is in doubt gets a second look, at each likely tool alone. The log odds that one
    # fits must pass `fit_bar` to count for a call, and they count `fit_weight` times.
    fit_weight: float = 0.0
    fit_bar: float = 0.0


@dataclass(frozen=True)
class Layout:
    """How llama.cpp wants a family's safetensors weights described."""

    architecture: str
    pre_tokenizer: str


_MEASURED = {
    # Its own template drops earlier calls from the history, so that it makes the same call again.
    "smollm3": Family(
        Path(__file__).with_name("smollm3.jinja"),
        unlisted_is_none=True,
        none_odds=2,
        sharing=0.6,
        fit_weight=3,
        fit_bar=2,
        giving_up_odds=0.2,
        plan_odds=8,
    ),
}
# By the `model_type` of the network, and the steps of its pre-tokenizer.
LAYOUTS = {
    ("llama", ("Digits", "ByteLevel")): Layout("llama", "smollm"),
    ("smollm3", ("Split", "ByteLevel")): Layout("smollm3", "smaug-bpe"),
}


def family_of(title: str) -> Family:
    return next((family for name, family in _MEASURED.items() if name in title.lower()), Family())
