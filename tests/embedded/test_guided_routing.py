"""Calibration, on a model whose probabilities are given."""

import math

from toolkit.models.guided.count import Count
from toolkit.models.guided.memory import Memory
from toolkit.models.guided.routing import Router, choice
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

MAPS, TRIPS, NONE, MAPS_NAME, TRIPS_NAME = range(5)
PATHS = {"maps": (MAPS, MAPS_NAME), "trips": (TRIPS, TRIPS_NAME)}


class Given:
    """Stands for both the client and the ballot. `odds` has each request's probability of each token."""

    lead = ""

    def __init__(self, odds):
        self.odds, self.memory, self.passes = odds, Memory(8, None), []

    def next_tokens(self, slot, prompt, count, then):
        self.passes.append((prompt, then))
        return [{"id": token, "logprob": math.log(odds)} for token, odds in enumerate(self.odds[prompt])]

    def count(self, request, after=None):
        return Count(self, request, PATHS, {}, NONE)


def routed(monkeypatch, question, blank=(0.1, 0.1, 0.8, 0.9, 0.9)):
    given = Given({"question": question, "N/A": blank})
    monkeypatch.setattr("toolkit.models.guided.routing.Ballot", lambda *_: given)
    router = Router(given, Toolset(Tool(name, "") for name in PATHS), calibrate=True)
    return choice(router.score("question")), given.passes


def test_a_clear_lead_takes_one_pass(monkeypatch):
    assert routed(monkeypatch, (0.9, 0.01, 0.05, 0.9, 0.9)) == ("maps", [("N/A", ()), ("question", ())])


def test_a_request_that_is_only_near_a_topic_gets_no_tool(monkeypatch):
    assert routed(monkeypatch, (0.05, 0.001, 0.8, 0.9, 0.9))[0] == "maps"
    assert routed(monkeypatch, (0.05, 0.001, 0.8, 0.02, 0.9))[0] is None


def test_a_name_that_is_always_hard_to_copy_does_not_lose_its_requests(monkeypatch):
    question = (0.6, 0.2, 0.1, 0.05, 0.9)
    assert routed(monkeypatch, question)[0] == "trips"
    assert routed(monkeypatch, question, blank=(0.1, 0.1, 0.8, 0.02, 0.9))[0] == "maps"
