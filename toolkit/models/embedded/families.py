"""What differs between model families. A model that is not listed gets the neutral settings."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Family:
    # A chat template to use in place of the model's own.
    template: Path | None = None
    # Calibration multiplies the odds of answering with no tool by this.
    answer_odds: float = 1.0
    # Calibration takes away this share of each tool's score on an empty request.
    bias_share: float = 0.0


@dataclass(frozen=True)
class Layout:
    """How llama.cpp wants a family's safetensors weights described."""

    architecture: str
    pre_tokenizer: str


_MEASURED = {
    # Its own template drops earlier calls from the history, so that it makes the same call again.
    "smollm3": Family(Path(__file__).with_name("smollm3.jinja")),
}
# By the `model_type` of the network, and the steps of its pre-tokenizer.
LAYOUTS = {
    ("llama", ("Digits", "ByteLevel")): Layout("llama", "smollm"),
    ("smollm3", ("Split", "ByteLevel")): Layout("smollm3", "smaug-bpe"),
}


def family_of(title: str) -> Family:
    return next((family for name, family in _MEASURED.items() if name in title.lower()), Family())
