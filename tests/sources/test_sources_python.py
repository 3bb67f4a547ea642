import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from toolkit.i18n import InputError, speaking
from toolkit.tools.execute import execute
from toolkit.tools.sources import combine, definition_source, load_tools, open_source, patch
from toolkit.tools.tool import ToolCall
from toolkit.tools.toolset import Edit

ROOT = Path(__file__).parents[2]
HEAD = "from toolkit import tool\n@tool(read_only=True, timeout=5)\ndef f(a: int, b: int = 1):"
BODY = "\n    return a + b"
FILES = {
    "google": HEAD
    + '\n    """Add 数.\n\n    Args:\n        a: First\n            one.'
    + '\n\n    Returns:\n        Sum.\n    """'
    + BODY,
    "sphinx": HEAD + '\n    """Add.\n\n    :param a: First.\n    """' + BODY,
    "numpy": HEAD
    + '\n    """Add.\n\n    Parameters\n    ----------\n    a : int\n        First.\n    """'
    + BODY,
    "undocumented": HEAD + " return a + b",
    "windows": "\ufeff" + (HEAD + '\n    """Add."""' + BODY + "\n").replace("\n", "\r\n"),
    "schema": "def f(a, b=1):"
    + BODY
    + '\nTOOLS = [{"type": "function", "function": {"name": "f", "description": "Add.",'
    '\n"parameters": {"type": "object",'
    '"properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}}}}]',
}
LANGCHAIN = '''
from langchain_core.tools import tool
@tool(parse_docstring=True)
def f(a: int):
    """Double.

    Args:
        a: A number.
    """
    return 2 * a
@tool
async def g(a: int):
    """Triple."""
    return 3 * a
'''
ODD_TEXT = 'Say """ \\n C:\\new {x} \x1b[0m 天气 "end"'


def run(tools, name, **arguments):
    return execute(ToolCall(name, arguments), tools).data


def patched(path, edits, root):
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    tools = load_tools([path])
    exported = patch(tools, tools.edited(edits))
    assert not exported.dropped
    assert "\x1b" not in exported.text
    subprocess.run(["git", "apply"], cwd=root, input=exported.text.encode(), check=True)
    reloaded = load_tools([path])
    assert [tool.definition for tool in reloaded] == [tool.definition for tool in tools.edited(edits)]
    return reloaded


@pytest.mark.parametrize("style", FILES)
@pytest.mark.parametrize("text", [ODD_TEXT, "One.\n\nTwo.\n  Three.", " Tab\t\n\nArgs:\n    a: No.\n"])
def test_a_patch_applies_and_reads_back(write, tmp_path, style, text):
    edits = {"f": Edit(text, {"a": ODD_TEXT, "b": "Second\nline."})}
    assert run(patched(write("my src/t.py", FILES[style]), edits, tmp_path), "f", a=2) == 3


@pytest.mark.parametrize("text", ["New.", "Two\nlines: here."])
def test_langchain_tools_run_and_patch(write, tmp_path, text):
    tools = patched(write("t.py", LANGCHAIN), {"f": Edit(text, {"a": "Any."}), "g": Edit(text)}, tmp_path)
    assert (run(tools, "f", a=2), run(tools, "g", a=2), tools["f"].read_only) == (4, 6, False)


def test_other_sources_get_old_and_new_text():
    tools = definition_source("t", b"name: f\ndescription: Old").tools()
    text = patch(tools, tools.edited({"f": Edit("New\n--- a/x")})).text
    assert text == '# f (t)\n#   old: "Old"\n#   new: "New\\n--- a/x"\n\n'


def test_reload_keeps_the_last_good_version(write):
    source = open_source(write("t.py", FILES["google"], "gbk"))
    first = source.tools()
    write("t.py", "x = 1\ndef broken(:\n")
    assert source.tools() is first
    assert "t.py, line 2: SyntaxError" in source.problem
    with speaking("zh"):
        assert "第 2 行" in source.problem
    write("t.py", FILES["google"].replace("a + b", "a * b"))
    assert (run(source.tools(), "f", a=2), source.problem) == (2, None)
    assert source.tools()["f"].trust_key != first["f"].trust_key


def test_saving_a_neighbour_reloads_and_ends_trust(write):
    write("neighbour_rates.py", "RATE = 1")
    source = open_source(write("t.py", f"from neighbour_rates import RATE\n{HEAD} return RATE"))
    first = source.tools()["f"]
    write("neighbour_rates.py", "RATE = 20")
    assert run(source.tools(), "f", a=0) == 20
    assert source.tools()["f"].trust_key != first.trust_key


@pytest.mark.parametrize(
    ("code", "cause"),
    [("\n#\n1 / 0", "line 2: ZeroDivision"), ("input()", "line 1: EOFError"), ("def f(): ...", "no tools")],
)
def test_broken_files(write, code, cause):
    with pytest.raises(InputError, match=cause):
        load_tools([write("t.py", code)])


def test_merging(write):
    first = write("a.py", FILES["google"] + "\ndef plain(): return 7")
    text = write("text.yaml", "- {name: f, description: New}\n- name: plain\n- name: tool")
    tools = load_tools([first, write("b.py", FILES["sphinx"]), text])
    assert tools.names == ["f", "b_f", "plain", "tool"]
    assert (tools["f"].description, tools["f"].timeout, run(tools, "f", a=1)) == ("New", 5, 2)
    assert (run(tools, "plain"), tools["plain"].read_only, tools["tool"].function) == (7, False, None)
    assert combine([open_source(first), definition_source("up", b"name: plain")])["plain"].function is None
    assert combine([open_source("builtin")], tools.only(["plain"])).names == ["plain"]


def test_export_stays_clean_when_a_file_prints(write, toolglass):
    write("t.py", "import os\nprint('noise')\nos.write(1, b'raw')\n" + FILES["google"])
    done = toolglass("export", "--tools", "t.py")
    assert json.loads(done.stdout)[0]["function"]["name"] == "f"
    assert b"noise" in done.stderr


def test_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    tools = load_tools(["examples/calculator.py", "examples/plain_functions.py", "examples/mcp.json"])
    assert run(tools, "calculator", a=0.1, b=0.2, op="add") == 0.3
    assert run(tools, "count_words", text="a b") == 2
    assert run(tools, "add_note", text="milk") == "Saved as note 1."


def test_the_manual(write, toolglass, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (ROOT / "docs/tools.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?:this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", manual, re.DOTALL)
    assert blocks
    for name, language, code in blocks:
        if name:
            write(name, code)
        elif language == "python":
            exec(code, {})
        elif language == "sh":
            for line in code.splitlines():
                assert b"Turn text into" in toolglass(*shlex.split(line)[1:]).stdout
