import random

import pytest

from tests.lab.lab_kit import setup_with, toolset
from toolkit.agent.setup import Setup
from toolkit.lab.explain import Explainer
from toolkit.lab.phrases import MAX_PHRASES, phrases
from toolkit.lab.runner import Runner
from toolkit.models.base import ModelError
from toolkit.models.word_match import WordMatch

PLANTED = [
    ("Looks things up. Works offline, knows about volcanoes, and replies in JSON.", "volcanoes", "volcanoes"),
    ("查询各种资料。可以离线使用，也了解火山喷发，并返回表格。", "火山喷发", "火山喷发"),
]


@pytest.mark.parametrize(("description", "planted", "prompt"), PLANTED)
def test_sampling_finds_a_planted_phrase_through_noise(description, planted, prompt):
    rng = random.Random(1)

    def rule(_, tools):
        return ["look"] if rng.random() < (0.9 if planted in tools["look"].description else 0.1) else []

    setup = setup_with(rule, toolset(look=description, other="Sends mail."))
    explainer = Explainer(setup, Runner(concurrency=1), prompt)
    odds = explainer.odds()
    assert (odds.method, odds.samples, odds.likeliest_tool) == ("sampled", 20, "look")
    assert sum(share for _, share in odds.ranked) == pytest.approx(1)
    [decisive] = [phrase for phrase in explainer.heat_map("look", odds) if not phrase.within_noise]
    assert planted in decisive.text
    assert decisive.effect > 0.5


@pytest.mark.parametrize(("description", "planted", "prompt"), PLANTED)
def test_scores_find_a_planted_phrase(description, planted, prompt):
    explainer = Explainer(
        Setup(WordMatch(), toolset(look=description, other="Sends mail.")), Runner(), prompt
    )
    assert planted in max(explainer.heat_map("look", explainer.odds()), key=lambda phrase: phrase.effect).text


def test_failed_samples_are_not_counted_as_no_tool():
    def fail(*_):
        raise ModelError("boom")

    with pytest.raises(ModelError, match="boom"):
        Explainer(setup_with(fail, toolset(a="A.")), Runner(), "p").odds()


@pytest.mark.parametrize(
    "text", ["", "One", " Get the weather", "A, b. " * 200, "没有标点的很长的一句话" * 9, "v1.2\n\n- x"]
)
def test_phrases_join_up_to_the_text(text):
    assert "".join(phrases(text)) == text
    assert len(phrases(text)) <= MAX_PHRASES
