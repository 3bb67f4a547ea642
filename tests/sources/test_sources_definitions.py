import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolkit.i18n import InputError
from toolkit.tools.schema import argument_problems
from toolkit.tools.sources import FORMATS, definition_source, export
from toolkit.tools.toolset import Edit

CITY = {"type": "object", "properties": {"city": {"type": "string", "description": "城市的名称"}}}
WEATHER = {"name": "weather", "description": "查询一个城市今天的天气。", "parameters": CITY}


def read(document):
    text = document if isinstance(document, str) else json.dumps(document)
    return definition_source("tools", text.encode()).tools()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_files_as_people_save_them(encoding):
    data = json.dumps([WEATHER], ensure_ascii=False, indent=1).replace("\n", "\r\n").encode(encoding)
    assert definition_source("t.json", data).tools()["weather"].definition == WEATHER


@pytest.mark.parametrize(
    "document",
    [
        {"model": "m", "tools": [{"type": "function", "function": {**WEATHER, "strict": True}}]},
        [{"type": "function", **WEATHER}, {"type": "web_search"}],
        [{"function_declarations": [WEATHER]}, {"googleSearch": {}}],
        {
            "result": {
                "tools": [{"name": "weather", "description": WEATHER["description"], "inputSchema": CITY}]
            }
        },
        f"```json\n{json.dumps(WEATHER)}\n```\n",
        f"{json.dumps(WEATHER)}\n\n{json.dumps(WEATHER)}\n",
    ],
)
def test_wrappings(document):
    assert [tool.definition for tool in read(document)] == [WEATHER]


def test_dialects_are_normalised_for_use_and_kept_for_export():
    properties = {"x": {"type": "float", "required": True}, "y": {"type": "any"}, "z": {"type": "STRING"}}
    declaration = {
        "name": "f",
        "parameters": {"type": "dict", "properties": properties},
        "behavior": "BLOCKING",
    }
    document = [{"functionDeclarations": [declaration]}]
    tools = read(document)
    standard = {"x": {"type": "number"}, "y": {}, "z": {"type": "string"}}
    assert tools["f"].parameters == {"type": "object", "properties": standard, "required": ["x"]}
    assert json.loads(export(tools, "gemini").text) == document
    properties["z"]["description"] = "New."
    assert json.loads(export(tools.edited({"f": Edit(None, {"z": "New."})}), "gemini").text) == document
    assert ["behavior" in line for line in export(tools, "openai").dropped] == [True]


def test_bounds_written_as_text():
    text = "name: f\nparameters: {properties: {days: {maximum: '7.5'}}}"
    assert read(text)["f"].properties == {"days": {"maximum": 7.5}}
    with pytest.raises(InputError, match="maximum"):
        read(text.replace("7.5", "n/a"))


def test_yaml_words_stay_words_and_aliases_work():
    text = "name: f\nparameters:\n  properties:\n    on: &a {enum: [no, 007, 2024-01-01, 3]}\n    b: {<<: *a}"
    choices = {"enum": ["no", "007", "2024-01-01", 3]}
    assert read(text)["f"].properties == {"on": choices, "b": choices}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ('[\n{"name": "a",,}]', "line 2"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "aliases"),
        ("a: &a [*a]", "aliases"),
        ("[" * 100_000, "nested"),
        ("a: " + "[" * 100, "nested"),
        ("a: !!python/name:math.pi", "not valid YAML"),
        ({"mcpServers": {"a": {"command": "python"}}}, "command line"),
        ([{"name": f"t{n}"} for n in range(5001)], "5000"),
        ([WEATHER, {"name": "weather"}], "two different"),
        ({"name": "a", "Parameters": CITY}, "Parameters"),
        ({"name": "a", "parameters": CITY["properties"]}, "properties"),
        ({"name": "a", "parameters": {"properties": {"x": {"type": "strng"}}}}, "strng"),
        ("", "not a list"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(document, cause):
    with pytest.raises(InputError, match=cause):
        read(document)


def test_a_recursive_reference_validates_and_exports():
    schema = {"type": "object", "properties": {"next": {"$ref": "#"}}}
    tools = read({"name": "chain", "parameters": schema})
    assert argument_problems(tools["chain"].parameters, {"next": {"next": 1}})
    assert read(export(tools, "gemini").text)["chain"].parameters == schema


def test_a_thousand_tools():
    tools = read([{**WEATHER, "name": f"t{n}"} for n in range(1000)])
    assert read(export(tools, "mcp").text).names == [f"t{n}" for n in range(1000)]


def objects(children):
    properties = st.dictionaries(st.sampled_from(["type", "description", "a", "名"]), children, min_size=1)
    return st.fixed_dictionaries({"type": st.just("object"), "properties": properties})


LEAVES = st.fixed_dictionaries(
    {"type": st.sampled_from(["string", "integer", ["number", "null"]])},
    optional={"description": st.text(), "enum": st.just([1, "a"])},
)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.text(), objects(st.recursive(LEAVES, objects, max_leaves=4)), st.sampled_from(FORMATS))
def test_round_trip(description, schema, format):
    definition = {"name": "f", "description": description, "parameters": schema}
    text = export(read(definition), format).text
    assert read(text)["f"].definition == definition
    assert export(read(text), format).text == text


def test_a_tutorials_python_is_read_and_never_run():
    entry = {**WEATHER, "strict": True}
    code = f"from openai import OpenAI\nraise SystemExit\ntools = [{entry!r},]\nmessages = [x]"
    assert [tool.definition for tool in read(code)] == [WEATHER]
    with pytest.raises(InputError, match="line 2: this Python uses names or calls"):
        read("# Mine\ntools: list[dict] = [{'name': input()}]")


def test_what_a_request_body_holds_beside_its_tools_is_named():
    body = {"system": "Be brief.", "temperature": 0, "tools": [WEATHER]}
    [notice] = definition_source("body", f"{json.dumps(body)}\n{json.dumps(body)}".encode()).notices
    assert "not: system, temperature" in notice


@pytest.mark.parametrize(
    "pasted",
    [
        "const tools: Tool[] = [{name: \"look\", description: 'Look.', strict: true}];",
        '// Mine\n[{"name": "look", "description": "Look.",},]',
        "[{'name': 'look', 'description': 'Look.', 'strict': True}]",
        '    tools=[{"name": "look", "description": "Look."}],',
        'client.create(\n    input=[],\n    tools=[{"name": "look", "description": "Look."}],\n)',
        'def main():\n    tools = [{"name": "look", "description": "Look."}]',
    ],
)
def test_definitions_as_they_are_copied_out_of_code(pasted):
    assert [(tool.name, tool.description) for tool in read(pasted)] == [("look", "Look.")]


def test_a_pasted_function_is_sent_to_the_command_line():
    with pytest.raises(InputError, match="--tools"):
        read('@tool\ndef look(at: str):\n    """Look."""')
