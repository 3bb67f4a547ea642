"""A long run on the embedded model, which can be done in several sittings."""

import argparse
import json
import time
from pathlib import Path
from typing import Any


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--log", type=Path, required=True, help="the results so far, one a line")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start nothing after this long")
    parser.add_argument("--model", default="embedded")
    return parser


class ResultLog:
    def __init__(self, options: argparse.Namespace) -> None:
        self._path, self._deadline = options.log, time.monotonic() + options.seconds
        self._path.touch()
        self.results = lines(self._path)

    def is_due(self, **key: object) -> bool:
        """There is time left, and no result has these fields yet."""
        is_done = any(key.items() <= result.items() for result in self.results)
        return not is_done and time.monotonic() < self._deadline

    def add(self, result: dict[str, Any]) -> None:
        self.results.append(result)
        with self._path.open("a") as log:
            print(json.dumps(result), file=log)
