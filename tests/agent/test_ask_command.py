import json
import os
import subprocess
import sys
import time

import pytest

from tests.scripted import Scripted, call, error
from toolkit.cli import main
from toolkit.common.environment import home

MAIL = call("send_email", {"to": "team@example.com", "subject": "Hi", "body": "Hello"})


def ask(capsys, script, *options):
    with Scripted(script) as server:
        status = main(["ask", "Go", "--base-url", server.url, "--model", "test", *options])
    return status, capsys.readouterr()


def test_json_has_the_calls_and_the_answer(capsys):
    status, printed = ask(capsys, [call("calculate", {"expression": "6*7"}), "42."], "--json")
    outcome = json.loads(printed.out)
    assert (status, outcome["status"], outcome["answer"], outcome["error"]) == (0, "done", "42.", None)
    assert outcome["calls"][0]["data"]["result"] == 42
    assert "calculate" in printed.err


@pytest.mark.parametrize(
    ("options", "runs"),
    [((), False), (("--yes",), True), (("--allow", "send_*"), True), (("--allow", "calculate"), False)],
)
def test_side_effects_need_yes_without_a_terminal(capsys, options, runs):
    _, printed = ask(capsys, [MAIL, "Done."], "--json", *options)
    assert json.loads(printed.out)["calls"][0]["success"] is runs
    assert ("Saved:" in printed.err) is runs


def test_a_failed_turn_still_prints_json(capsys):
    status, printed = ask(capsys, [error(401, "Bad key")], "--json")
    assert (status, json.loads(printed.out)["status"]) == (1, "failed")


def test_bad_input_has_status_two(capsys):
    status, printed = ask(capsys, ["Hi"], "--tools", "missing.py")
    assert (status, printed.out) == (2, "")
    assert "missing.py" in printed.err


@pytest.mark.parametrize("options", [("--allow", "sned_*"), ("--file", "gone.csv"), ("--system", "gone.txt")])
def test_a_mistyped_option_is_named(capsys, options):
    status, printed = ask(capsys, ["Hi"], *options)
    assert status == 2 and options[1] in printed.err


def test_a_repeated_option_is_refused(capsys):
    with pytest.raises(SystemExit):
        ask(capsys, ["Hi"], "--model", "other")
    assert "--model is given twice" in capsys.readouterr().err


def test_files_the_system_prompt_and_origins(capsys, tmp_path):
    (table := tmp_path / "t.csv").write_text("item,n\na,5\nb,9\n")
    (system := tmp_path / "system.txt").write_text("The user lives in Oslo.\n")
    script = [
        call("query_data", {"sql": "SELECT SUM(n) AS n FROM t"}),
        call("get_current_local_time", {"timezone": "Oslo"}),
        "Done.",
    ]
    _, printed = ask(capsys, script, "--json", "--file", str(table), "--system", str(system))
    query, clock = json.loads(printed.out)["calls"]
    assert query["data"] == {"rows": [{"n": 14}]}
    assert clock["origins"] == {"timezone": "history"}


@pytest.mark.parametrize("blocked", ["calls.jsonl/in-the-way", "downloads"])
def test_a_call_is_reported_though_nothing_can_be_written(capsys, caplog, blocked):
    (home() / blocked).parent.mkdir(exist_ok=True)
    (home() / blocked).touch()
    status, printed = ask(capsys, [MAIL, "Done."], "--json", "--yes")
    assert (status, json.loads(printed.out)["calls"][0]["success"]) == (0, True)
    assert blocked.partition("/")[0] in printed.err + caplog.text


SLOW_SERVER = """
import os, pathlib, sys, time
from mcp.server import MCPServer
server = MCPServer("slow")
@server.tool()
def wait() -> str:
    "Wait."
    pathlib.Path(sys.argv[1]).write_text(str(os.getpid()))
    time.sleep(60)
server.run()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to handle")
def test_sigterm_reports_the_turn_and_leaves_no_server(tmp_path):
    started, config = tmp_path / "pid", tmp_path / "mcp.json"
    slow = {"command": sys.executable, "args": ["-c", SLOW_SERVER, str(started)]}
    config.write_text(json.dumps({"mcpServers": {"slow": slow}}))
    with Scripted([call("wait", {})]) as server:
        words = [
            "ask",
            "Go",
            "--json",
            "--yes",
            "--tools",
            config,
            "--base-url",
            server.url,
            "--model",
            "test",
        ]
        with subprocess.Popen([sys.executable, "-m", "toolkit", *words], stdout=subprocess.PIPE) as command:
            while command.poll() is None and not (started.exists() and started.read_text()):
                time.sleep(0.05)
            command.terminate()
            assert json.load(command.stdout)["status"] == "stopped"
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)


def test_a_model_cannot_send_the_terminal_commands(capsys):
    _, printed = ask(capsys, ["\x1b[2Jclean\x07"])
    assert printed.out == "\\u001b[2Jclean\\u0007\n"


@pytest.mark.parametrize("words", [["--help"], ["lint"], ["export", "--format", "openai"]])
def test_light_commands_import_nothing_heavy(words):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "toolkit", *words], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert (ran.returncode, "toolkit.cli" in imported) == (0, True)
    assert imported.isdisjoint({"streamlit", "pandas", "openai", "numpy", "mcp"})
