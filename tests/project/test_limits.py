"""Past each limit the refusal is clear, within a cap on memory and on processor time."""

import json
import subprocess
import sys
import zipfile

import pytest

from tests.app_driver import ROOT, TOOLGLASS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
CAPPED = ["sh", "-c", 'ulimit -d 1000000 && ulimit -t 20 && exec "$@"', "sh", *TOOLGLASS]
TOOLS = ["lint", "--tools"]
CASES = ["eval", "--model", "word-match"]


def aliases():
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(30)]
    return "\n".join(["a0: &a0 [x]", *levels, "tools: [{name: a, parameters: {enum: *a30}}]", "cases: *a30"])


def deep_schema():
    return '[{"name": "a", "parameters": ' + '{"properties": {"a": ' * 5000 + "{}" + "}}" * 5000 + "}]"


def refusal(command, path):
    ran = subprocess.run([*CAPPED, *command, path], capture_output=True, text=True, cwd=ROOT)
    assert (ran.returncode, ran.stdout, "Traceback" in ran.stderr) == (2, "", False), ran.stderr[-500:]
    assert len(ran.stderr) < 1000
    return ran.stderr.replace(",", "")


@pytest.mark.parametrize(
    ("command", "name", "content", "words"),
    [
        (TOOLS, "aliases.yaml", aliases, "aliases"),
        (TOOLS, "deep.json", deep_schema, "64"),
        (
            TOOLS,
            "many.json",
            lambda: json.dumps([{"name": f"t{n}", "description": "x"} for n in range(6000)]),
            "5000",
        ),
        (TOOLS, "long.json", lambda: json.dumps([{"name": "a", "description": "x" * 200_000}]), "100000"),
        (TOOLS, "large.json", lambda: " " * 30_000_000, "20 MB"),
        (CASES, "aliases.yaml", aliases, "alias"),
        (CASES, "many.csv", lambda: "prompt,expected\n" + "hello,none\n" * 150_000, "100000"),
        (CASES, "long.csv", lambda: f"prompt,expected\n{'x' * 50_000},none\n", "20000"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, command, name, content, words):
    (tmp_path / name).write_text(content())
    assert words in refusal(command, tmp_path / name).replace(name, "")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "cases.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            for _ in range(250):
                sheet.write(b" " * 2**20)
    assert "200 MB" in refusal(CASES, tmp_path / "cases.xlsx")
