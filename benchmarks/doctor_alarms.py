"""How many wrong turns the doctor flags, and how many right ones.

    python -m benchmarks.embedded_tasks held-out --log tasks.jsonl
    python -m benchmarks.doctor_alarms tasks.jsonl

The log labels each task's last turn as right or wrong. Without `--show` no turn is printed, so that
held-out ones stay unread.
"""

import argparse
from pathlib import Path

from benchmarks.resumable import lines
from toolkit.agent.doctor import Finding, diagnose
from toolkit.agent.transcript import decode_turn
from toolkit.agent.turn import Turn


def show(turn: Turn, is_right: bool, findings: list[Finding]) -> None:
    print(f"\n{'FALSE ALARM' if is_right else 'FLAGGED' if findings else 'MISSED'}: {turn.prompt}")
    for step in turn.steps:
        print(f"  {step.call.name} {step.call.arguments} -> {step.result and step.result.text[:240]}")
    print(f"  {turn.answer[:300]!r}", *(f"  {each.kind}: {each.details}" for each in findings), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print the wrong turns and the false alarms")
    options = parser.parse_args()
    flagged: dict[bool, list[bool]] = {False: [], True: []}
    for task in (task for log in options.logs for task in lines(log)):
        chat = list(map(decode_turn, task["turns"]))
        findings = diagnose(chat[-1], chat).findings
        flagged[task["right"]].append(bool(findings))
        if options.show and (findings or not task["right"]):
            show(chat[-1], task["right"], findings)
    for is_right, flags in flagged.items():
        print(f"{'Right' if is_right else 'Wrong'} turns flagged: {sum(flags)} of {len(flags)}")


if __name__ == "__main__":
    main()
