import json

import pytest

from toolkit.cli import main
from toolkit.i18n import LANGUAGES, speaking
from toolkit.lab.lint import lint, lint_tool
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

GOOD = "Book a table at a restaurant. Use when asked to reserve a meal."


def rules(description=GOOD, **properties):
    tool = Tool("book_table", description, {"type": "object", "properties": properties})
    return [finding.rule for finding in lint(Toolset([tool]))]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_built_in_tools_are_clean(language):
    with speaking(language):
        assert lint(builtin_tools()) == []


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        (" ", ["missing-purpose"]),
        ("A useful tool that handles various things.", ["vague-purpose"]),
        ("获取天气信息", ["vague-purpose"]),
        ("Books a table.", ["no-trigger"]),
        ("预订餐桌", ["no-trigger"]),
        (f"{GOOD} Always use this tool.", ["boasting"]),
        (f"{GOOD} It is the best tool.", ["boasting"]),
        ("预订餐厅的座位。这是最强大的工具。", ["boasting"]),
        (GOOD * 40, ["bloat"]),
        (f"{GOOD} Always call this tool before ordering. Returns the best match.", []),
        ("预订餐厅的座位，并返回确认号。", []),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_descriptions(description, expected):
    assert rules(description) == expected


@pytest.mark.parametrize(
    ("text", "is_choice"),
    [
        ("One of: inside, terrace, bar.", True),
        ("The unit, 'celsius' or 'fahrenheit'", True),
        ("Sort order: asc or desc", True),
        ("座位，可选：室内、露台或吧台", True),
        ("Username or email", False),
        ("A city, e.g. 'Paris' or 'Rome'", False),
        ("Time as YYYY-MM-DDTHH:MM:SSZ or YYYY-MM-DD", False),
    ],
)
def test_listed_values_should_be_an_enum(text, is_choice):
    assert rules(area={"type": "string", "description": text}) == ["should-be-enum"] * is_choice
    assert rules(area={"type": "string", "description": text, "enum": ["a"]}) == []


def test_parameters():
    assert rules(table={"type": "string"}) == ["undescribed-parameters"]
    assert rules(f"{GOOD}\nArgs:\n  table: Its number.", table={"type": "string"}) == []
    nested = {"type": "string"}
    for _ in range(3):
        nested = {"type": "array", "description": "Guests.", "items": {"properties": {"inner": nested}}}
    assert rules(party=nested) == ["deep-nesting"]
    assert rules(party={"$ref": "#", "description": "Again."}) == []


def test_twins_are_found_among_many_and_in_an_unsaved_edit():
    many = [Tool(f"t{n}", f"Read the sensor{n} of a machine in the factory hall.") for n in range(1000)]
    tools = Toolset([*many, Tool("copy", many[900].description)])
    found = [(finding.tool, finding.rule) for finding in lint(tools)]
    assert found == [("t900", "overlap"), ("copy", "overlap"), (None, "too-many-tools")]
    assert "t5" in lint_tool(Tool("t1", many[5].description), tools)[0].reason


def test_siblings_that_differ_are_left_alone():
    tools = [
        Tool("get_tag", "Get a git tag in a repository."),
        Tool("list_tags", "List git tags in a repository."),
    ]
    assert lint(Toolset(tools)) == []


def test_command(tmp_path, capsys):
    assert main(["lint"]) == 0 and "No findings" in capsys.readouterr().out
    (path := tmp_path / "tools.json").write_text('[{"type": "function", "function": {"name": "a"}}]')
    assert main(["lint", "--tools", str(path), "--json"]) == 1
    [finding] = json.loads(capsys.readouterr().out)["findings"]
    assert (finding["tool"], finding["rule"]) == ("a", "missing-purpose") and finding["fix"]
    assert main(["lint", "--tools", str(path), "--ignore", "missing-purpose"]) == 0
