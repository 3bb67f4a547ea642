import os

import pytest

from toolkit.common.environment import load_environment
from toolkit.i18n import InputError
from toolkit.models.choice import ModelChoice
from toolkit.models.endpoint.presets import OPENAI

CLEAN = "# 密钥\nOPENAI_API_KEY=abc\nOPENAI_MODEL_NAME=模型\n"


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(data, **already_set):
        monkeypatch.setattr(os, "environ", already_set)
        (tmp_path / ".env").write_bytes(data)
        load_environment()
        return os.environ["OPENAI_API_KEY"], os.environ["OPENAI_MODEL_NAME"]

    return load


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        f"# 这是我的配置文件，请不要公开\n{CLEAN}".encode("gbk"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.lower().encode(),
        f"My settings\n\n{CLEAN}".encode(),
        f"我的配置：\n{CLEAN}".encode(),
    ],
)
def test_saved_forms_read_the_same(loaded, data):
    assert loaded(data) == ("abc", "模型")


def test_the_environment_wins(loaded):
    assert loaded(CLEAN.lower().encode(), OPENAI_API_KEY="set") == ("set", "模型")


def test_a_full_width_sign_is_named_and_the_key_is_not(loaded):
    with pytest.raises(InputError, match=r"“＝” after OPENAI_API_KEY\.") as refusal:
        loaded(CLEAN.replace("=", "＝").encode())
    assert "abc" not in str(refusal.value)


def test_a_reference_reads_the_environment_first(loaded):
    text = "SIZE=small\nOPENAI_API_KEY=abc\nOPENAI_MODEL_NAME=${SIZE}"
    assert loaded(text.encode(), SIZE="large") == ("abc", "large")


def test_the_exact_name_wins_over_another_letter_case(loaded):
    assert loaded(f"openai_api_key=other\n{CLEAN}".encode()) == ("abc", "模型")


HERE, THERE = "http://localhost:1/v1", "http://localhost:2/v1"


@pytest.fixture
def resolved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def resolve(shell, file, **options):
        monkeypatch.setattr(os, "environ", dict(shell))
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in file.items()))
        load_environment()
        choice = ModelChoice.resolve("test", **options)
        return choice.address, choice.key()

    return resolve


def endpoint(address=None, key=None):
    named = {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": key}
    return {name: value for name, value in named.items() if value is not None}


@pytest.mark.parametrize(
    ("shell", "file", "expected"),
    [
        (endpoint(key="shell"), endpoint(THERE, "file"), (THERE, "file")),
        (endpoint("", "shell"), endpoint(THERE, "file"), (THERE, "file")),
        (endpoint(key="shell"), endpoint(THERE), (THERE, "")),
        (endpoint(HERE), endpoint(THERE, "file"), (HERE, "")),
        (endpoint(HERE), endpoint(key="file"), (HERE, "")),
        (endpoint(HERE), endpoint(HERE, "file"), (HERE, "file")),
        (endpoint(HERE, "shell"), endpoint(THERE, "file"), (HERE, "shell")),
        (endpoint(key="shell"), endpoint(OPENAI.base_url), (OPENAI.base_url, "shell")),
    ],
)
def test_a_key_and_its_address_come_from_the_same_place(resolved, shell, file, expected):
    assert resolved(shell, file) == expected


def test_the_shells_other_keys_stay_away_from_the_files_addresses(resolved):
    with pytest.raises(InputError, match="MY_KEY comes from the shell"):
        resolved({"MY_KEY": "shell"}, endpoint(THERE), api_key_env="MY_KEY")
    assert resolved({}, {"MY_KEY": "file", **endpoint(THERE)}, api_key_env="MY_KEY") == (THERE, "file")
    addresses = {"SMTP_HOST": "localhost", "HF_ENDPOINT": HERE, **endpoint(THERE)}
    resolved({"SMTP_PASSWORD": "shell", "HF_TOKEN": "shell"}, addresses)
    assert "shell" not in os.environ.values()
