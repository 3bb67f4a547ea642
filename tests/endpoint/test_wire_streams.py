import copy
import json
import random
from pathlib import Path

import pytest

from tests.scripted import Scripted, raw
from toolkit.cli import main

CASES = json.loads(Path(__file__).with_name("streams.json").read_text(encoding="utf-8"))


def cut(whole, rng):
    points = sorted(rng.sample(range(1, len(whole)), min(rng.randint(1, 9), max(len(whole) - 1, 0))))
    return [whole[a:b] for a, b in zip([0, *points], [*points, len(whole)], strict=True)]


def resplit(chunks, rng):
    """The same stream, with its text and arguments in other deltas and its bytes in other packets."""
    result = []
    for chunk in copy.deepcopy(chunks):
        result.append(chunk)
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        if choice.get("finish_reason"):
            continue
        rest = []
        for key in ("content", "reasoning_content"):
            if isinstance(delta.get(key), str):
                delta[key], *pieces = cut(delta[key], rng)
                rest += [{key: piece} for piece in pieces]
        for entry in delta.get("tool_calls", [])[-1:]:
            if isinstance(entry.get("function", {}).get("arguments"), str):
                entry["function"]["arguments"], *pieces = cut(entry["function"]["arguments"], rng)
                rest += [
                    {"tool_calls": [{"index": entry.get("index"), "function": {"arguments": piece}}]}
                    for piece in pieces
                ]
        result += [{"choices": [{"index": 0, "delta": each}]} for each in rest]
    ending = rng.choice(["\n\n", "\r\n\r\n"])
    return cut("".join(f"data: {json.dumps(each)}{ending}" for each in result).encode(), rng)


def assert_subset(expected, actual):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_subset(value, actual[key])
    elif isinstance(expected, list):
        for pair in zip(expected, actual, strict=True):
            assert_subset(*pair)
    else:
        assert expected == actual


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_stream(case, seed, capsys):
    chunks = resplit(case["chunks"], random.Random(seed)) if seed else case["chunks"]
    stream = raw(chunks, end="close" if case["id"].endswith("no-finish") else "done")
    with Scripted(lambda body: "Done." if body["messages"][-1]["role"] == "tool" else stream) as server:
        status = main(["ask", "Work it out", "--json", "--model", "test", "--base-url", server.url])
    result, expect = json.loads(capsys.readouterr().out), case["expect"]

    if "error" in expect:
        assert (status, result["status"], result["calls"]) == (1, "failed", [])
        assert result["error"]
        return
    assert status == 0
    assert [{"name": c["name"], "arguments": c["arguments"]} for c in result["calls"]] == expect["calls"]
    assert all(call["success"] for call in result["calls"])
    if not expect["calls"]:
        assert result["answer"] == expect["text"]
        return
    assistant, *results = server.requests[1]["messages"][2:]
    assert (assistant["content"] or "") == expect["text"]
    ids = [call["id"] for call in assistant["tool_calls"]]
    assert all(ids) and len(set(ids)) == len(ids)
    assert ids == [each["tool_call_id"] for each in results]
    assert_subset(case.get("must_echo", {}), assistant)
    assert not {"state", *case.get("must_not_echo", [])} & set(assistant)
