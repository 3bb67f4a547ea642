"""Whole tasks on the embedded model: the right answer or action, and the time that a turn takes.

    python -m benchmarks.embedded_tasks development --log tasks.jsonl
    python -m benchmarks.embedded_tasks held-out --log tasks.jsonl

Only the development half shows its errors. With `--seconds` it stops early; run it again to go on.
"""

import argparse
import json
import re
import statistics
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import yaml

from benchmarks.tasks import services, toolsets
from toolkit import Agent
from toolkit.agent.events import encode
from toolkit.agent.turn import Turn
from toolkit.i18n import speaking
from toolkit.models.embedded import engine_for
from toolkit.models.guided.model import GuidedModel
from toolkit.tools.builtin import BuiltinContext, builtin_tools, check_upload
from toolkit.tools.tool import Tool
from toolkit.tools.words import is_chinese

FOLDER = Path(__file__).with_name("tasks")
HALVES = ("development", "held-out")


def tasks(half: str) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for group in yaml.safe_load((FOLDER / "tasks.yaml").read_bytes()):
        yield from ((group, task) for task in group["tasks"][HALVES.index(half) :: 2])


def tools_of(group: dict[str, Any]) -> list[Tool]:
    if group["tools"] != "builtin":
        return list(getattr(toolsets, group["tools"])())
    uploads = {name: check_upload(name, (FOLDER / name).read_bytes()) for name in group.get("files", [])}
    return list(builtin_tools(BuiltinContext("UTC", uploads, may_send_email=False)))


def is_right(task: dict[str, Any], turn: Turn, reads: set[str]) -> bool:
    answer = re.sub(r"(?<=\d),(?=\d{3})", "", turn.answer)
    acts = [step for step in turn.steps if step.call.name not in reads]
    if turn.status != "done" or [step.call.name for step in acts] != list(task.get("does", {})):
        return False
    for step in acts:
        wanted = task["does"][step.call.name].items()
        if not all(_has(pattern, step.call.arguments.get(name, "")) for name, pattern in wanted):
            return False
    return (
        all(_has(_filled(pattern), answer) for pattern in task.get("answer", []))
        and not ("never" in task and _has(task["never"], answer))
        and not (task.get("no_call") and turn.steps)
        and not (task.get("asks") and (turn.steps or not _has(r"[?？]|please|请", answer)))
        and is_chinese(turn.prompt) == is_chinese(answer)
    )


def _has(pattern: str, text: object) -> bool:
    return bool(re.search(pattern, str(text), re.IGNORECASE))


def _filled(pattern: str) -> str:
    if pattern[0].isdigit():  # A figure does not count as part of another, or of an id.
        return rf"(?<![\dA-Z.])({pattern})(?![1-9])"
    if zone := re.fullmatch(r"\{HH:(.+)\}", pattern):
        hour = datetime.now(ZoneInfo(zone[1])).hour
        return rf"(?<![\d:])0?({hour}|{hour % 12 or 12}) ?[:点时]"
    return pattern.replace("{weekday}", f"{datetime.now(ZoneInfo('UTC')):%A}")


def play(model: GuidedModel, group: dict[str, Any], task: dict[str, Any]) -> dict[str, Any]:
    tools = tools_of(group)
    agent = Agent(tools, model=model, approve=lambda call: True)
    agent.setup.warm()
    model.background.wait()
    for prompt in [task["say"]] if isinstance(task["say"], str) else task["say"]:
        started = time.perf_counter()
        turn = agent.ask(prompt)
        seconds = time.perf_counter() - started
    reads = {tool.name for tool in tools if tool.read_only} | set(group.get("reads", []))
    return {
        "say": task["say"],
        "chain": task.get("chain", False),
        "right": is_right(task, turn, reads),
        "seconds": seconds,
        "calls": [f"{step.call.name} {step.call.arguments}" for step in turn.steps],
        "answer": turn.answer or turn.error,
        "turns": [[encode(event) for event in each.events] for each in agent.turns],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=HALVES)
    parser.add_argument("--log", type=Path, required=True, help="results so far, one task a line")
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--only", default="", help="only the tasks whose words or group match this pattern")
    parser.add_argument("--seconds", type=float, default=float("inf"))
    options = parser.parse_args()

    services.serve()
    model = GuidedModel(engine_for(options.model))
    options.log.touch()
    results = [json.loads(line) for line in options.log.read_bytes().splitlines()]
    deadline = time.monotonic() + options.seconds
    for group, task in tasks(options.half):
        is_wanted = re.search(options.only, f"{group['tools']} {group.get('files')} {task}")
        if is_wanted and all(done["say"] != task["say"] for done in results) and time.monotonic() < deadline:
            with speaking(group.get("language", "en")):
                results.append(result := play(model, group, task))
            with options.log.open("a") as log:
                print(json.dumps(result), file=log)
            if options.half == "development":
                shown = [result["say"], *result["calls"], repr(result["answer"])]
                print("ok   " if result["right"] else "WRONG", f"{result['seconds']:.1f}", *shown, sep=" | ")
    chains = [result for result in results if result["chain"]]
    print(f"{model.name}, {model.protocol}, {options.half}")
    for title, rows in (("Tasks", results), ("Chains", chains)):
        print(f"{title} right: {sum(row['right'] for row in rows)} of {len(rows)}")
    print(f"Median turn: {statistics.median(result['seconds'] for result in results):.2f} s")


if __name__ == "__main__":
    main()
