import os

import pytest

from toolkit.i18n import InputError
from toolkit.tools.environment import load_environment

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
        CLEAN.encode("gbk"),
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
