import json
import os
from pathlib import Path

import pytest

from toolkit.common.masking import masked
from toolkit.i18n import InputError
from toolkit.tools.sources.mcp_config import config_servers

VS_CODE = """
// Servers for this project.
{
  "inputs": [
    {"type": "promptString", "id": "shop-pin", "description": "Shop PIN", "password": true},
    {"type": "pickString", "id": "region", "default": "north"},
  ],
  "servers": {
    "shop": {
      "type": "stdio", /* the default */
      "command": "${userHome}${/}bin${pathSeparator}shop",
      "args": ["${workspaceFolder}", "${input:region}", "http://localhost/a,]"],
      "envFile": "${workspaceFolder}/shop.env",
      "env": {"PIN": "${input:shop-pin}", "MODE": "fast"},
    },
  },
}
"""


def servers(written):
    return config_servers(Path(written), Path(written).read_bytes())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_as_vs_code_saves_it(write, tmp_path, monkeypatch, encoding):
    monkeypatch.setenv("SHOP_PIN", "tangerine")
    write("shop.env", "MODE=slow\nCITY=Oslo")
    [shop] = servers(write(".vscode/mcp.json", VS_CODE, encoding))
    assert shop.command == (str(Path.home() / "bin" / "shop"), str(tmp_path), "north", "http://localhost/a,]")
    assert (shop.env, shop.cwd) == ({"PIN": "tangerine", "MODE": "fast", "CITY": "Oslo"}, str(tmp_path))
    assert masked("PIN tangerine") == "PIN ***"


def test_an_input_with_no_value_names_its_variable(write, monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda _: False)
    write("shop.env", "")
    with pytest.raises(InputError, match=r"Shop PIN.*SHOP_PIN"):
        servers(write(".vscode/mcp.json", VS_CODE))


def test_vs_codes_settings_file(write):
    [docs] = servers(
        write("settings.json", '{"a": 1, "mcp": {"servers": {"docs": {"url": "http://localhost/m"}}}}')
    )
    assert docs.url == "http://localhost/m"


def test_an_argument_may_name_the_servers_own_variable(write):
    config = '{"mcpServers": {"s": {"command": "./s", "args": ["X:${SHOP}"], "env": {"SHOP": "1"}}}}'
    [server] = servers(write("claude_desktop_config.json", config))
    assert (server.command, server.cwd) == (("./s", "X:1"), None)


def test_a_broken_config_names_its_line_and_another_file_is_none(write):
    with pytest.raises(InputError, match="line 3"):
        servers(write("mcp.json", '// A comment\n{"servers": {\n"a" 1}}'))
    assert servers(write("tools.json", '[{"name": "a"}]')) is None


@pytest.mark.parametrize(
    ("table", "written", "redirect_uri"),
    [
        ("servers", {"oauth": {"clientId": "${SHOP}"}}, "http://127.0.0.1:33418/"),
        (
            "mcpServers",
            {"oauth": {"clientId": "shop", "callbackPort": 8080}},
            "http://localhost:8080/callback",
        ),
        ("mcpServers", {"auth": {"CLIENT_ID": "${env:SHOP}"}}, "http://localhost:8787/callback"),
    ],
)
def test_each_editors_client_id_goes_with_its_redirect(write, monkeypatch, table, written, redirect_uri):
    monkeypatch.setenv("SHOP", "shop")
    [server] = servers(
        write("mcp.json", json.dumps({table: {"a": {"url": "http://localhost/m", **written}}}))
    )
    assert (server.oauth.id, server.oauth.redirect_uri) == ("shop", redirect_uri)


def test_a_client_secret_is_masked(write):
    auth = {"CLIENT_ID": "shop", "CLIENT_SECRET": "quince-jelly", "scopes": ["read", "write"]}
    [server] = servers(
        write("mcp.json", json.dumps({"mcpServers": {"a": {"url": "http://localhost", "auth": auth}}}))
    )
    assert (server.oauth.scopes, masked(server.oauth.secret)) == (("read", "write"), "***")
