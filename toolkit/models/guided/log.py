"""The prompt from which the model picks each step: worked examples, the tools, and the chat so far."""

from collections.abc import Sequence

from toolkit.common.words import is_chinese
from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.conversation import Conversation, TurnView, clip, readable
from toolkit.models.guided.grammar import properties_of
from toolkit.models.guided.labels import DONE, NONE, labels_of
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

PLAN, NEXT, SOURCE = "Plan:", "Next:", "Get it from:"
# Between two tools of a plan: one after the other, or both at once.
THEN, AND = "then", "and"
_INSTRUCTION = (
    "For each request, plan the tools whose descriptions say that they do just what is needed. "
    "Write none if no tool does, or if none is needed."
)
_EXAMPLES = """Tools:
- identify_bird(description): Identify a bird from its song or its looks. Never use it for gulls.
- book_berth(boat_id): Book a berth for a boat.
- find_boat(name): Find a boat in the harbour by its name.
- search_records(query): Search the records. Records: catches(fish, kilos, price)
- post_notice(text): Put a notice on the harbour's board.
- get_voyages(boat_id): Read where a boat has sailed.

Request: Good evening!
Plan: none

Request: Where has the Petrel sailed?
Plan: find_boat then get_voyages
Next: find_boat name: Petrel
Result: boat_id: V31, length_m: 9
Next: get_voyages boat_id: V31
Result:
1. port: Cork, days: 2
2. port: Brest, days: 5
3. port: Cork, days: 1
(3 in all)
Next: done
Sentence for the user: The Petrel made 3 voyages: Cork (2 days), Brest (5 days) and Cork (1 day).

Request: And V17?
Plan: get_voyages

Request: What kind of gull is that?
Plan: none

Request: 海燕号和白鹭号各有多长？
Plan: find_boat
Next: find_boat name: 海燕
Result: boat_id: V8, length_m: 12
Next: find_boat name: 白鹭
Result: boat_id: V5, length_m: 7.5
Next: done
用中文告诉用户：海燕号长 12 米，白鹭号长 7.5 米。

Request: What does it cost to rent a boat?
Plan: none

Request: I would like the others to know about a lost oar. Could you help me with that?
Plan: post_notice

Request: Look up where V40 has been, and put that on the board.
Plan: get_voyages then post_notice

Request: Book a berth for my boat.
Plan: book_berth
Missing: boat_id for book_berth
Get it from: ask
Sentence for the user: What is your boat's name?

Request: How many eels did we get, and what is that chirping?
Plan: search_records and identify_bird

Request: Which ports did the Heron visit?
Plan: get_voyages
Missing: boat_id for get_voyages
Get it from: find_boat

Request: Who first sailed round the world?
Plan: none

Request: 哪些鱼卖了 50 以上？
Plan: search_records
Next: search_records query: 价格 > 50
Result:
1. fish: 鳕鱼, price: 90
2. fish: 鳗鱼, price: 64
3. fish: 鲈鱼, price: 58
(3 in all)
Next: done
用中文告诉用户：共有 3 种：鳕鱼 90 元，鳗鱼 64 元，鲈鱼 58 元。

Request: Get the Orca a berth.
Plan: find_boat then book_berth
Next: find_boat name: Orca
Result: boat_id: V62, length_m: 14
Next: book_berth boat_id: V62
Result: booked: false, waiting_place: 2
Next: done
Sentence for the user: No berth was booked: the Orca is number 2 on the waiting list.

---
"""
_NOTE_CHARACTERS = 700
_EARLIER_CHARACTERS = 500
_CALL_CHARACTERS = 160
# Earlier turns leave the log this many at a time, since the rest must be read again when one does.
_TURNS_DROPPED = 4
_TURNS_KEPT = 2


def entry(tool: Tool, label: str) -> str:
    """What the list says of a tool. A note's first paragraph is its gist."""
    _, required = properties_of(tool.parameters)
    gist = tool.note.partition("\n\n")[0][:_NOTE_CHARACTERS]
    return " ".join(f"- {label}({', '.join(required)}): {tool.description} {gist}".split())


def answer_cue(question: str) -> str:
    """After a result with English keys, the model would go on in English."""
    if question.isascii():
        return "Sentence for the user:"
    return "用中文告诉用户：" if is_chinese(question) else "Sentence in the request's language:"


class Log:
    def __init__(self, client: Client, tools: Toolset, conversation: Conversation) -> None:
        self.labels = labels_of(client, tools)
        # Lines on the values that chosen tools lack. They follow the text while a source is sought.
        self.missing = ""
        listed = "".join(f"{entry(tool, self.labels[tool.name])}\n" for tool in tools)
        opening = client.render(conversation.instructed([{"role": "user", "content": _INSTRUCTION}]))
        # All that stays the same from one chat to the next.
        self.lead = opening + _EXAMPLES + inert(f"Tools:\n{listed}\n")
        dropped = max(0, len(conversation.earlier) - _TURNS_KEPT) // _TURNS_DROPPED * _TURNS_DROPPED
        earlier = "".join(map(self._earlier, conversation.earlier[dropped:]))
        current = conversation.current
        self.text = self.lead + inert(f"{earlier}Request: {current.question}\n{self._steps(current)}")

    def plan_line(self, plan: Sequence[str]) -> str:
        """`plan` has the names of tools, and a joining word between each two."""
        shown = (word if place % 2 else self.labels.get(word, word) for place, word in enumerate(plan))
        return " ".join([PLAN, *shown])

    def set_plan(self, plan: Sequence[str]) -> None:
        self.text += f"{self.plan_line(plan)}\n"

    def add_missing(self, name: str, parameters: Sequence[str]) -> None:
        self.missing += inert(f"Missing: {', '.join(parameters)} for {self.labels[name]}\n")

    def _earlier(self, turn: TurnView) -> str:
        question, answer = (clip(text, _EARLIER_CHARACTERS) for text in (turn.question, turn.answer))
        steps = f"{self._steps(turn, _EARLIER_CHARACTERS)}{NEXT} {DONE}" if turn.steps else f"{PLAN} {NONE}"
        return f"Request: {question}\n{steps}\n{answer_cue(turn.question)} {answer}\n\n"

    def _steps(self, turn: TurnView, most_characters: int | None = None) -> str:
        text = f"{self.plan_line(turn.plan)}\n" if turn.steps else ""
        for step in turn.standing_steps:
            given = clip(readable(step.arguments), _CALL_CHARACTERS)
            call = f"{NEXT} {self.labels.get(step.name, step.name)} {given}"
            text += f"{call.rstrip()}\n{step.report(most_characters)}"
        return text
