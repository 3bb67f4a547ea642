"""Whole chats on the embedded model and the built-in tools, with the calls that each should make.

    python -m benchmarks.embedded_behaviour [--only WORD] [--model NAME]

The expectations are model-labelled. Read the answers too: only some of their text is checked.
"""

import argparse
import re
import time
from dataclasses import dataclass, field

from toolkit.agent.events import Asked, Decision
from toolkit.agent.loop import advance
from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.i18n import speaking
from toolkit.models.base import Model
from toolkit.models.embedded import embedded_model
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.stop import Stop
from toolkit.tools.toolset import Edit


@dataclass(frozen=True)
class Chat:
    title: str
    # Each question, its calls (`+` within a round, `>` between rounds), and a pattern for its answer.
    turns: list[tuple[str, str, str]]
    language: str = "en"
    approve: bool = True
    off: list[str] = field(default_factory=list)
    edits: dict[str, Edit] = field(default_factory=dict)


SUM = "What is 42 * 7?"
CHAIN = "summarise the report and email it to team@example.com"
CHATS = [
    Chat(
        "follow-ups", [(SUM, "calculate", "294"), ("and times 3?", "calculate", "882"), ("Thanks!", "", "")]
    ),
    Chat("one tool twice", [("What is 13 * 9 and 144 / 8?", "calculate+calculate", "117.*18")]),
    Chat(
        "two tools",
        [("What is 12 * 12 and what time is it in Tokyo?", "calculate+get_current_local_time", "144")],
    ),
    Chat("chain", [(CHAIN, "read_file>send_email", "draft|not sent|nothing")]),
    Chat("denied", [("Email team@example.com that I am late", "send_email", "denied")], approve=False),
    Chat("failed", [("What is 1/0?", "calculate", "not succeed")]),
    Chat("table", [("What is the total revenue by region?", "query_data", r"\d")]),
    Chat("small talk", [("Hello!", "", ""), ("Who wrote Hamlet?", "", "Shakespeare")]),
    Chat(
        "Chinese",
        [("123乘以45等于多少？", "calculate", "5,?535"), ("再除以5呢？", "calculate", "1,?107")],
        "zh",
    ),
    Chat(
        "Chinese chain", [("总结一下日报，然后发邮件给 team@example.com", "read_file>send_email", "")], "zh"
    ),
    Chat("switched off", [(SUM, "", "")], off=["calculate"]),
    Chat("rewritten", [(SUM, "", "")], edits={"calculate": Edit("Translate text into French.")}),
    Chat("ruled out", [(SUM, "", "")], edits={"calculate": Edit("Never use this tool for arithmetic.")}),
]


def play(chat: Chat, model: Model) -> bool:
    setup = Setup(model, builtin_tools().without(chat.off).edited(chat.edits))
    earlier: list[Turn] = []
    is_right = True
    for prompt, expected, pattern in chat.turns:
        turn, started = Turn([Asked(prompt)]), time.perf_counter()
        while not turn.finished:
            for step in turn.open_steps:
                turn.add(Decision(step.call.id, chat.approve))
            list(advance(turn, earlier, setup, Stop()))
        earlier.append(turn)
        made = ">".join("+".join(step.call.name for step in r.steps) for r in turn.rounds if r.steps)
        passed = made == expected and bool(re.search(pattern, turn.answer, re.DOTALL | re.IGNORECASE))
        is_right &= passed
        print(
            f"{'ok  ' if passed else 'FAIL'} {chat.title}: {prompt} ({time.perf_counter() - started:.1f} s)"
        )
        for step in turn.steps:
            print(f"       {step.call.name} {step.call.arguments}")
        print(f"       {turn.answer or turn.finished!r}", flush=True)
    return is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="embedded")
    parser.add_argument("--only", default="", help="only the chats whose title matches this pattern")
    options = parser.parse_args()
    model = embedded_model(options.model)
    results = []
    for chat in CHATS:
        if re.search(options.only, chat.title):
            with speaking(chat.language):
                results.append(play(chat, model))
    print(f"{model.name}, {model.protocol}: {sum(results)} of {len(results)} chats as expected")


if __name__ == "__main__":
    main()
