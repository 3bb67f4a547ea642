"""Routing errors of the embedded model on five sets: the first tool's name, or no tool.

    python -m benchmarks.embedded_routing DATA --log routing.jsonl

DATA holds `metatool/` and `bfcl/`. The public rows that were read during development are left out.
With `--seconds` it stops early; run it again to go on.
"""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.embedded_arguments import tools_of
from benchmarks.embedded_everyday import CHINESE, ENGLISH
from benchmarks.resumable import ResultLog, lines, parser_for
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
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()

    model = embedded_model(options.model)
    log = ResultLog(options)
    for name, cases in sets(options.data):
        for number, case in enumerate(cases):
            if log.is_due(set=name, number=number):
                request = Setup(model, case.tools).first_request(case.prompt)
                calls = model.route(request, Stop(), first_name_only=True).calls
                is_right = (calls[0].name if calls else None) == case.expected
                log.add({"set": name, "number": number, "right": is_right})
    for name in [*dict.fromkeys(result["set"] for result in log.results), "All"]:
        marks = [result["right"] for result in log.results if name in (result["set"], "All")]
        print(f"{model.name}, {model.protocol}, {name}: {marks.count(False)} errors in {len(marks)}")


if __name__ == "__main__":
    main()
