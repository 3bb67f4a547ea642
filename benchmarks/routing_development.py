"""Errors of `guided` on `routing_set.yaml`, as it is and with its bar for a call moved up and down.

    python -m benchmarks.routing_development [--sizes 1 2 3 4 8]

Change routing against this set, and keep `embedded_routing`'s public sets unseen.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from toolkit.agent.setup import Setup
from toolkit.common.stop import Stop
from toolkit.models.guided import embedded_model
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

_BAR_FACTORS = (0.25, 0.5, 1, 2, 4)


def cases(size: int) -> Iterator[tuple[Toolset, str, str | None, str]]:
    """Each toolset is dealt into groups of `size`. Gives the tools, prompt, right tool and kind of case."""
    toolsets: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("routing_set.yaml").read_bytes())
    for toolset in toolsets.values():
        names = random.Random(size).sample(list(toolset["tools"]), len(toolset["tools"]))
        for start in range(0, max(1, len(names) - size + 1), size):
            group = {name: toolset["tools"][name] for name in names[start : start + size]}
            tools = Toolset(Tool(name, entry["description"]) for name, entry in group.items())
            for name, entry in group.items():
                yield from ((tools, prompt, name, "needs a tool") for prompt in entry["prompts"])
                yield from (
                    (tools, near, None, "near miss") for near in entry.get("near_misses", [])[size % 2 :: 2]
                )
            others = toolset.get("no_tool", [])[start : start + size]
            yield from ((tools, prompt, None, "other") for prompt in others)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 2, 3, 4, 8])
    options = parser.parse_args()
    model = embedded_model(options.model)
    print("| Tools | Kind | Cases |", " | ".join(f"Errors, bar × {factor}" for factor in _BAR_FACTORS), "|")
    for size in options.sizes:
        totals, errors = Counter[str](), Counter[tuple[str, float]]()
        for tools, prompt, expected, kind in cases(size):
            scores = model.route(
                Setup(model, tools).first_request(prompt), Stop(), first_name_only=True
            ).scores
            assert scores
            best = max(scores.probabilities, key=scores.probabilities.__getitem__)
            totals[kind] += 1
            for factor in _BAR_FACTORS:
                routed = best if scores.probabilities[best] > scores.no_tool * factor else None
                errors[kind, factor] += routed != expected
        for kind, total in totals.items():
            counts = " | ".join(str(errors[kind, factor]) for factor in _BAR_FACTORS)
            print(f"| {size} | {kind} | {total} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
