"""The reference server, directly and through `toolglass mcp`, as the official client sees it."""

import json
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import anyio
import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from toolkit.tools.execute import execute
from toolkit.tools.sources import load_sources
from toolkit.tools.tool import ToolCall

ROOT = Path(__file__).parents[2]
CALLS = [
    ("get-tiny-image", {}),
    ("get-structured-content", {"location": "Chicago"}),
    ("get-annotated-message", {"messageType": "error", "includeImage": True}),
    ("get-resource-links", {"count": 2}),
    ("get-sum", {"a": "one"}),
]


@pytest.fixture
def program():
    found = shutil.which("mcp-server-everything")
    if not found and not os.environ.get("CI"):
        pytest.skip("mcp-server-everything is not on PATH; .ci/run installs it")
    assert found
    return found


@pytest.fixture
def config(program, write):
    return write("mcp.json", json.dumps({"mcpServers": {"everything": {"command": program}}}))


def through_toolglass(*words):
    return StdioServerParameters(command=sys.executable, args=["-m", "toolkit", "mcp", *words], cwd=ROOT)


async def sample(_context, params):
    content = types.TextContent(type="text", text=params.messages[0].content.text.upper())
    return types.CreateMessageResult(role="assistant", content=content, model="test")


async def elicit(_context, _params):
    return types.ElicitResult(action="accept", content={"name": "Test"})


async def roots(_context):
    return types.ListRootsResult(roots=[types.Root(uri="file:///project", name="Project")])


async def survey(server):
    """All that a client with every capability can get from the server."""
    progress, updated = [], anyio.Event()

    async def note_progress(*values):
        progress.append(values)

    async def hear(message):
        if isinstance(message, types.ResourceUpdatedNotification):
            updated.set()

    callbacks = {"sampling_callback": sample, "elicitation_callback": elicit, "list_roots_callback": roots}
    with anyio.fail_after(60):
        async with Client(server, message_handler=hear, **callbacks) as client:
            resources = await client.list_resources()
            uri = resources.resources[0].uri
            reference = types.PromptReference(name="completable-prompt")
            seen = {
                "info": client.server_info,
                "resources": resources,
                "templates": await client.list_resource_templates(),
                "resource": await client.read_resource(uri),
                "prompts": await client.list_prompts(),
                "prompt": await client.get_prompt("args-prompt", {"city": "Oslo"}),
                "completion": await client.complete(reference, {"name": "department", "value": "S"}),
                "tools": await client.list_tools(),
            }
            asking = [
                ("trigger-sampling-request", {"prompt": "hi"}),
                ("trigger-elicitation-request", {}),
                ("get-roots-list", {}),
            ]
            for name, arguments in CALLS + asking:
                seen[name] = await client.call_tool(name, arguments)
            steps = {"duration": 0.3, "steps": 3}
            await client.call_tool("trigger-long-running-operation", steps, progress_callback=note_progress)
            with pytest.raises(MCPError) as missing:
                await client.read_resource("demo://missing")
            subscription = types.SubscribeRequest(params=types.SubscribeRequestParams(uri=uri))
            await client.session.send_request(subscription, types.EmptyResult)
            await client.call_tool("toggle-subscriber-updates")
            await updated.wait()
            await client.call_tool("toggle-subscriber-updates")
            return {name: value.model_dump() for name, value in seen.items()} | {
                "capabilities": client.server_capabilities.model_dump(),
                "instructions": client.instructions,
                "progress": progress[:2],
                "missing": missing.value.error,
            }


def test_only_a_description_differs(program, config, write):
    tuned = write("tuned.yaml", "name: echo\ndescription: Say it back.")
    direct = anyio.run(survey, StdioServerParameters(command=program))
    relayed = anyio.run(survey, through_toolglass("--tools", config, "--tools", tuned, "--allow", "*"))

    assert direct["instructions"] and direct["progress"] and "HI" in str(direct["trigger-sampling-request"])
    [echo] = [tool for tool in direct["tools"]["tools"] if tool["name"] == "echo"]
    echo["description"] = "Say it back."
    for name, expected in direct.items():
        assert relayed[name] == expected, name


def test_two_servers_keep_their_prompts_and_allow_takes_patterns(program, write):
    both = write("two.json", json.dumps({"mcpServers": {name: {"command": program} for name in "ab"}}))

    async def use():
        async with Client(through_toolglass("--tools", both, "--allow", "b_get-*")) as client:
            assert (
                "Oslo"
                in (await client.get_prompt("b_args-prompt", {"city": "Oslo"})).messages[0].content.text
            )
            assert "“b”" in client.instructions
            return [
                (await client.call_tool(name)).is_error for name in ("b_get-tiny-image", "get-tiny-image")
            ]

    assert anyio.run(use) == [False, True]


def test_a_chat_gets_instructions_images_and_structured_content(config):
    [source] = load_sources([config])
    with closing(source):
        tools = source.tools()
        image, weather = (execute(ToolCall(*call), tools) for call in CALLS[:2])
        report = execute(ToolCall("simulate-research-query", {"topic": "owls"}), tools)
    assert report.success and "owls" in report.text
    [picture] = image.images
    assert picture.mime == "image/png" and picture.base64 not in image.for_model()
    assert set(weather.data) == {"temperature", "conditions", "humidity"}
    assert "Server Instructions" in tools["echo"].instructions
