import json
import re

import pytest

from tests.scripted import Scripted, call, error
from toolkit import Agent, tool
from toolkit.lab.lint import lint
from toolkit.tools.formats.flaws import flaws
from toolkit.tools.formats.read import read_tool
from toolkit.tools.formats.write import export
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


@tool(read_only=True)
def locate(point: tuple[float, float]) -> float:
    """Find the place at a point."""
    return sum(point)


def taking(**properties):
    return defined({"type": "object", "properties": properties, "required": list(properties)})


def defined(schema):
    return Tool("find", "Find rows.", schema, lambda **arguments: arguments, read_only=True)


EITHER = defined({"anyOf": [{"properties": {"id": NUMBER}}, {"properties": {"id": TEXT, "name": TEXT}}]})
LETTERS = taking(name={"type": "string", "pattern": r"^\p{L}+$"})


def sent(made):
    with Scripted() as server:
        Agent([made], model="test", base_url=server.url).ask("Hi")
    return server.requests[0]["tools"][0]["function"]["parameters"]


def test_schemas_are_mended_on_the_wire():
    assert sent(locate)["properties"]["point"]["items"] == NUMBER
    assert sent(taking(tags={"anyOf": [{"type": "array"}]}))["properties"]["tags"]["anyOf"][0]["items"] == {}
    pair = sent(taking(pair={"type": "array", "items": [TEXT, NUMBER]}))["properties"]["pair"]
    assert pair["items"] == {"anyOf": [TEXT, NUMBER]}
    assert sent(EITHER) == {"type": "object", "properties": {"id": {"anyOf": [NUMBER, TEXT]}, "name": TEXT}}
    assert sent(LETTERS)["properties"]["name"] == {**TEXT, "description": r"Pattern: ^\p{L}+$"}


def test_items_of_any_type_become_text_where_they_are_refused():
    missing = error(
        400, "tools[0].function_declarations[0].parameters.properties[tags].items: missing field."
    )

    def script(body):
        return (
            "Fine." if body["tools"][0]["function"]["parameters"]["properties"]["tags"]["items"] else missing
        )

    with Scripted(script) as server:
        assert (
            Agent([taking(tags={"type": "array"})], model="test", base_url=server.url).ask("Hi").answer
            == "Fine."
        )


def test_refused_property_names_are_mapped_and_mapped_back():
    def script(body):
        names = list(body["tools"][0]["function"]["parameters"]["properties"])
        if not all(re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII) for name in names):
            return error(400, "tools.0.custom.input_schema.properties: Property keys should match pattern")
        return "Done." if body["messages"][-1]["role"] == "tool" else call("find", dict.fromkeys(names, "x"))

    with Scripted(script) as server:
        turn = Agent([taking(**{"$filter": TEXT, "城市": TEXT})], model="test", base_url=server.url).ask("Hi")
    assert turn.steps[0].result.data == {"$filter": "x", "城市": "x"}
    last = server.requests[-1]
    earlier = json.loads(last["messages"][-2]["tool_calls"][0]["function"]["arguments"])
    assert list(earlier) == last["tools"][0]["function"]["parameters"]["required"]


def strict(required=True, closed=True, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties) if required else []}
    schema |= {"additionalProperties": False} if closed else {}
    return read_tool({"name": "find", "parameters": schema, "strict": True}, "openai", "tools.json")


def refusals(made):
    return [finding.reason for finding in lint(Toolset([made])) if finding.rule == "refused-schema"]


OLD_BOUND = taking(size={**NUMBER, "minimum": 0, "exclusiveMinimum": True})
ELSEWHERE = taking(start=TEXT, end={"$ref": "#/properties/start"})
NOT_BOTH = defined({"type": "object", "properties": {"a": TEXT, "b": TEXT}, "not": {"required": ["a", "b"]}})


@pytest.mark.parametrize("made", [locate, EITHER, LETTERS, OLD_BOUND, ELSEWHERE, NOT_BOTH, taking(any=True)])
def test_no_provider_refuses_what_is_sent(made):
    assert flaws(made.parameters) and not flaws(sent(made))


def test_an_old_exclusive_bound_keeps_its_meaning():
    assert sent(OLD_BOUND)["properties"]["size"] == {**NUMBER, "exclusiveMinimum": 0}


@pytest.mark.parametrize(
    ("made", "place", "providers", "formats"),
    [
        (locate, "point", ["OpenAI", "Gemini"], {"openai", "mcp"}),
        (EITHER, "anyOf", ["OpenAI", "Anthropic"], {"openai", "anthropic", "mcp"}),
        (NOT_BOTH, "not", ["OpenAI"], {"openai", "mcp"}),
        (taking(**{"$filter": TEXT}), "$filter", ["Anthropic", "Gemini"], {"anthropic", "gemini", "mcp"}),
        (taking(**{"dry-run": TEXT}), "dry-run", ["Gemini"], {"gemini", "mcp"}),
        (LETTERS, "name", ["OpenAI"], {"openai", "mcp"}),
        (OLD_BOUND, "exclusiveMinimum", ["Anthropic"], {"anthropic", "mcp"}),
        (ELSEWHERE, "#/properties/start", ["Kimi"], {"mcp"}),
        (
            strict(closed=False, a=TEXT),
            "additionalProperties",
            ["OpenAI", "Anthropic"],
            {"openai", "anthropic"},
        ),
        (strict(required=False, unit=TEXT), "unit", ["OpenAI"], {"openai"}),
        (strict(size={**NUMBER, "maximum": 9}), "maximum", ["Anthropic"], {"anthropic"}),
    ],
)
def test_lint_and_export_name_the_schema_and_who_refuses_it(made, place, providers, formats):
    reasons = refusals(made)
    assert all(place in reason for reason in reasons)
    assert re.findall(r"(\w+) \(", " ".join(reasons)) == providers
    for name in ("openai", "anthropic", "gemini", "mcp"):
        warned = " ".join(export([made], name).dropped)
        assert any(reason in warned for reason in reasons) == (name in formats)


def test_what_the_documents_allow_is_not_flagged():
    nested = taking(query={"type": "object", "properties": {"$gt": {"anyOf": [TEXT, NUMBER]}}})
    declared = defined({**OLD_BOUND.parameters, "$schema": "http://json-schema.org/draft-04/schema#"})
    assert [refusals(made) for made in (nested, declared, strict(city=TEXT))] == [[], [], []]


@pytest.mark.parametrize("name", ["get_context_length", "is_valid_api_key", "insufficient_funds"])
def test_a_tools_name_in_a_refusal_is_not_taken_for_its_cause(name):
    with Scripted([error(400, f"Duplicate function: {name}")]) as server:
        turn = Agent([Tool(name, "Look.")], model="test", base_url=server.url).ask("Hi")
    assert turn.finished.cause == "other" and name in turn.error
