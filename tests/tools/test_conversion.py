import pytest

from toolkit.tools.conversion import converted
from toolkit.tools.schema import argument_problems
from toolkit.tools.tool import Tool, ToolCall
from toolkit.tools.toolset import Toolset

INTEGER, TEXT = {"type": "integer"}, {"type": "string"}
POINT = {"type": "object", "properties": {"x": INTEGER, "label": TEXT}}


def convert(schema, value, required=()):
    tool = Tool("t", "", {"type": "object", "properties": {"v": schema}, "required": list(required)})
    return converted(ToolCall("t", {"v": value}), Toolset([tool]))


@pytest.mark.parametrize(
    ("schema", "written", "meant"),
    [
        (INTEGER, "50", 50),
        (INTEGER, " -3.0 ", -3),
        ({"type": "number"}, "2.5", 2.5),
        ({"type": "boolean"}, "False", False),
        ({"type": "boolean"}, "TRUE", True),
        ({"type": "number"}, ".5", 0.5),
        ({"type": "array", "items": TEXT}, "['a', 'b']", ["a", "b"]),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "array", "items": TEXT}, '["7"]', ["7"]),
        ({"type": "array", "items": INTEGER}, [1, "2"], [1, 2]),
        (POINT, '{"x": "1", "label": null}', {"x": 1}),
        ({"anyOf": [POINT, {"type": "null"}]}, {"x": "1", "label": "2"}, {"x": 1, "label": "2"}),
        ({"anyOf": [INTEGER, {"type": "null"}]}, "50", 50),
    ],
)
def test_a_plain_value_is_converted(schema, written, meant):
    call = convert(schema, written)
    assert repr(call.arguments) == repr({"v": meant})
    assert call.conversions


def test_null_leaves_out_only_what_is_optional_and_cannot_be_null():
    assert convert(TEXT, None).arguments == {}
    assert convert(TEXT, None, required=["v"]).arguments == {"v": None}
    assert convert({"type": ["string", "null"]}, None).arguments == {"v": None}


@pytest.mark.parametrize(
    ("schema", "written"),
    [
        *[(INTEGER, text) for text in ("1,500", "007", "2.5", "fifty", "", "true", '"5"')],
        *[({"type": "number"}, text) for text in ("NaN", "1e999", "5%")],
        *[({"type": "boolean"}, text) for text in ("yes", "1")],
        *[({"type": "array"}, text) for text in ("x", "1,500", "{1, 2}", "[1, 2")],
        ({"type": "array", "items": INTEGER}, [1, None]),
        ({"type": "integer", "maximum": 9}, "50"),
        ({"type": ["string", "integer"]}, "50"),
        (TEXT, 1.10),
    ],
)
def test_anything_else_stays_as_written(schema, written):
    call = convert(schema, written)
    assert (call.arguments, call.conversions) == ({"v": written}, ())


def test_javascript_patterns_are_checked_or_left_to_the_tool():
    name = {"properties": {"v": {"pattern": r"^(?<word>\p{L}+)$"}}}
    assert argument_problems(name, {"v": "Zoë张"}) == []
    assert "does not match" in argument_problems(name, {"v": "R2"})[0]
    assert argument_problems({"properties": {"v": {"pattern": r"\u{1F600}"}}}, {"v": "😀"}) == []
    keyed = {"patternProperties": {r"^\p{L}+$": TEXT}, "additionalProperties": False}
    assert argument_problems(keyed, {"é": "x"}) == []
