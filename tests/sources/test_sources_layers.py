import json

import pytest

from tests.store.old_data import VERSION_1
from toolkit.tools.sources import export, load_tools, open_source, patch
from toolkit.tools.toolset import Edit

SEARCH = (VERSION_1 / "notes.py").read_text()


def test_an_export_of_more_sources_rewords_and_brings_no_tool_back(write, caplog):
    notes = write("notes.py", SEARCH)
    tuned = load_tools(["builtin", notes]).edited({"search": Edit("Tuned.", {"query": "Tuned words."})})
    tools = load_tools([notes, write("tuned.json", export(tuned, "openai").text)])
    assert [tool.definition for tool in tools] == [tuned["search"].definition]
    [notice] = caplog.messages
    assert "Left out (7): calculate" in notice


@pytest.mark.parametrize(
    ("properties", "differs"),
    [
        ({"query": {"description": "Words."}}, False),
        ({"q": {}}, True),
        ({"query": {"type": "integer"}}, True),
    ],
)
def test_a_layer_says_so_when_its_schema_differs(write, caplog, properties, differs):
    layer = [
        {"name": "search", "description": "New.", "parameters": {"properties": properties}},
        {"name": "b"},
    ]
    tools = load_tools([write("notes.py", SEARCH), write("layer.json", json.dumps(layer))])
    assert (tools.names, tools["search"].description) == (["search", "b"], "New.")
    assert tools["search"].properties["query"]["type"] == "string"
    assert ("other parameters" in caplog.text) == differs


@pytest.mark.parametrize(("case", "broken"), list(enumerate(["def (", "1 / 0", "OTHER = 1", None])))
def test_mending_a_newly_imported_helper_loads_the_file(write, case, broken):
    source, helper = open_source(write("notes.py", SEARCH)), f"new_helper_{case}"
    if broken:
        write(f"{helper}.py", broken)
    write("notes.py", f"from {helper} import RATE\n{SEARCH}")
    source.tools()
    assert source.problem
    write(f"{helper}.py", "RATE = 1234")
    source.tools()
    assert source.problem is None


def test_edits_that_no_diff_can_make_are_not_called_a_patch():
    tools = load_tools(["builtin"])
    assert patch(tools, tools.edited({"calculate": Edit("Sums.")})).file_name == "edits.txt"


def definitions(names, kind="string", about="Old."):
    schema = {"type": "object", "properties": {"query": {"type": kind}}}
    return json.dumps([{"name": name, "description": about, "parameters": schema} for name in names])


@pytest.mark.parametrize("code", ["", "def a(query): ...\ndef b(query): ...\ndef c(query): ...\n"])
def test_a_tuned_copy_of_a_definition_file_brings_no_tool_back(write, caplog, code):
    functions = [write("plain.py", code)] if code else []
    tuned = write("tuned.json", definitions("abc", about="Tuned."))
    tools = load_tools([*functions, write("tools.json", definitions("abd")), tuned])
    assert {tool.name: tool.description for tool in tools} == {"a": "Tuned.", "b": "Tuned.", "d": "Old."}
    assert "Left out (1): c" in caplog.text


def test_definition_files_that_share_a_tool_are_both_loaded(write):
    files = [write("one.json", definitions("abc")), write("two.json", definitions("cde"))]
    assert load_tools(files).names == list("abcde")


@pytest.mark.parametrize(
    "layer", [definitions("a", "integer", "New."), '{"name": "a", "description": "New."}']
)
def test_a_layer_keeps_the_schema_of_a_tool_with_no_function(write, layer):
    [tool] = load_tools([write("tools.json", definitions("a")), write("layer.json", layer)])
    assert (tool.description, tool.properties) == ("New.", {"query": {"type": "string"}})
