"""BFCL's live rows on the embedded model: the right call with the right arguments, or no call.

    python -m benchmarks.embedded_arguments DATA held-out --log arguments.jsonl

DATA holds `bfcl/`. Every third row is for development, and only those show their errors.
With `--seconds` it stops early; run it again to go on.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.resumable import ResultLog, lines, parser_for
from toolkit.agent.setup import Setup
from toolkit.common.stop import Stop
from toolkit.models.base import ModelError
from toolkit.models.guided import embedded_model
from toolkit.tools.tool import Tool, ToolCall
from toolkit.tools.toolset import Toolset

SETS = ("live_simple", "live_multiple", "live_irrelevance")
_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def tools_of(row: dict[str, Any]) -> Toolset:
    """BFCL names types as Python does."""
    text = re.sub(
        r'"type": "(\w+)"', lambda m: f'"type": "{_TYPES.get(m[1], m[1])}"', json.dumps(row["function"])
    )
    return Toolset(Tool(**function) for function in json.loads(text))


def rows(data: Path, half: str) -> Iterator[dict[str, Any]]:
    for name in SETS:
        file = data / f"bfcl/{name}_answers.jsonl"
        answers = {row["id"]: row["ground_truth"][0] for row in lines(file)} if file.exists() else {}
        for number, row in enumerate(lines(data / f"bfcl/{name}.jsonl")):
            if (number % 3 == 0) == (half == "development"):
                yield row | {"set": name, "expected": answers.get(row["id"], {})}


def is_right(calls: tuple[ToolCall, ...], expected: dict[str, Any]) -> bool:
    names = [call.name for call in calls]
    return names == list(expected) and all(_fits(call.arguments, expected[call.name]) for call in calls)


def _fits(value: Any, wanted: Any) -> bool:
    """As BFCL checks: a key lists its right values, "" if it may be left out. Case and signs are free."""
    if isinstance(wanted, dict):
        choices = {key: each if isinstance(each, list) else [each] for key, each in wanted.items()}
        return (
            isinstance(value, dict)
            and set(value) <= set(wanted)
            and all(any(_fits(value.get(key, ""), one) for one in choices[key]) for key in wanted)
        )
    if isinstance(wanted, list):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_fits, value, wanted))
    return bool(_plain(value) == _plain(wanted))


def _plain(value: Any) -> Any:
    return re.sub(r"[ ,./\-_*^]", "", value).lower().replace("'", '"') if isinstance(value, str) else value


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("half", choices=["development", "held-out"])
    options = parser.parse_args()

    model = embedded_model(options.model)
    log = ResultLog(options)
    for row in rows(options.data, options.half):
        if not log.is_due(id=row["id"]):
            continue
        prompt = row["question"][0][-1]["content"]
        try:
            route = model.route(Setup(model, tools_of(row)).first_request(prompt), Stop())
            right, shown = is_right(route.calls, row["expected"]), repr(route)
        except ModelError as error:
            right, shown = False, str(error)
        log.add({"id": row["id"], "set": row["set"], "right": right})
        if not right and options.half == "development":
            print(prompt, row["expected"], shown, sep="\n    ")
    for name in (*SETS, "live"):
        marks = [result["right"] for result in log.results if result["set"].startswith(name)]
        print(f"{model.name}, {model.protocol}, {name}: {sum(marks)} of {len(marks)} right")


if __name__ == "__main__":
    main()
