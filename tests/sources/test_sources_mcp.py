import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from toolkit.i18n import InputError
from toolkit.tools.execute import execute
from toolkit.tools.sources import load_sources, load_tools, mcp_url_source
from toolkit.tools.tool import ToolCall

SERVER = """
import os, sys, anyio, uvicorn, mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
NAMES = ["pid", "die", "hang", "fail", "header"]

async def list_tools(context, params):
    page = int(params and params.cursor or 0)
    tool = types.Tool(name=NAMES[page], input_schema={"type": "object"}, annotations={"readOnlyHint": True})
    return types.ListToolsResult(tools=[tool], next_cursor=str(page + 1) if page < 4 else None)

async def call_tool(context, params):
    if params.name == "die":
        os._exit(1)
    if params.name == "hang":
        await anyio.sleep(60)
    text = " ".join(context.request.headers.values()) if params.name == "header" else str(os.getpid())
    return types.CallToolResult(content=[{"type": "text", "text": text}], is_error=params.name == "fail")

server = Server("test", on_list_tools=list_tools, on_call_tool=call_tool)

async def main():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

if sys.argv[1:]:
    uvicorn.run(server.streamable_http_app(), port=int(sys.argv[1]), log_level="critical")
else:
    anyio.run(main)
"""
NOISY = """
from toolkit import tool
print("loading")
@tool(read_only=True)
def read(n: int):
    print("running")
    return n + 1
@tool
def allowed(): return "ran"
@tool
def held(): return "ran"
"""


def config(write, *args, names=("one",), **options):
    entry = {"command": sys.executable, "args": args, **options}
    return write("mcp.json", json.dumps({"mcpServers": dict.fromkeys(names, entry)}))


def call(source, name, **arguments):
    return execute(ToolCall(name, arguments), source.tools())


def test_pages_clashes_errors_timeouts_and_death(write):
    [source] = load_sources([config(write, write("s.py", SERVER), names=("one", "two"), timeout=2)])
    with closing(source):
        assert source.tools().names[4:7] == ["header", "two_pid", "two_die"]
        assert not any(tool.read_only for tool in source.tools())
        first, trust = call(source, "pid").data, source.tools()["pid"].trust_key
        assert call(source, "two_pid").data != first
        assert call(source, "fail").error == first
        assert "timed out" in call(source, "hang").error
        assert call(source, "die").cause == "unknown"
        deadline = time.monotonic() + 30
        while not (second := call(source, "pid").data) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert second not in (None, first)
        assert source.tools()["pid"].trust_key == trust
    if os.name == "posix":
        with pytest.raises(ProcessLookupError):
            os.kill(int(second), 0)


def test_a_server_that_cannot_start_says_why_without_its_key(write):
    code = "import os, sys; sys.exit('bad key ' + os.environ['API_KEY'])"
    with pytest.raises(InputError, match=r"bad key \*\*\*"):
        load_tools([config(write, "-c", code, env={"API_KEY": "canary-123"})])
    with pytest.raises(InputError, match="NOT_SET_ANYWHERE"):
        load_tools([config(write, "${NOT_SET_ANYWHERE}")])


def test_http_with_headers_and_a_restart(write):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def start():
        process = subprocess.Popen([sys.executable, write("s.py", SERVER), str(port)])
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        return process

    process = start()
    headers = {"Authorization": "Bearer canary-123", "X-Note": "${HOME}"}
    source = mcp_url_source(f"http://127.0.0.1:{port}/mcp?token=canary-456", headers)
    try:
        source.wait()
        echoed = call(source, "header").data
        assert "***" in echoed
        assert "canary" not in echoed
        assert "${HOME}" in echoed
        process.kill()
        process.wait()
        error = call(source, "pid").error
        assert "not sent" in error
        assert "canary" not in error + source.label + source.problem
        process = start()
        assert call(source, "pid").success
        assert source.problem is None
    finally:
        source.close()
        process.kill()
        process.wait()


def test_toolglass_mcp(write):
    words = ["-m", "toolkit", "mcp", "--tools", write("t.py", NOISY), "--allow", "allowed"]
    words += ["--tools", write("new.yaml", "name: read\ndescription: Tuned.")]
    [source] = load_sources([config(write, *words, cwd=str(Path(__file__).parents[2]))])
    with closing(source):
        assert source.tools()["read"].description == "Tuned."
        assert (call(source, "read", n=1).data, call(source, "allowed").data) == ("2", "ran")
        assert "--allow held" in call(source, "held").error
        with pytest.raises(Exception, match="do not fit"):
            source.tools()["read"](n="x")


def test_toolglass_mcp_keeps_stdout_clean(write, toolglass):
    done = toolglass("mcp", "--tools", write("t.py", NOISY))
    assert (done.returncode, done.stdout) == (0, b"")
    assert toolglass("mcp", "--tools", "t.py", "--allow", "typo").returncode == 2
