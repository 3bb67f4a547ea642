"""Generated inputs, and a scripted model for them."""

import json
import random
from pathlib import Path

from tests.scripted import call

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
SUM = {"expression": "42*7"}
STEPS = ["read_file", "calculate", "get_weather"]
ARGUMENTS = [{"name": "report.txt"}, SUM, {"city": "Oslo"}]
ORDERS = '''
from toolkit import tool

@tool(read_only=True)
def orders(after: int) -> list:
    """The next 40 orders."""
    return [{"id": f"A{n}", "total": n * 1.37, "note": "left at the door"} for n in range(after, after + 40)]
'''


def sentence(chance: random.Random, length: int) -> str:
    return " ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in range(length))


def tool_file(folder: Path, count: int) -> Path:
    chance = random.Random(count)
    tools = [
        {
            "name": f"tool_{number}",
            "description": f"Find {sentence(chance, 8)}. Use when {sentence(chance, 12)}.",
            "input_schema": {
                "type": "object",
                "properties": {
                    name: {"type": "string", "description": sentence(chance, 8)} for name in "abcd"
                },
            },
        }
        for number in range(count)
    ]
    path = folder / f"tools{count}.json"
    path.write_text(json.dumps(tools))
    return path


def function_file(folder: Path, count: int) -> Path:
    chance, path = random.Random(count), folder / "functions.py"
    function = '@tool(read_only=True)\ndef tool_{}(text: str):\n    "Find {}."\n'
    functions = (function.format(number, sentence(chance, 20)) for number in range(count))
    path.write_text("from toolkit import tool\n" + "".join(functions))
    return path


def case_file(folder: Path, count: int) -> Path:
    chance, path = random.Random(count), folder / "cases.csv"
    path.write_text("prompt,expected\n" + "".join(f"{sentence(chance, 8)},calculate\n" for _ in range(count)))
    return path


def task_file(folder: Path, count: int) -> Path:
    """Each task has three calls with their results, and an answer."""
    chance, path = random.Random(count), folder / "tasks.jsonl"
    task = {"expected": " > ".join(STEPS), "arguments": ARGUMENTS, "answer": "294"}
    tasks = (
        {**task, "prompt": sentence(chance, 8), "results": {name: sentence(chance, 20) for name in STEPS}}
        for _ in range(count)
    )
    path.write_text("".join(json.dumps(each) + "\n" for each in tasks))
    return path


def log_file(folder: Path, count: int) -> Path:
    """Logged conversations, each with one call."""
    chance, path = random.Random(count), folder / "log.jsonl"
    asked = {"id": "1", "type": "function", "function": {"name": "calculate", "arguments": json.dumps(SUM)}}
    rest = [
        {"role": "assistant", "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": "1", "content": "294"},
        {"role": "assistant", "content": "It is 294."},
    ]
    logs = ({"messages": [{"role": "user", "content": sentence(chance, 8)}, *rest]} for _ in range(count))
    path.write_text("".join(json.dumps(each) + "\n" for each in logs))
    return path


def orders_file(folder: Path) -> Path:
    (folder / "orders.py").write_text(ORDERS)
    return folder / "orders.py"


def table_file(folder: Path, megabytes: int) -> Path:
    """Nearly every cell differs from all others, so no reading can be reused."""
    chance, path = random.Random(megabytes), folder / "big.csv"
    names = [sentence(chance, 2) for _ in range(1000)]
    with path.open("w") as file:
        file.write("id,name,amount\n")
        for number in range(megabytes * 22_500):
            file.write(f"{number},{' '.join(chance.choices(names, k=2))},{chance.uniform(0, 99999):.2f}\n")
    return path


def one_call(request: dict) -> object:
    return "It is 294." if request["messages"][-1]["role"] == "tool" else call("calculate", SUM)


def _rounds_so_far(request: dict) -> int:
    roles = [message["role"] for message in request["messages"]]
    return roles[::-1].index("user") // 2


def three_calls(request: dict) -> object:
    done = _rounds_so_far(request)
    return call(STEPS[done], ARGUMENTS[done]) if done < len(STEPS) else "It is 294."


def many_calls(request: dict) -> object:
    """As many calls of `orders` as the question's last word says. Each takes an id from the one before."""
    question = [message["content"] for message in request["messages"] if message["role"] == "user"][-1]
    done = _rounds_so_far(request)
    if done < int(question.split()[-1]):
        return call("orders", {"after": done * 39})
    return "The **totals** are " + ", ".join(f"{n * 1.37:.2f}" for n in range(done * 4)) + r" \(x^2\). Done."
