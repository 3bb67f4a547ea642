"""From a question to its validated arguments: `guided` against the model card's prompt, on the same weights.

    python -m benchmarks.embedded_chat warm    both sides have read the built-in tools beforehand
    python -m benchmarks.embedded_chat edit    a description changes, and the question follows at once

The sides take turns on each question. A question counts only if both make a valid call.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.embedded_baseline import ModelCard
from benchmarks.embedded_everyday import ENGLISH
from toolkit.agent.setup import Setup
from toolkit.models.embedded import engine_for
from toolkit.models.guided.model import GuidedModel
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.execute import refusal
from toolkit.tools.stop import Stop
from toolkit.tools.tool import ToolCall
from toolkit.tools.toolset import Edit, Toolset


def warm(model: GuidedModel, tools: Toolset) -> None:
    model.warm(Setup(model, tools).request(None, [], tools)[0])


def guided_calls(model: GuidedModel, prompt: str, tools: Toolset) -> Sequence[ToolCall]:
    warm(model, tools)  # As the app does after an edit. The question gives it no time.
    return model.route(Setup(model, tools).first_request(prompt), Stop()).calls


def timed(ask: Callable[[str, Toolset], Sequence[ToolCall]], prompt: str, tools: Toolset) -> float | None:
    started = time.perf_counter()
    calls = ask(prompt, tools)
    is_valid = calls and not any(refusal(call, tools) for call in calls)
    return time.perf_counter() - started if is_valid else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["warm", "edit"])
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--every", type=int, default=1, help="ask of every Nth tool only")
    options = parser.parse_args()

    model = GuidedModel(engine_for(options.model))
    card, tools = ModelCard(model), builtin_tools()
    list(model.engine.wait(Stop()))
    card.first_name("Hello", tools)
    warm(model, tools)
    model.background.wait()

    pairs = []
    for name in tools.names[:: options.every]:
        for prompt in ENGLISH[name][: 1 if options.mode == "edit" else 3]:
            if options.mode == "edit":
                # The worse case for `guided`: the question goes to the edited tool, whose text is all new.
                tools = tools.edited({name: Edit(f"A handy tool. {tools[name].description}")})
            theirs = timed(card.calls, prompt, tools)
            ours = timed(partial(guided_calls, model), prompt, tools)
            model.background.wait()
            print(*(f"{s:5.2f}" if s else " none" for s in (theirs, ours)), prompt, flush=True)
            if theirs and ours:
                pairs.append((theirs, ours))
    theirs, ours = (sum(side) / len(pairs) for side in zip(*pairs, strict=True))
    print(f"{model.name}, mean of {len(pairs)}: card {theirs:.2f} s, guided {ours:.2f} s")
    print(f"ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
