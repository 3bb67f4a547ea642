import json
import os
import re
import time
import webbrowser
from contextlib import closing
from pathlib import Path

import httpx2
import mcp_types as types
import pytest
from mcp.server import MCPServer
from mcp.server.lowlevel import Server
from mcp.shared.auth import OAuthClientInformationFull
from starlette.responses import Response

from tests.app_driver import free_port
from tests.mcp_http import Authority, serving
from tests.scripted import Scripted
from toolkit import Agent
from toolkit.i18n import InputError
from toolkit.store.database import OWNER, Database
from toolkit.store.edits import EditStore, instructions_as_tools
from toolkit.tools.execute import execute
from toolkit.tools.sources import combine, load_sources, mcp_url_source
from toolkit.tools.tool import ToolCall
from toolkit.tools.toolset import Edit


def visit(url):
    httpx2.get(url, follow_redirects=True, trust_env=False)


def eventually(look):
    deadline = time.monotonic() + 30
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert found
    return found


def test_a_command_signs_in_through_the_browser_and_keeps_the_token_to_itself(monkeypatch, capsys):
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(webbrowser, "open", visit)
    authority = Authority()
    with serving(authority.app) as url:
        [source] = load_sources([f"{url}/mcp"])
        with closing(source):
            source.links[0].reconnect({})
            assert execute(ToolCall("whoami", {}), source.tools()).data == "You hold ***"
    assert len(authority.tokens) == 1
    assert "asks you to sign in" in capsys.readouterr().err
    assert not list(Path(os.environ["TOOLGLASS_HOME"]).iterdir())


def test_a_page_is_given_the_address_and_told_of_a_refusal():
    authority = Authority()
    authority.consents = False
    with serving(authority.app) as url, closing(mcp_url_source(f"{url}/mcp")) as source:
        visit(eventually(lambda: source.sign_ins)[source.label])
        assert "sign-in was not completed" in eventually(lambda: source.problem)
        assert not source.sign_ins


@pytest.mark.parametrize("secret", [None, "canary-secret-0123"])
def test_a_client_that_is_registered_in_advance_signs_in(write, monkeypatch, secret):
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(webbrowser, "open", visit)
    authority, port = Authority(registers=False), free_port()
    authority.clients["mine"] = OAuthClientInformationFull(
        client_id="mine",
        client_secret=secret,
        token_endpoint_auth_method="client_secret_post" if secret else "none",
        redirect_uris=[f"http://localhost:{port}/callback"],
        scope="read write",
    )
    oauth = {"clientId": "mine", "clientSecret": secret, "callbackPort": port, "scopes": "read"}
    with serving(authority.app) as url:
        with pytest.raises(InputError, match="clientId"):
            load_sources([f"{url}/mcp"])
        config = {"mcpServers": {"private": {"url": f"{url}/mcp", "oauth": oauth}}}
        [source] = load_sources([write("mcp.json", json.dumps(config))])
        with closing(source):
            assert execute(ToolCall("whoami", {}), source.tools()).data == "You hold ***"
    assert authority.asked.scopes == ["read"]


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_a_bare_401_asks_for_the_header(headers):
    with serving(lambda _: Response(status_code=401)) as url, closing(mcp_url_source(url, headers)) as source:
        source.wait()
        assert "Authorization: Bearer KEY" in source.problem


def test_each_servers_instructions_reach_the_model_as_edited(write):
    def app(instructions):
        server = MCPServer("notes", instructions=instructions)
        server.tool(name="hello")(lambda: "Hello")
        return lambda _: server.streamable_http_app()

    def system_prompt(tools):
        with Scripted() as model:
            Agent(tools, model="test", base_url=model.url, system_prompt="Be brief.").ask("Hi")
        return model.requests[0]["messages"][0]["content"]

    with (
        serving(app("Greet first.")) as one,
        serving(app("Greet last.")) as two,
        closing(Database()) as database,
    ):
        configs = [json.dumps({"mcpServers": {"notes": {"url": f"{url}/mcp"}}}) for url in (one, two)]
        sources = load_sources([write(f"{number}.json", text) for number, text in enumerate(configs)])
        tools, edits = combine(sources), EditStore(database, OWNER)
        for source in sources:
            source.close()
        assert re.fullmatch(
            r"Be brief\..*notes.*Greet first\..*notes.*Greet last\.", system_prompt(tools), re.S
        )
        first, last = instructions_as_tools(tools)
        edits.change(first, Edit("Greet twice."))
        assert re.findall(r"Greet \w+", system_prompt(edits.applied(tools, []))) == [
            "Greet twice",
            "Greet last",
        ]
        assert system_prompt(edits.applied(tools, [first.id, last.id])) == "Be brief."


def test_a_plain_sse_address_and_a_server_with_resources_only(write):
    old = MCPServer("old")
    old.tool(name="hello")(lambda: "Hello")

    async def list_resources(*_):
        return types.ListResourcesResult(resources=[])

    shelf = Server("shelf", on_list_resources=list_resources)
    with serving(lambda _: old.sse_app()) as first, serving(lambda _: shelf.streamable_http_app()) as second:
        servers = {"old": {"url": f"{first}/sse"}, "shelf": {"url": f"{second}/mcp"}}
        [source] = load_sources([write("mcp.json", json.dumps({"mcpServers": servers}))])
        with closing(source):
            assert execute(ToolCall("hello", {}), source.tools()).data == "Hello"
            assert source.notices == ["The MCP server “shelf” has no tools."]
        with pytest.raises(InputError, match="404"):
            load_sources([f"{first}/wrong"])
