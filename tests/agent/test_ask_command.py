import json
import subprocess
import sys

import pytest

from tests.scripted import Scripted, call, error
from toolkit.cli import main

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


@pytest.mark.parametrize(("options", "runs"), [((), False), (("--yes",), True)])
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
