"""Routing errors and suite time: `guided` against the model card's prompt, on the same weights.

    python -m benchmarks.embedded_routing DATA --log routing.jsonl

DATA holds `metatool/` and `bfcl/`. The sides take turns on each case, from a cold start. The rows that
were looked at during development are left out. With `--seconds` it stops early; run it again to go on.
The last column is the share of the card's time that it takes only to read each question, with no prompt.
"""

import argparse
import csv
import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.embedded_baseline import ModelCard
from benchmarks.embedded_everyday import CHINESE, ENGLISH
from toolkit.agent.setup import Setup
from toolkit.i18n import speaking
from toolkit.models.embedded import engine_for
from toolkit.models.guided.model import GuidedModel
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.stop import Stop
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

_SEEN_METATOOL_ROWS = 30
_SEEN_BFCL_ROWS = 20
_SIDES = ("card", "guided")


@dataclass(frozen=True)
class Case:
    prompt: str
    tools: Toolset
    expected: str | None


def sets(data: Path, sample: int, seed: int) -> Iterator[tuple[str, list[Case]]]:
    for language, prompts in (("en", ENGLISH), ("zh", CHINESE)):
        with speaking(language):
            tools = builtin_tools()
        yield f"everyday {language}", [Case(p, tools, name) for name in prompts for p in prompts[name]]

    definitions = json.loads((data / "metatool/tools.json").read_bytes())
    tools = Toolset(Tool(**definition["function"]) for definition in definitions)
    with (data / "metatool/cases.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[_SEEN_METATOOL_ROWS:]
    yield "MetaTool", [Case(row["prompt"], tools, row["expected"]) for row in rows]

    answers = {row["id"]: row["ground_truth"][0] for row in _lines(data / "bfcl/multiple_answers.jsonl")}
    for name in ("multiple", "irrelevance"):
        cases = [
            Case(
                row["question"][0][-1]["content"],
                Toolset(Tool(**function) for function in row["function"]),
                next(iter(answers.get(row["id"], [])), None),
            )
            for row in _lines(data / f"bfcl/{name}.jsonl")[_SEEN_BFCL_ROWS:]
        ]
        random.Random(seed).shuffle(cases)
        yield f"BFCL {name}", cases[:sample]


def measure(model: GuidedModel, card: ModelCard, case: Case) -> dict[str, Any]:
    started = time.perf_counter()
    theirs = card.first_name(case.prompt, case.tools)
    between = time.perf_counter()
    route = model.route(Setup(model, case.tools).first_request(case.prompt), Stop(), first_name_only=True)
    routed = time.perf_counter()
    model.client(Stop()).read("question alone", case.prompt)
    return {
        "prompt": case.prompt,
        "expected": case.expected,
        "card": theirs,
        "guided": route.calls[0].name if route.calls else None,
        "card_seconds": between - started,
        "guided_seconds": routed - between,
        "reading_seconds": time.perf_counter() - routed,
    }


def report(results: list[dict[str, Any]]) -> None:
    print("| Set | Cases | Errors, card | guided | Seconds, card | guided | Ratio | Questions alone |")
    print("|---|---|---|---|---|---|---|---|")
    for name in [*dict.fromkeys(result["set"] for result in results), "All"]:
        rows = [result for result in results if name in (result["set"], "All")]
        errors = [sum(row[side] != row["expected"] for row in rows) for side in _SIDES]
        card, guided, reading = (sum(row[f"{side}_seconds"] for row in rows) for side in (*_SIDES, "reading"))
        times = f"{card:.0f} | {guided:.0f} | {guided / card:.2f} | {reading / card:.2f}"
        print(f"| {name} | {len(rows)} | {errors[0]} | {errors[1]} | {times} |")


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--log", type=Path, required=True, help="results so far, one case a line")
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--sample", type=int, default=80, help="rows of each BFCL set")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="only the sets whose name contains this")
    parser.add_argument("--seconds", type=float, default=float("inf"))
    options = parser.parse_args()

    model = GuidedModel(engine_for(options.model))
    # The card's prompt has no copy on disk to start from, so neither side gets one.
    empty = TemporaryDirectory()
    model.engine.prompt_folder = Path(empty.name)
    card = ModelCard(model)
    list(model.engine.wait(Stop()))
    options.log.touch()
    done = {(result["set"], result["number"]) for result in _lines(options.log)}
    deadline = time.monotonic() + options.seconds
    for name, cases in sets(options.data, options.sample, options.seed):
        for number, case in enumerate(cases):
            if options.only in name and (name, number) not in done and time.monotonic() < deadline:
                result = {"set": name, "number": number} | measure(model, card, case)
                with options.log.open("a") as log:
                    print(json.dumps(result), file=log)
    print(f"{model.name}, {model.protocol}")
    report(_lines(options.log))


if __name__ == "__main__":
    main()
