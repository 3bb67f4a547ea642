import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lab.lab_kit import overlap_script, topical_cases, write_tools
from tests.scripted import Scripted, call, calls, chunk, error, raw
from toolkit.cli import main
from toolkit.common.environment import home
from toolkit.lab.case_export import WRITERS
from toolkit.lab.case_files import load_cases, read_cases
from toolkit.lab.cases import Case
from toolkit.tools.sources import load_tools

TOPICS = {"sky": ["rain", "snow"], "kitchen": ["bake", "soup"]}
ROOT = Path(__file__).parents[2]


def write_cases(cases):
    Path("cases.csv").write_bytes(WRITERS["csv"](cases))


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tools("good.json", sky="Rain and snow.", kitchen="Bake, or make soup.")
    write_tools("poor.json", sky="Outdoors.", kitchen="Bake, or make soup.")
    write_cases([*topical_cases(TOPICS), Case("hello")])
    with Scripted(overlap_script) as scripted:
        monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
        monkeypatch.setenv("OPENAI_MODEL_NAME", "test")
        yield scripted


@pytest.fixture
def toolglass(server, capsys):
    def run(words):
        status = main([*words.split(), "--json"])
        captured = capsys.readouterr()
        return status, json.loads(captured.out) if captured.out else captured.err

    return run


def test_eval_reports_each_case_in_order_and_reuses_replies(toolglass, server):
    status, found = toolglass("eval cases.csv --tools good.json")
    assert (status, found["total"], found["correct"], found["errors"]) == (0, 31, 31, 0)
    assert [case["prompt"] for case in found["cases"]] == [case.prompt for case in load_cases("cases.csv")]
    assert [found["cases"][at][key] for at in (0, -1) for key in ("expected", "routed")] == [
        ["sky"],
        ["sky"],
        [],
        [],
    ]
    again = toolglass("eval cases.csv --tools good.json")[1]
    assert (again["cases"], found["metrics"]["cached"], again["metrics"]["cached"]) == (found["cases"], 0, 31)
    assert len(server.requests) == 31
    toolglass("eval cases.csv --tools good.json --no-cache")
    assert len(server.requests) == 62


def test_a_cached_run_imports_nothing_heavy(toolglass):
    toolglass("eval cases.csv --tools good.json")
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from toolkit.cli import main;"
        "assert main(['eval', 'cases.csv', '--tools', 'good.json']) == 0;"
        "assert not {'openai', 'pandas', 'numpy', 'streamlit', 'mcp'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("options", "status", "verdict"),
    [
        ("--tools good.json --against poor.json", 0, "better"),
        ("--tools poor.json --against good.json", 1, "worse"),
        ("--tools good.json --against-model other", 0, "unclear"),
        ("--tools poor.json --min-accuracy 0.9", 1, None),
        ("--tools poor.json --min-accuracy 0.5", 0, None),
    ],
)
def test_gates(toolglass, options, status, verdict):
    found_status, found = toolglass(f"eval cases.csv {options} --junit r.xml --html r.html")
    assert (found_status, found.get("verdict")) == (status, verdict)
    assert "<testcase" in Path("r.xml").read_text(encoding="utf-8")
    assert "Confusion matrix" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("gate", ["--min-accuracy 0.9", "--against good.json"])
@pytest.mark.parametrize("now", [error(401), "I would rather not."])
def test_a_gate_never_passes_on_stored_replies(toolglass, server, gate, now):
    command = f"eval cases.csv --tools good.json {gate}"
    assert toolglass(command)[0] == 0
    server.script = [now]
    assert toolglass(command)[0] == 1


@pytest.mark.parametrize("finish", ["length", "content_filter", "error", None])
def test_a_cut_reply_is_a_failed_request_and_is_not_cached(toolglass, server, finish):
    server.script = [raw([chunk({"content": "Let me"}), chunk(finish=finish)], end="close")]
    write_cases([Case("hello"), Case("rain", "sky > kitchen")])
    status, found = toolglass("eval cases.csv --tools good.json")
    assert (status, found["errors"], found["accuracy"]) == (1, 2, None)
    assert toolglass("explain hello --tools good.json --samples 2")[0] == 1
    server.script = overlap_script
    assert toolglass("eval cases.csv --tools good.json")[1]["metrics"]["cached"] == 0


def test_a_broken_description_fails_ci_at_its_step(toolglass, server):
    def script(body):
        if body["messages"][-1]["role"] == "user":
            return call("kitchen")
        return call("sky") if "Rain" in json.dumps(body["tools"]) else "Enjoy."

    server.script = script
    write_cases([Case("picnic", "kitchen > sky", results={"kitchen": "soup"})])
    Path("system.txt").write_text("Plan picnics.")
    options = "--tools poor.json --system system.txt"
    status, found = toolglass(
        f"eval cases.csv {options} --against good.json --max-broken 0 --junit r.xml --html r.html"
    )
    assert (status, found["cases"][0]["step"], found["system_prompt"]) == (1, 2, "Plan picnics.")
    assert server.requests[0]["messages"][0] == {"role": "system", "content": "Plan picnics."}
    for report in ("r.xml", "r.html"):
        assert "✗ 2. answer: Enjoy." in Path(report).read_text(encoding="utf-8")
    status, found = toolglass(f"explain picnic {options} --cases cases.csv --samples 2")
    assert (status, found["step"], found["no_tool"]) == (0, 2, 1)


def test_a_breaking_change_is_named_before_any_request(server, capsys):
    write_tools("less.json", sky="Rain and snow.")
    assert main(["eval", "cases.csv", "--tools", "less.json", "--against", "good.json", "--dry-run"]) == 0
    assert "the tool kitchen was removed" in capsys.readouterr().err
    assert not server.requests


def test_each_model_of_a_grid_has_its_own_endpoint_key_and_price(toolglass, server, monkeypatch):
    monkeypatch.setenv("SECOND_KEY", "sk-second-0123456789")
    with Scripted([call("sky", usage=(100, 10))]) as other:
        write_cases(
            [Case(case.prompt, case.expected, {"x": {"$absent": True}}) for case in topical_cases(TOPICS)]
        )
        second = f"--model b --base-url {other.url} --api-key-env SECOND_KEY --price 1,10"
        status, found = toolglass(
            f"eval cases.csv --tools good.json --model a --base-url {server.url} {second} --html r.html"
        )
    assert [(run["model"], run["correct"], run.get("verdict")) for run in found["runs"]] == [
        ("a", 30, None),
        ("b", 15, "worse"),
    ]
    assert (status, found["runs"][0]["cost"], found["runs"][1]["cost"]) == (
        0,
        None,
        pytest.approx(30 * 200 / 1e6),
    )
    assert {headers["authorization"] for headers in other.headers} == {"Bearer sk-second-0123456789"}
    assert "sk-second" not in json.dumps(server.headers)
    assert "Worse (+0 −15)" in Path("r.html").read_text(encoding="utf-8")


def test_a_grid_takes_any_number_of_toolsets(toolglass, server):
    write_tools("more.json", sky="Snow.", oven="Roast.")
    grid = "--toolset poor.json --toolset good.json more.json --model a --model b --junit j.xml"
    status, found = toolglass(f"eval cases.csv --tools good.json {grid}")
    assert status == 0
    assert [(run["model"], run["toolset"], run["correct"], run.get("verdict")) for run in found["runs"]] == [
        ("a", "1. good.json", 31, None),
        ("a", "2. poor.json", 16, "worse"),
        ("a", "3. more.json + good.json", 31, "unclear"),
        ("b", "1. good.json", 31, "unclear"),
        ("b", "2. poor.json", 16, "worse"),
        ("b", "3. more.json + good.json", 31, "unclear"),
    ]
    assert len(set(re.findall('<testsuite name="(.*?)"', Path("j.xml").read_text(encoding="utf-8")))) == 6

    server.requests.clear()
    assert toolglass("eval cases.csv --against good.json --toolset poor.json --toolset more.json")[0] == 1
    assert len(server.requests) == 31 * 3


def test_one_broken_case_fails_on_a_deterministic_model_only(toolglass):
    write_cases([Case("rain", "sky"), Case("soup", "kitchen")])
    command = "eval cases.csv --tools poor.json --against good.json"
    assert toolglass(command)[0] == 0
    assert toolglass(f"{command} --max-broken 0")[0] == 1
    assert toolglass(f"{command} --model word-match")[0] == 1
    assert toolglass(f"{command} --model word-match --max-broken 1")[0] == 0


def test_a_failed_request_fails_the_run(toolglass):
    write_cases([Case("refused"), Case("rain", "sky", {"query": "Rain"})])
    status, found = toolglass("eval cases.csv --tools good.json")
    assert (status, found["correct"], found["errors"], found["cases"][0]["routed"]) == (1, 1, 1, None)


def test_several_calls_are_read_to_the_end(toolglass, server):
    server.script = [calls(("sky", {}), ("kitchen", {}), gap=0.01)]
    write_cases([Case("both", "sky"), Case("both", "kitchen+sky")])
    assert toolglass("eval cases.csv --tools good.json")[1]["correct"] == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eval missing.csv", "missing.csv"),
        ("eval cases.csv", "nearest"),
        ("eval cases.csv --tools good.json --html cases.csv", "overwritten"),
        ("eval cases.csv --tools good.json --max-broken 1", "--against"),
        ("tune cases.csv --tools good.json --out ./cases.csv", "overwritten"),
        ("tune cases.csv --tools good.json --out nowhere/out.json", "folder"),
        (
            "eval cases.csv --tools good.json --base-url http://a/v1 --base-url http://b/v1",
            "unclear which model",
        ),
        ("explain rain --tools good.json --step 2", "--cases"),
        ("explain rain --tools good.json --tool skye", "sky, kitchen"),
    ],
)
def test_bad_input_sends_and_changes_nothing(toolglass, server, words, cause):
    before = Path("cases.csv").read_bytes()
    status, message = toolglass(words)
    assert (status, server.requests, Path("cases.csv").read_bytes()) == (2, [], before)
    assert cause in message


def test_a_dry_run_counts_requests(toolglass, server):
    assert toolglass("eval cases.csv --tools good.json --repeats 2 --dry-run")[1]["requests"] == 62
    assert not server.requests


def test_drafts_go_to_a_new_file(toolglass):
    assert toolglass("eval cases.csv --tools good.json --draft more.yaml")[0] == 0
    assert load_cases("more.yaml") == [*load_cases("cases.csv"), Case("Hello there", "sky", None, True)]


def test_explain(toolglass):
    status, found = toolglass("explain soup --tools good.json --samples 5")
    assert (status, found["method"], found["no_tool"]) == (0, "sampled", 0)
    assert found["probabilities"] == {"sky": 0, "kitchen": 1}
    assert "soup" in max(found["heat_map"]["phrases"], key=lambda phrase: phrase["effect"])["text"]
    status, found = toolglass("explain refused --tools good.json --samples 2")
    assert (status, found["probabilities"]) == (1, {})


def test_tune_writes_tools_that_eval_finds_better(toolglass):
    status, found = toolglass("tune cases.csv --tools poor.json --out tuned.json")
    assert (status, found["after"], found["verdict"]) == (0, 1, "better")
    assert toolglass("eval cases.csv --tools tuned.json --against poor.json")[1]["verdict"] == "better"


def test_tuned_text_brings_back_no_tool_that_its_source_has_dropped(toolglass):
    source = "from toolkit import tool\n@tool\ndef sky(query: str):\n    'Outdoors.'\n"
    Path("before.py").write_text(f"{source}@tool\ndef kitchen(query: str):\n    'Bake, or make soup.'\n")
    Path("after.py").write_text(source)
    assert toolglass("tune cases.csv --tools before.py --out tuned.json")[1]["applied"]
    [sky] = load_tools(["after.py", "tuned.json"])
    assert "rain" in sky.description


def test_each_command_speaks_plain_text(server, capsys):
    main(["eval", "cases.csv", "--tools", "poor.json", "--against", "good.json"])
    main(["explain", "soup", "--tools", "good.json", "--samples", "3"])
    main(["tune", "cases.csv", "--tools", "good.json", "--out", "same.json"])
    printed = capsys.readouterr().out
    for words in (
        "Missed call: expected sky, got no tool",
        "Worse: 100.0%",
        "Sampled from 3",
        "Replies from the cache: 0 of 31",
        "measure only the first choice",
        "nothing to learn",
    ):
        assert words in printed


def test_a_key_that_the_endpoint_echoes_reaches_no_report_or_database(toolglass, server, monkeypatch):
    key = "sk-canary-0123456789abcdef"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    server.script = [error(401, f"Incorrect API key provided: {key}")]
    status, found = toolglass("eval cases.csv --tools good.json --junit r.xml --html r.html")
    assert (status, found["errors"], found["accuracy"]) == (1, 31, None)
    files = [Path("r.xml"), Path("r.html"), *home().glob("*.sqlite3*")]
    assert key.encode() not in b"".join(path.read_bytes() for path in files) + json.dumps(found).encode()


def test_the_manuals_walk_through_works_on_a_real_mcp_server(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command = {"command": sys.executable, "args": [str(ROOT / "examples/notes_server.py")]}
    Path("servers.json").write_text(json.dumps({"mcpServers": {"notes": command}}))
    write_cases([Case(f"search notes {number}", "search_notes") for number in range(10)])
    manual = (ROOT / "docs/lab.md").read_text(encoding="utf-8").replace("\\\n", "")
    assert len(read_cases(manual.split("```csv\n")[1].split("```")[0].encode(), "manual.csv")) == 4
    lines = re.findall(
        r"^toolglass ((?:eval|tune|export) .*)", manual.split("## Tune an MCP")[1], re.MULTILINE
    )
    assert len(lines) == 4
    for words, _, file in (line.replace("--review", "").partition(" > ") for line in lines):
        assert main(words.split() + ([] if file else ["--model", "word-match"])) == 0
        printed = capsys.readouterr().out
        if file:
            Path(file).write_text(printed, encoding="utf-8")
    assert "Unclear: 100.0% → 100.0%" in printed


def test_the_manuals_task_and_pytest_example_work(server):
    manual = (ROOT / "docs/lab.md").read_text(encoding="utf-8")
    task, example = (manual.split(f"```{kind}\n")[1].split("```")[0] for kind in ("yaml", "python"))
    assert read_cases(task.encode(), "manual.yaml")[0].is_task
    exec(example, names := {})
    test = names["test_a_refund_goes_to_the_order_that_was_found"]
    server.script = [call("find_order", {"customer": "C12"}), call("refund", {"order_id": 4471})]
    test()
    server.requests.clear()
    server.script = [call("find_order", {"customer": "C12"}), call("refund", {"order_id": 1}), "Done."]
    with pytest.raises(AssertionError, match="Wrong arguments at step 2"):
        test()
