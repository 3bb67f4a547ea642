"""The shortlist, with the real encoder."""

import pytest

from toolkit.common.stop import Stop
from toolkit.models.embedded import meaning
from toolkit.models.shortlist import ranked, shortlist
from toolkit.models.word_match import WordMatch
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

TEXTS = ["Play a song.", "Book a flight.", "Get the weather forecast.", "Refund an invoice.", "Set an alarm."]
TOOLS = Toolset(Tool(f"tool{number}", text) for number, text in enumerate(TEXTS))


@pytest.fixture
def encoder(monkeypatch):
    monkeypatch.delenv("TOOLGLASS_RANKING")
    meaning.encoder.cache_clear()
    yield meaning.encoder
    meaning.encoder()._engine.close()
    meaning.encoder.cache_clear()


@pytest.mark.engine
def test_meaning_finds_a_tool_that_shares_no_word_in_any_language(encoder):
    list(encoder().prepare(Stop()))
    if not encoder().is_usable:
        pytest.skip("no encoder to test with")
    for question, expected in [
        ("明天会下雨吗？", 2),
        ("I need a plane ticket to Rome", 1),
        ("把钱退给我", 3),
    ]:
        assert ranked(TOOLS, question)[0].description == TEXTS[expected]


def test_words_alone_rank_when_the_download_fails(encoder, monkeypatch, tmp_path):
    def offline(*_):
        raise ConnectionError("no network")

    monkeypatch.setenv("TOOLGLASS_CACHE", str(tmp_path))
    monkeypatch.setattr("toolkit.models.embedded.download.fetch", offline)
    assert "471 MB" in next(encoder().prepare(Stop())).message
    assert ranked(TOOLS, "an alarm at six")[0].name == "tool4"
    assert not encoder().is_usable


def test_a_result_adds_the_tools_that_it_calls_for():
    model = WordMatch()
    model.max_tools, model.shortlist_length = 2, 1
    assert shortlist(TOOLS, model, "my flight").names == ["tool1"]
    assert shortlist(TOOLS, model, "my flight", results=["Cancelled: ask for a refund"]).names == [
        "tool1",
        "tool3",
    ]
