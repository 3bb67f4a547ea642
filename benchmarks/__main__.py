"""Prints every figure of docs/performance.md, or those of the benchmarks that you name.

    python -m benchmarks                       all that can run here, which takes hours on the embedded model
    python -m benchmarks class interfaces      only these
    python -m benchmarks --list                each command, or why it cannot run

Each runs as a script of its own, whose top explains the method. Peers are looked for on PATH and in this
Python. Public data sets are not part of the repository: --data names the folder that holds them.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from toolkit.models.embedded import engine_for

ROOT = Path(__file__).parents[1]
# promptfoo reports each run to its makers, so peers' programs get a network with nothing but loopback.
LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


class Missing(Exception):
    """What a benchmark needs and this machine lacks."""


@dataclass(frozen=True)
class Machine:
    data_folder: Path
    logs: Path

    def data(self, name: str) -> Path:
        if not (path := self.data_folder / name).exists():
            raise Missing(f"there is no data set at {path}")
        return path.resolve()

    def log(self, name: str) -> Path:
        return self.logs / f"{name}.jsonl"


Command = list[object]


def script(name: str, *arguments: object) -> Command:
    return [sys.executable, "-m", f"benchmarks.{name}", *arguments]


def on_model(command: Command) -> Command:
    if not engine_for().is_downloaded:
        raise Missing("the embedded model is not downloaded; `toolglass ask Hello` downloads it")
    return command


def program(name: str) -> Path:
    if not (path := shutil.which(name)):
        raise Missing(f"{name} is not on PATH")
    return Path(path).absolute()


def isolated(command: Command) -> Command:
    for name in ("unshare", "ip"):
        program(name)
    return [*LOOPBACK_ONLY, *command]


def tasks(machine: Machine) -> list[Command]:
    log = machine.log("tasks")
    return [on_model(script("embedded_tasks", "held-out", "--log", log)), script("doctor_alarms", log)]


def routing(machine: Machine) -> list[Command]:
    machine.data("metatool")
    return [
        on_model(script("embedded_routing", machine.data("bfcl").parent, "--log", machine.log("routing")))
    ]


def arguments(machine: Machine) -> list[Command]:
    folder, log = machine.data("bfcl").parent, machine.log("arguments")
    return [on_model(script("embedded_arguments", folder, "held-out", "--log", log))]


def shortlist(machine: Machine) -> list[Command]:
    files = [machine.data(f"metatool199/{name}") for name in ("tools.json", "requests.csv")]
    return [script("shortlist_recall", *files)]


def task_suite(_machine: Machine) -> list[Command]:
    peers = ["--promptfoo", program("promptfoo"), "--inspect", program("inspect")]
    return [isolated(script("suite_speed_tasks", *peers))]


def call_suite(machine: Machine) -> list[Command]:
    peers = ["--promptfoo", program("promptfoo"), "--mispick", program("mispick").parents[1]]
    return [isolated(script("suite_speed", machine.data("metatool"), *peers))]


def loop(_machine: Machine) -> list[Command]:
    peers = ("langchain", "langchain_openai", "agents", "pydantic_ai")
    if absent := [name for name in peers if not find_spec(name)]:
        raise Missing(f"this Python cannot import {', '.join(absent)}")
    return [script("turn_overhead")]


AT_ONCE = ("--turns", 1, "--at-once")
# In the order of docs/performance.md.
BENCHMARKS: dict[str, Callable[[Machine], list[Command]]] = {
    "tasks": tasks,
    "first-question": lambda _: [on_model(script("embedded_start"))],
    "routing": routing,
    "arguments": arguments,
    "shortlist": shortlist,
    "task-suite": task_suite,
    "call-suite": call_suite,
    "verdicts": lambda _: [script("verdict_simulation")],
    "tuning": lambda _: [on_model(script("tuning", "benchmarks/tuning_set", "--cases", "tasks.yaml"))],
    "loop": loop,
    "interfaces": lambda _: [script("interfaces")],
    "class": lambda _: [script("classroom_load"), script("classroom_load", *AT_ONCE)],
    "queue": lambda _: [on_model(script("classroom_load", *AT_ONCE, "--students", 8, "--embedded"))],
    "challenge": lambda _: [on_model(script("challenge"))],
}


def passes(commands: list[Command], *, only_list: bool) -> bool:
    for command in commands:
        words = list(map(str, command))
        print("$", shlex.join(words), flush=True)
        if not only_list and subprocess.run(words, cwd=ROOT).returncode:
            return False
    return True


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--data", type=Path, default=ROOT / "benchmarks" / "data", metavar="FOLDER")
    parser.add_argument("--list", action="store_true", help="run nothing")
    options = parser.parse_args(words)
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")

    skipped, failed = [], []
    with tempfile.TemporaryDirectory() as logs:
        for name in options.names or BENCHMARKS:
            try:
                commands = BENCHMARKS[name](Machine(options.data, Path(logs)))
            except Missing as reason:
                skipped.append(f"Skipped {name}: {reason}.")
                continue
            print(f"## {name}")
            if not passes(commands, only_list=options.list):
                failed.append(f"Failed: {name}.")
            print()
    print(*skipped, *failed, sep="\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
