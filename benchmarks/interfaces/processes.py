"""The command line, and Python programs, each timed as a whole process."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.interfaces import inputs
from benchmarks.interfaces.growth import Figures, Row, tenfold
from tests.app_driver import ROOT, TOOLGLASS
from tests.scripted import Scripted

# A process inherits its parent's peak memory, so the parent has to be a small one.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
SUM_A_COLUMN = """
import pathlib, sys
from toolkit.tools.builtin import *
files = {"big.csv": check_upload("big.csv", pathlib.Path(sys.argv[1]).read_bytes())}
builtin_tools(BuiltinContext(uploads=files))["query_data"](sql="SELECT sum(amount) FROM big")
"""
EVALUATE = """
import sys
from toolkit import Agent, evaluate
assert evaluate(sys.argv[1], Agent(model="test", base_url=sys.argv[2])).summary.accuracy == 1
"""
LIST_OVER_MCP = """
import sys
from toolkit.tools.sources import load_tools
assert len(load_tools([sys.argv[1]])) == int(sys.argv[2])
"""


def spent(*command: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a whole process."""
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, command)], cwd=ROOT)
    status, seconds, kilobytes = map(float, printed.split())
    # lint's status is 1 when it has findings.
    assert 0 <= status <= ("lint" in command), command
    return seconds, kilobytes / 1000


def commands(_folder: Path) -> Iterator[Row]:
    for words in (["--help"], ["lint"], ["export", "--format", "mcp"]):
        seconds = statistics.median(spent(*TOOLGLASS, *words)[0] for _ in range(5))
        yield f"`toolglass {words[0]}`", "0.5 s", f"{seconds:.2f} s"


def _growth(
    folder: Path, label: str, large: int, unit: str, command: Callable[[int], list[object]]
) -> Iterator[Row]:
    def job(size: int) -> Figures:
        seconds, megabytes = spent(*command(size))
        return {label: (seconds, "s"), f"{label}, peak memory": (megabytes, "MB")}

    return tenfold(folder, large, unit, job)


def scale(folder: Path) -> Iterator[Row]:
    def cases(count: int) -> list[object]:
        return [*TOOLGLASS, "eval", inputs.case_file(folder, count), "--model", "word-match", "--json"]

    def tools(count: int) -> list[object]:
        source = inputs.tool_file(folder, count)
        return [*TOOLGLASS, "ask", "Find it", "--model", "word-match", "--tools", source]

    def lint(count: int) -> list[object]:
        return [*TOOLGLASS, "lint", "--tools", inputs.tool_file(folder, count)]

    def table(megabytes: int) -> list[object]:
        return [sys.executable, "-c", SUM_A_COLUMN, inputs.table_file(folder, megabytes)]

    yield from _growth(folder, "`eval`", 10_000, "cases", cases)
    yield from _growth(folder, "`ask`", 1000, "tools", tools)
    yield from _growth(folder, "`lint`", 1000, "tools", lint)
    yield from _growth(folder, "Python: load and query a table", 100, "MB", table)


def tasks(folder: Path) -> Iterator[Row]:
    with Scripted(inputs.three_calls) as server:
        model = ["--base-url", server.url, "--model", "test"]

        def command(count: int) -> list[object]:
            return [*TOOLGLASS, "eval", inputs.task_file(folder, count), *model, "--json"]

        def grid(count: int) -> list[object]:
            return [*command(count), "--model", "other"]

        def program(count: int) -> list[object]:
            return [sys.executable, "-c", EVALUATE, inputs.task_file(folder, count), server.url]

        def logged(count: int) -> list[object]:
            return [*TOOLGLASS, "eval", inputs.log_file(folder, count), "--model", "word-match", "--json"]

        def chain(count: int) -> list[object]:
            options = ["--tools", inputs.orders_file(folder), "--max-rounds", 50, "--json"]
            return [*TOOLGLASS, "ask", f"Pages {count}", *model, *options]

        yield from _growth(folder, "`eval`", 500, "whole tasks", command)
        yield from _growth(folder, "`eval` on two models", 200, "whole tasks", grid)
        yield from _growth(folder, "Python: `evaluate`", 500, "whole tasks", program)
        yield from _growth(folder, "`eval`", 10_000, "logged conversations", logged)
        server.script = inputs.many_calls
        yield from _growth(folder, "`ask --json`, with origins", 40, "calls", chain)


def relay(folder: Path) -> Iterator[Row]:
    def listing(count: int) -> list[object]:
        served = ["-m", "toolkit", "mcp", "--tools", str(inputs.function_file(folder, count))]
        for name in ("inner", "outer"):
            config = folder / f"{name}.json"
            config.write_text(json.dumps({"mcpServers": {name: {"command": sys.executable, "args": served}}}))
            served = [*served[:-1], str(config)]
        return [sys.executable, "-c", LIST_OVER_MCP, config, count]

    yield from _growth(folder, "List a server's tools through `toolglass mcp`", 500, "tools", listing)
