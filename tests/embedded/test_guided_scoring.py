"""Scoring words, on made-up models with two different vocabularies."""

import math
import re
from unittest.mock import MagicMock

import pytest

from toolkit.models.embedded.families import Family, family_of
from toolkit.models.events import Routed
from toolkit.models.guided.choice import calibrated, chosen_tool, looked_at_again
from toolkit.models.guided.conversation import Conversation, StepView, TurnView
from toolkit.models.guided.scoring import probabilities
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

# One joins a line's end to the next, and a sign to the word after it. The other has single characters.
VOCABULARIES = [r"\n+|[ _]?[a-z]+|.", r"(?s)."]


class Believer:
    """A client whose model writes each of some texts with a given probability."""

    def __init__(self, vocabulary, texts):
        self.vocabulary, self.texts, self.passes = vocabulary, texts, 0

    def tokens(self, text):
        return re.findall(self.vocabulary, text)

    def next_tokens(self, slot, prompt, count, then=()):
        self.passes += 1
        odds = {"unlikely": 1e-12}
        for text, share in self.texts.items():
            tokens = self.tokens(text)
            if tuple(tokens[: len(then)]) == tuple(then):
                odds[tokens[len(then)]] = odds.get(tokens[len(then)], 0) + share
        return [{"id": token, "logprob": math.log(odds[token] / sum(odds.values()))} for token in odds]


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
@pytest.mark.parametrize("ending", ["\n", "\n\n", " then"])
def test_a_label_that_starts_another_is_scored_however_the_line_ends(vocabulary, ending):
    believed = {"read_file": 0.5, "read_file_info": 0.2, "none": 0.3}
    client = Believer(vocabulary, {f" {word}{ending}": share for word, share in believed.items()})
    assert probabilities(client, "", "Plan:", list(believed)) == pytest.approx(believed)


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_hopeless_labels_cost_no_pass(vocabulary):
    believed = {"get_a": 0.03, "get_b": 0.01, "play": 0.96}
    client = Believer(vocabulary, {f" {word}\n": share for word, share in believed.items()})
    found = probabilities(client, "", "Plan:", list(believed))
    assert found == pytest.approx({"get_a": 0.02, "get_b": 0.02, "play": 0.96})
    assert client.passes == 1


def test_a_model_that_was_not_measured_keeps_its_own_scores():
    assert (
        family_of("Qwen3-1.7B") == family_of("SmolLM2-1.7B-Instruct") == Family() != family_of("SmolLM3-3B")
    )
    raw = Routed({"a": 0.5, "b": 0.2}, 0.3)
    assert calibrated(raw, TurnView("?"), Family()).probabilities == pytest.approx(raw.probabilities)


def test_calibration_favours_the_next_step_of_the_plan():
    turn = TurnView("?", [[StepView("a", {}, True, "")]], plan=["a", "then", "b"])
    scores = calibrated(Routed({"a": 0.1, "b": 0.1}, 0.8), turn, Family(plan_odds=11))
    assert (scores.probabilities["b"], scores.no_tool) == pytest.approx((0.55, 0.4))


@pytest.mark.parametrize(
    ("shares", "fits", "earlier", "expected"),
    [
        ((0.6, 0.01), {"a": -2}, [], None),
        ((0.3, 0.01), {"a": 4}, [], "a"),
        ((0.5, 0.3), {"a": 1, "b": 4}, [], "b"),
        ((0.55, 0.35), {"a": -2, "b": 0}, [], "a"),
        # Neither a sure choice nor a follow-up is looked at.
        ((0.88, 0.01), {}, [], "a"),
        ((0.01, 0.01), {}, [], None),
        ((0.6, 0.01), {}, [TurnView("?", [[StepView("a", {}, True, "")]])], "a"),
    ],
)
def test_a_choice_in_doubt_gets_a_second_look(monkeypatch, shares, fits, earlier, expected):
    monkeypatch.setattr("toolkit.models.guided.choice.fit", lambda client, tool, *_: fits[tool.name])
    raw = Routed(dict(zip("ab", shares, strict=True)), 1 - sum(shares))
    tools, conversation = Toolset([Tool("a", ""), Tool("b", "")]), Conversation("", earlier, TurnView("?"))
    family = Family(fit_weight=1, fit_bar=1)
    scores = looked_at_again(None, MagicMock(), tools, conversation, raw, family)
    assert (chosen_tool(scores), scores.raw or scores) == (expected, raw)
