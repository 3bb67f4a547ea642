"""Whole-command time of a suite on a scripted endpoint, beside mispick and promptfoo. Linux only.

    unshare -rn sh -c 'ip link set lo up &&
        python -m benchmarks.suite_speed FOLDER --mispick VENV --promptfoo PROGRAM'

FOLDER holds tools.json and cases.csv. The endpoint takes 300 ms to its first token and 20 ms for each of 30
argument tokens, and every side sends 16 requests at once. promptfoo reports each run to its makers even
when opted out, so it is run only in a network namespace that has nothing but loopback.
"""

import argparse
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.scripted import Answer, Scripted, call
from toolkit.lab.case_export import WRITERS
from toolkit.lab.case_files import load_cases

FIRST_TOKEN, TOKEN_GAP, ARGUMENT_TOKENS, AT_ONCE = 0.3, 0.02, 30, "16"
ARGUMENTS = {"query": "thirty tokens of arguments " * 4}

# mispick writes its own queries unless its cache has some, so the cases are put there.
FILL_MISPICK_CACHE = """
import json, yaml
from mispick.generate import QueryCache
from mispick.sources.snapshot import parse_snapshot
from mispick.types import Query
cache, cases = QueryCache.open("."), json.load(open("cases.json"))
queries = [Query(id=str(n), text=prompt, expected=name) for n, (prompt, name) in enumerate(cases)]
# It insists on one query in its no-tool list; that query keeps its label.
cache.put_no_tool(queries[:1])
for tool in parse_snapshot(json.load(open("snapshot.json"))).tools:
    cache.put(tool, [query for query in queries[1:] if query.expected == tool.name])
cache.path.write_text(yaml.safe_dump(cache.data))
"""


def timed_call(name, body):
    if body.get("stream"):
        return call(name, ARGUMENTS, pieces=ARGUMENT_TOKENS, delay=FIRST_TOKEN, gap=TOKEN_GAP)
    function = {"name": name, "arguments": json.dumps(ARGUMENTS)}
    made = {"id": f"call_{len(body['messages'])}", "type": "function", "function": function}
    return unstreamed({"role": "assistant", "content": None, "tool_calls": [made]}, "tool_calls")


def unstreamed(message, finish):
    choice = {"index": 0, "message": message, "finish_reason": finish}
    whole = {"id": "1", "object": "chat.completion", "created": 1, "model": "test", "choices": [choice]}
    return Answer(body=whole, delay=FIRST_TOKEN + ARGUMENT_TOKENS * TOKEN_GAP)


def endpoint(cases):
    expected = {case.prompt: case.expected for case in cases}
    return Scripted(lambda body: timed_call(expected[body["messages"][-1]["content"].strip()], body))


def require_loopback_alone():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("promptfoo is run only in a network namespace that has nothing but loopback.")


def toolglass(work, tools, cases, name):
    (work / "tools.json").write_text(json.dumps(tools))
    (work / name).write_bytes(WRITERS["csv"](cases))
    options = ["--tools", "tools.json", "--model", "test", "--concurrency", AT_ONCE, "--json"]
    return [sys.executable, "-m", "toolkit", "eval", name, *options]


def mispick(work, tools, cases, venv):
    listed = [{**tool["function"], "inputSchema": tool["function"]["parameters"]} for tool in tools]
    (work / "snapshot.json").write_text(json.dumps({"tools": listed}))
    (work / "cases.json").write_text(json.dumps([[case.prompt, case.expected] for case in cases]))
    subprocess.run([venv / "bin/python", "-c", FILL_MISPICK_CACHE], cwd=work, check=True)
    options = ["--model", "openai/test", "--runs", "1", "--concurrency", AT_ONCE, "--cache-dir", "."]
    return [venv / "bin/mispick", "run", "--snapshot", "snapshot.json", *options]


def promptfoo(work, tools, cases, program):
    require_loopback_alone()
    tests = [
        {"vars": {"prompt": case.prompt}, "assert": [{"type": "tool-call-f1", "value": [case.expected]}]}
        for case in cases
    ]
    # As a bare template, a prompt in quotes would be parsed as JSON and sent in place of the messages.
    template = json.dumps([{"role": "user", "content": "{{prompt}}"}])
    provider = {"id": "openai:chat:test", "config": {"tools": tools}}
    (work / "config.json").write_text(
        json.dumps({"prompts": [template], "providers": [provider], "tests": tests})
    )
    return [program, "eval", "-c", "config.json", "-j", AT_ONCE, "--no-table", "--no-progress-bar"]


def timed(command, work, home, server, requests):
    """Seconds for a command that must pass every case, with this many requests."""
    home.mkdir(exist_ok=True)
    environment = {
        **os.environ,
        **dict.fromkeys(("TOOLGLASS_HOME", "PROMPTFOO_CONFIG_DIR", "XDG_DATA_HOME"), str(home)),
        **dict.fromkeys(("PROMPTFOO_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_UPDATE"), "1"),
        "OPENAI_BASE_URL": server.url,
        "OPENAI_API_KEY": "scripted",
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }
    server.requests.clear()
    start = time.perf_counter()
    done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True, timeout=70)
    seconds = time.perf_counter() - start
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    assert "--json" not in command or json.loads(done.stdout)["accuracy"] == 1
    assert len(server.requests) == requests, f"{command[0]} sent {len(server.requests)} requests"
    return seconds


def cold_and_cached(command, work, server, count, *, has_cache):
    """Seconds for a first run with nothing saved, and for the same run again."""
    home = Path(tempfile.mkdtemp(dir=work))
    return [timed(command, work, home, server, requests) for requests in (count, 0)[: 1 + has_cache]]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mispick", type=Path, help="a virtual environment that has mispick")
    parser.add_argument("--promptfoo", help="the promptfoo program")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    tools = json.loads((args.folder / "tools.json").read_text(encoding="utf-8"))
    cases = load_cases(str(args.folder / "cases.csv"))
    with tempfile.TemporaryDirectory() as folder, endpoint(cases) as server:
        work, checked = Path(folder), [replace(case, arguments=ARGUMENTS) for case in cases]
        sides = {
            "toolglass": toolglass(work, tools, cases, "cases.csv"),
            "toolglass, arguments checked": toolglass(work, tools, checked, "checked.csv"),
        }
        if args.mispick:
            sides["mispick"] = mispick(work, tools, cases, args.mispick)
        if args.promptfoo:
            sides["promptfoo"] = promptfoo(work, tools, cases, args.promptfoo)
        rounds = [
            {
                name: cold_and_cached(words, work, server, len(cases), has_cache=name != "mispick")
                for name, words in sides.items()
            }
            for _ in range(args.rounds)
        ]
    medians = {
        name: list(map(statistics.median, zip(*(r[name] for r in rounds), strict=True))) for name in sides
    }
    print(f"{len(cases)} cases, median of {args.rounds}: first run, then from the cache")
    for name, seconds in medians.items():
        print(f"  {name:<30}" + "".join(f"{each:7.2f} s" for each in seconds))
    if peers := [seconds[0] for name, seconds in medians.items() if not name.startswith("toolglass")]:
        plain, with_arguments = (min(peers) / medians[name][0] for name in list(sides)[:2])
        print(f"{plain:.2f} times the faster peer (target: 2); {with_arguments:.2f} with arguments checked")
    if args.promptfoo:
        print(f"{medians['promptfoo'][1] / medians['toolglass'][1]:.1f} times promptfoo, cached (target: 4)")


if __name__ == "__main__":
    main()
