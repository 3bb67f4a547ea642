import json
from urllib.parse import quote

import pytest

from tests.scripted import Scripted, call
from toolkit import Agent
from toolkit.common import masking
from toolkit.tools.execute import execute
from toolkit.tools.sources.mcp_config import Server
from toolkit.tools.tool import Tool, ToolCall
from toolkit.tools.toolset import Toolset

SECRET = "q7Zp/4kT+x9Wm2Lr8"
PLAIN_SECRET = "q7Zp4kTx9Wm2Lr8Vb3Nc5"


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(masking, "_remembered", frozenset())


def result_of(function):
    return execute(ToolCall("t", {}), Toolset([Tool("t", "", function=function)]))


def test_a_secret_in_an_exception_reaches_neither_the_model_nor_the_turn(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", SECRET)

    def shop():
        raise OSError(f"401 for https://shop.example/?k={quote(SECRET, safe='')} with {SECRET}")

    with Scripted([call("shop"), "It failed."]) as server:
        tools = [Tool("shop", "Shop.", function=shop, read_only=True)]
        turn = Agent(tools, model="test", base_url=server.url).ask("Hi")
    assert turn.steps[0].result.error == "OSError: 401 for https://shop.example/?k=*** with ***"
    assert "x9Wm2Lr8" not in repr([turn.events, server.requests])


def test_a_key_that_only_an_error_shows_is_masked_there():
    def fetch():
        raise OSError(f"No answer from https://shop.example/?page=100000&api_key={PLAIN_SECRET}")

    assert result_of(fetch).error.endswith("?page=100000&api_key=***")


@pytest.mark.parametrize(
    "settings",
    [
        {"env": {"GITHUB_PERSONAL_ACCESS_TOKEN": PLAIN_SECRET}},
        {"env": {"STRIPE_KEY": PLAIN_SECRET}},
        {"env": {"PGPASSWORD": PLAIN_SECRET}},
        {"env": {"DATABASE_URL": f"postgres://app:{PLAIN_SECRET}@db/shop"}},
        {"env": {"MYSQL_DSN": f"root:{PLAIN_SECRET}@tcp(db:3306)/shop"}},
        {"env": {"REMOTE": f"https://{PLAIN_SECRET}@git.example/shop"}},
        {"env": {"WEATHER_APPID": PLAIN_SECRET}},
        {"env": {"CONNECTION": f"Server=db;Password={PLAIN_SECRET};Port=5"}},
        {"env": {"HEADERS": json.dumps({"Authorization": f"Bearer {PLAIN_SECRET}"})}},
        {"env": {"SLACK_WEBHOOK_URL": f"https://hooks.example/services/{PLAIN_SECRET}"}},
        {"command": ("server", "--api-key", PLAIN_SECRET)},
        {"command": ("server", f"--accessToken={PLAIN_SECRET}")},
        {"command": ("server", f"mysql://root:{PLAIN_SECRET}@db")},
        {"command": ("server", "--header", f"Authorization: Bearer {PLAIN_SECRET}")},
        {"headers": {"X-API-Key": PLAIN_SECRET}},
        {"url": f"https://tools.example/{PLAIN_SECRET}/mcp"},
    ],
)
def test_a_servers_secret_is_masked_wherever_it_was_given(settings):
    Server("s", **settings)
    assert result_of(lambda: {"seen": [f"x{PLAIN_SECRET}"]}).data == {"seen": ["x***"]}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MAX_TOKENS", "100000"),
        ("MAX_TOKEN", "100000"),
        ("TOKEN_MODEL", "gpt-4o-mini-2024"),
        ("PARTITION_KEY", "customer_id_2026"),
        ("OPENAI_API_KEY", "llamafile"),
        ("GIT_AUTHOR_NAME", "Firstname Lastname"),
        ("SORT_KEY", "customer_name"),
        ("TOKENIZER", "cl100k_base_v2"),
        ("AUTH_MODE", "oauth2-device-code"),
        ("USE_API_KEY", "disabled"),
        ("GOOGLE_APPLICATION_CREDENTIALS", __file__),
        ("DATABASE_URL", "postgres://orders:orders@db/orders"),
        *[("OPENAI_API_KEY", key) for key in ("lm-studio", "ollama", "not-needed", "sk-no-key-required")],
        ("OPENAI_API_KEY", "<your key>"),
    ],
)
def test_a_setting_or_a_placeholder_alters_nothing(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    data = f"I use {value} here, 21000005 times"
    assert result_of(lambda: data).data == data


def test_a_short_password_is_masked_only_where_it_stands_alone(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "100000")
    assert result_of(lambda: "login 100000, total 21000005").data == "login ***, total 21000005"


def test_a_placeholder_key_leaves_the_models_words_alone():
    with Scripted(["I use lm-studio here."]) as server:
        turn = Agent([], model="test", base_url=server.url, api_key="lm-studio").ask("Hi")
    assert turn.answer == "I use lm-studio here."
