"""Tasks and extensions through `toolglass mcp`, on the wire, since the SDK's client knows neither."""

import json
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

from tests.sources.test_mcp_everything import ROOT, program  # noqa: F401

VENDOR = """
import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

async def list_tools(*_):
    return types.ListToolsResult(tools=[])

async def greet(ctx, _):
    await ctx.session.send_notification(types.Notification[dict, str](method="acme/greeted", params={"n": 1}))
    return {"hello": ctx.params["name"], "yours": ctx.session.client_capabilities.extensions}

server = Server("vendor", on_list_tools=list_tools)
server.extensions["com.acme/greeting"] = {"loud": True}
server.add_request_handler("acme/greet", types.RequestParams, greet)

async def main():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""
RESEARCH = {"name": "b_simulate-research-query", "arguments": {"topic": "owls"}, "task": {"ttl": 60000}}


@contextmanager
def relayed(write, servers, allow, **capabilities):
    """A function that makes a request, the server's capabilities, and the notifications so far."""
    config = write("mcp.json", json.dumps({"mcpServers": servers}))
    command = [sys.executable, "-m", "toolkit", "mcp", "--tools", config, "--allow", allow]
    ids, heard = count(1), []
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:

        def write_line(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=child.stdin, flush=True)

        def request(method, **params):
            write_line(id=next(ids), method=method, params=params)
            while "id" not in (message := json.loads(child.stdout.readline())):
                heard.append(message)
            return message.get("result", message)

        client = {"name": "test", "version": "1"}
        hello = request(
            "initialize", protocolVersion="2025-11-25", capabilities=capabilities, clientInfo=client
        )
        write_line(method="notifications/initialized")
        yield request, hello["capabilities"], heard


def test_a_task_runs_on_the_server_that_has_the_tool(program, write):  # noqa: F811
    with relayed(write, {name: {"command": program} for name in "ab"}, "b_*") as (request, offer, heard):
        assert offer["tasks"]["requests"] == {"tools": {"call": {}}}
        refused = request("tools/call", **RESEARCH | {"name": "simulate-research-query"})
        assert "--allow" in refused["error"]["message"]
        receipt = request("tools/call", **RESEARCH)
        assert list(receipt) == ["task"]
        task = receipt["task"]["taskId"]
        assert [each["taskId"] for each in request("tasks/list")["tasks"]] == [task]
        assert "owls" in request("tasks/result", taskId=task)["content"][0]["text"]
        assert request("tasks/get", taskId=task)["status"] == "completed"
        assert "notifications/tasks/status" in [each["method"] for each in heard]
        second = request("tools/call", **RESEARCH)["task"]["taskId"]
        assert request("tasks/cancel", taskId=second)["status"] == "cancelled"


def test_an_extension_passes_both_ways_where_it_is_allowed(write):
    servers = {"vendor": {"command": sys.executable, "args": [write("vendor.py", VENDOR)]}}
    mine = {"com.acme/screen": {"wide": True}}
    with relayed(write, servers, "acme/*", extensions=mine) as (request, offer, heard):
        assert offer["extensions"] == {"com.acme/greeting": {"loud": True}}
        answer = request("acme/greet", name="owl")
        assert (answer["hello"], answer["yours"]) == ("owl", mine)
        assert request("acme/other")["error"]["code"] == -32601
        assert "--allow other/wipe" in request("other/wipe")["error"]["message"]
        assert heard == [{"jsonrpc": "2.0", "method": "acme/greeted", "params": {"n": 1}}]
