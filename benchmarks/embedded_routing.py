"""Routing errors of the embedded model on five sets: the first tool's name, or no tool.

    python -m benchmarks.embedded_routing DATA --log routing.jsonl

DATA holds `metatool/` and `bfcl/`. The public rows that were read during development are left out.
With `--seconds` it stops early; run it again to go on.
"""

import argparse
import csv
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.embedded_arguments import lines, tools_of
from benchmarks.embedded_everyday import CHINESE, ENGLISH
from toolkit.agent.setup import Setup
from toolkit.common.stop import Stop
from toolkit.i18n import speaking
from toolkit.models.guided import embedded_model
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

_SEEN_METATOOL_ROWS = 30
_SEEN_BFCL_ROWS = 20


@dataclass(frozen=True)
class Case:
    prompt: str
    tools: Toolset
    expected: str | None


def sets(data: Path) -> Iterator[tuple[str, list[Case]]]:
    for language, prompts in (("en", ENGLISH), ("zh", CHINESE)):
        with speaking(language):
            tools = builtin_tools()
        yield f"everyday {language}", [Case(p, tools, name) for name in prompts for p in prompts[name]]

    definitions = json.loads((data / "metatool/tools.json").read_bytes())
    tools = Toolset(Tool(**definition["function"]) for definition in definitions)
    with (data / "metatool/cases.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[_SEEN_METATOOL_ROWS:]
    yield "MetaTool", [Case(row["prompt"], tools, row["expected"]) for row in rows]

    answers = {row["id"]: row["ground_truth"][0] for row in lines(data / "bfcl/multiple_answers.jsonl")}
    for name in ("multiple", "irrelevance"):
        cases = [
            Case(
                row["question"][0][-1]["content"],
                tools_of(row),
                next(iter(answers.get(row["id"], [])), None),
            )
            for row in lines(data / f"bfcl/{name}.jsonl")[_SEEN_BFCL_ROWS:]
        ]
        yield f"BFCL {name}", cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--log", type=Path, required=True, help="results so far, one case a line")
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--seconds", type=float, default=float("inf"))
    options = parser.parse_args()

    model = embedded_model(options.model)
    options.log.touch()
    done = {(result["set"], result["number"]) for result in lines(options.log)}
    deadline = time.monotonic() + options.seconds
    for name, cases in sets(options.data):
        for number, case in enumerate(cases):
            if (name, number) not in done and time.monotonic() < deadline:
                request = Setup(model, case.tools).first_request(case.prompt)
                calls = model.route(request, Stop(), first_name_only=True).calls
                is_right = (calls[0].name if calls else None) == case.expected
                with options.log.open("a") as log:
                    print(json.dumps({"set": name, "number": number, "right": is_right}), file=log)
    results = lines(options.log)
    for name in [*dict.fromkeys(result["set"] for result in results), "All"]:
        marks = [result["right"] for result in results if name in (result["set"], "All")]
        print(f"{model.name}, {model.protocol}, {name}: {marks.count(False)} errors in {len(marks)}")


if __name__ == "__main__":
    main()
