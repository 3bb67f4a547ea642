"""Whole tasks on the embedded model: the right answer or action, and the time that a turn takes.

    python -m benchmarks.embedded_tasks development --log tasks.jsonl
    python -m benchmarks.embedded_tasks held-out --log tasks.jsonl

The tasks are the lab's case files in `tasks/`, and its scoring judges them. But here the tools really run,
since a query must find its answer in the upload. In each file the first, third… case is for development, and
the others are held out. In a pattern, `{HH:Zone}` is the hour there and `{weekday}` today's name. Patterns
see the answer without thousands separators.

Only the development half shows its errors. With `--seconds` it stops early; run it again to go on.
"""

import json
import re
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import yaml

from benchmarks.resumable import ResultLog, parser_for
from benchmarks.tasks import services, toolsets
from toolkit import Agent
from toolkit.agent.events import encode
from toolkit.agent.turn import Turn
from toolkit.common.words import is_chinese
from toolkit.i18n import speaking
from toolkit.lab.case_files import cases_from_records
from toolkit.lab.cases import Case
from toolkit.lab.scoring import score
from toolkit.models.embedded import engine_for
from toolkit.models.guided.model import GuidedModel
from toolkit.tools.builtin import BuiltinContext, builtin_tools, check_upload
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

FOLDER = Path(__file__).with_name("tasks")
HALVES = ("development", "held-out")


@dataclass(frozen=True)
class Group:
    """A file of cases, and what they are played on."""

    name: str
    language: str = "en"
    uploads: tuple[str, ...] = ()
    # In place of the built-in tools.
    toolset: Callable[[], list[Tool]] | None = None

    def tools(self) -> list[Tool]:
        if self.toolset:
            return self.toolset()
        uploads = {name: check_upload(name, (FOLDER / name).read_bytes()) for name in self.uploads}
        return list(builtin_tools(BuiltinContext("UTC", uploads, may_send_email=False)))


GROUPS = (
    Group("builtin"),
    Group("builtin_zh", "zh"),
    Group("household", uploads=("household.csv",)),
    Group("stock", uploads=("stock.csv", "minutes.txt")),
    Group("tables_zh", "zh", ("成绩.csv", "订单.csv")),
    Group("shop", toolset=toolsets.shop),
    Group("helpdesk", toolset=toolsets.helpdesk),
    Group("library", "zh", toolset=toolsets.library),
)


@dataclass(frozen=True)
class Task:
    group: Group
    case: Case
    # A result is needed for a later call.
    is_chain: bool

    @property
    def prompts(self) -> list[str]:
        """The model answers the earlier ones itself."""
        return [*(message["content"] for message in self.case.history), self.case.prompt]


def tasks(half: str) -> Iterator[Task]:
    for group in GROUPS:
        records = yaml.safe_load((FOLDER / f"{group.name}.yaml").read_bytes())[HALVES.index(half) :: 2]
        chains = [record.pop("chain", False) for record in records]
        for case, is_chain in zip(cases_from_records(enumerate(records, 1)), chains, strict=True):
            yield Task(group, case, is_chain)


def is_right(case: Case, turn: Turn, tools: Toolset) -> bool:
    """By the lab's scoring, and also: in the user's language, and with no action done twice."""
    if turn.status != "done" or is_chinese(turn.prompt) != is_chinese(turn.answer):
        return False
    plain = Turn(turn.events)
    plain.rounds[-1].text = re.sub(r"(?<=\d),(?=\d{3})", "", turn.answer)
    result = score(replace(case, answer=json.loads(_for_now(json.dumps(case.answer)))), plain, tools)
    actions = [step.call.name for step in turn.steps if step.call.name in case.names]
    return result is not None and result.is_correct and actions == case.names


def _for_now(patterns: str) -> str:
    def hours(zone: re.Match[str]) -> str:
        hour = datetime.now(ZoneInfo(zone[1])).hour
        return f"{hour}|{hour % 12 or 12}"

    weekday = f"{datetime.now(ZoneInfo('UTC')):%A}"
    return re.sub(r"\{HH:(.+?)\}", hours, patterns).replace("{weekday}", weekday)


def play(model: GuidedModel, task: Task) -> dict[str, Any]:
    agent = Agent(task.group.tools(), model=model, approve=lambda call: True)
    agent.setup.warm()
    model.background.wait()
    for prompt in task.prompts:
        started = time.perf_counter()
        turn = agent.ask(prompt)
        seconds = time.perf_counter() - started
    return {
        "say": task.prompts,
        "chain": task.is_chain,
        "right": is_right(task.case, turn, agent.setup.tools),
        "seconds": seconds,
        "calls": [f"{step.call.name} {step.call.arguments}" for step in turn.steps],
        "answer": turn.answer or turn.error,
        "turns": [[encode(event) for event in each.events] for each in agent.turns],
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("half", choices=HALVES)
    parser.add_argument("--only", default="", help="only the tasks whose words or group match this pattern")
    options = parser.parse_args()

    services.serve()
    model = GuidedModel(engine_for(options.model))
    log = ResultLog(options)
    for task in tasks(options.half):
        is_wanted = re.search(options.only, f"{task.group.name} {task.prompts} {'chain' * task.is_chain}")
        if is_wanted and log.is_due(say=task.prompts):
            with speaking(task.group.language):
                log.add(result := play(model, task))
            if options.half == "development":
                shown = [*result["say"], *result["calls"], repr(result["answer"])]
                print("ok   " if result["right"] else "WRONG", f"{result['seconds']:.1f}", *shown, sep=" | ")
    chains = [result for result in log.results if result["chain"]]
    print(f"{model.name}, {model.protocol}, {options.half}")
    for title, rows in (("Tasks", log.results), ("Chains", chains)):
        print(f"{title} right: {sum(row['right'] for row in rows)} of {len(rows)}")
    print(f"Median turn: {statistics.median(result['seconds'] for result in log.results):.2f} s")


if __name__ == "__main__":
    main()
