"""Whole-command time of 120 tasks of three calls, beside promptfoo and inspect_ai. Linux only.

    unshare -rn sh -c 'ip link set lo up &&
        python -m benchmarks.suite_speed_tasks --promptfoo PROGRAM --inspect PROGRAM'

Every reply of the scripted endpoint, a call or the answer, takes 300 ms to its first token and 20 ms for each
of 30 tokens. Every side sends 16 requests at once, and must get all of them right. inspect_ai runs its own
loop. promptfoo gets the plainest custom provider with a loop. Both run each task to its answer,
whether or not that is checked, so they are timed once. See `suite_speed` for why there is a namespace.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks import suite_speed
from benchmarks.suite_speed import ARGUMENT_TOKENS, ARGUMENTS, AT_ONCE, FIRST_TOKEN, TOKEN_GAP
from tests.scripted import Scripted, text

TASKS = 120
STEPS = ["find_order", "get_invoice", "send_receipt"]
ANSWER = "The receipt was sent. " * 6
PROMPTS = [f"Send the receipt for order {number}." for number in range(TASKS)]
SCHEMA = {"type": "object", "properties": {"query": {"type": "string", "description": "The query."}}}
TOOLS = [{"type": "function", "function": {"name": n, "description": n, "parameters": SCHEMA}} for n in STEPS]

PROMPTFOO_PROVIDER = """
const tools = require("./tools.json");
module.exports = class {
  id() { return "loop"; }
  async callApi(prompt) {
    const messages = [{role: "user", content: prompt}], calls = [];
    while (true) {
      const body = JSON.stringify({model: "test", messages, tools});
      const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {method: "POST", body});
      const {message} = (await response.json()).choices[0];
      if (!message.tool_calls) return {output: `${calls.join(" > ")}: ${message.content}`};
      messages.push(message);
      for (const call of message.tool_calls) {
        calls.push(call.function.name);
        messages.push({role: "tool", tool_call_id: call.id, content: "ok"});
      }
    }
  }
};
"""

INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import ToolDef

def canned(name):
    async def execute(query: str) -> str:
        return "ok"
    return ToolDef(execute, name=name, description=name, parameters={{"query": "The query."}})

@scorer(metrics=[accuracy()])
def in_order():
    async def score(state, target):
        calls = [call.function for m in state.messages for call in getattr(m, "tool_calls", None) or []]
        assert calls == {steps!r} and "receipt" in state.output.completion
        return Score(value=1)
    return score

@task
def tasks():
    solver = [use_tools([canned(name) for name in {steps!r}]), generate()]
    return Task([Sample(prompt) for prompt in {prompts!r}], solver=solver, scorer=in_order())
"""


def script(body):
    step = sum(message["role"] == "tool" for message in body["messages"])
    if step < len(STEPS):
        return suite_speed.timed_call(STEPS[step], body)
    if body.get("stream"):
        return text(ANSWER, pieces=ARGUMENT_TOKENS, delay=FIRST_TOKEN, gap=TOKEN_GAP)
    return suite_speed.unstreamed({"role": "assistant", "content": ANSWER}, "stop")


def toolglass(work, name, **checks):
    case = {"expected": " > ".join(STEPS), "results": dict.fromkeys(STEPS, "ok"), **checks}
    (work / name).write_text("".join(f"{json.dumps({'prompt': prompt, **case})}\n" for prompt in PROMPTS))
    options = ["--tools", "tools.json", "--model", "test", "--concurrency", AT_ONCE, "--json"]
    return [sys.executable, "-m", "toolkit", "eval", name, *options]


def promptfoo(work, program):
    suite_speed.require_loopback_alone()
    checks = [{"type": "starts-with", "value": " > ".join(STEPS)}, {"type": "contains", "value": "was sent"}]
    tests = [{"vars": {"prompt": prompt}, "assert": checks} for prompt in PROMPTS]
    (work / "loop.cjs").write_text(PROMPTFOO_PROVIDER)
    config = {"prompts": ["{{prompt}}"], "providers": ["file://loop.cjs"], "tests": tests}
    (work / "config.json").write_text(json.dumps(config))
    return [program, "eval", "-c", "config.json", "-j", AT_ONCE, "--no-table", "--no-progress-bar"]


def inspect(work, program):
    (work / "tasks.py").write_text(INSPECT_TASK.format(steps=STEPS, prompts=PROMPTS))
    options = ["--model", "openai-api/openai/test", "--max-connections", AT_ONCE, "--display", "none"]
    return [program, "eval", "tasks.py", *options]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--promptfoo", help="the promptfoo program")
    parser.add_argument("--inspect", help="inspect_ai's program")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Scripted(script) as server:
        work = Path(folder)
        (work / "tools.json").write_text(json.dumps(TOOLS))

        def measure(label, command, home, replies):
            seconds = suite_speed.timed(command, work, work / home, server, replies * TASKS)
            print(f"{label:<50}{seconds:6.2f} s, {replies * TASKS} requests", flush=True)
            return seconds

        peers = [
            measure(name, build(work, program), name, 4)
            for name, build, program in (
                ("inspect_ai", inspect, args.inspect),
                ("promptfoo", promptfoo, args.promptfoo),
            )
            if program
        ]
        calls_only = measure("toolglass, answer not checked", toolglass(work, "calls.jsonl"), "first", 3)
        whole = measure(
            "toolglass, answer checked", toolglass(work, "whole.jsonl", answer="sent"), "second", 4
        )
        changed = toolglass(work, "changed.jsonl", answer="receipt", arguments=[ARGUMENTS] * len(STEPS))
        measure("toolglass, after changing only what is expected", changed, "second", 0)
    if peers:
        print(f"Answer not checked: {min(peers) / calls_only:.2f} times the faster peer (target: 2)")
        print(f"Answer checked: {min(peers) / whole:.2f} times the faster peer (target: 1)")


if __name__ == "__main__":
    main()
