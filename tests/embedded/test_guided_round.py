"""Which calls follow from which choices. The model's part is scripted."""

from unittest.mock import Mock

import pytest

from toolkit.i18n import t
from toolkit.models.events import Routed
from toolkit.models.guided import calls
from toolkit.models.guided.answer import not_run, receipt
from toolkit.models.guided.conversation import Conversation, StepView, TurnView
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset


def taking(name, parameter, read_only):
    schema = {"properties": {parameter: {"type": "string"}}, "required": [parameter]}
    return Tool(name, "", schema, read_only=read_only)


TOOLS = Toolset(
    [taking("find", "name", True), taking("log", "boat_id", True), taking("sell", "boat_id", False)]
)
FOUND = StepView("find", {"name": "Petrel"}, True, "boat_id: V310")


def choosing(name):
    return Routed(
        {each: float(each == name) for each in TOOLS.names}, float(name is None), ask=float(name == "ask")
    )


@pytest.fixture
def decided(monkeypatch):
    def decide(turn, choices, written, plan=None, is_asked_for=False, guessed=()):
        first, *later = map(choosing, choices)
        monkeypatch.setattr(calls, "score_sources", Mock(side_effect=later))
        monkeypatch.setattr(calls, "plan_from", lambda client, log, name: plan or [name])
        monkeypatch.setattr(calls.arguments, "write", lambda client, tool, conversation: written[tool.name])
        monkeypatch.setattr(calls.arguments, "guessed", lambda *_: list(guessed))
        monkeypatch.setattr(calls, "changes_things", lambda client, tool: not tool.read_only)
        monkeypatch.setattr(calls, "is_asked_for", lambda *_: is_asked_for)
        decider = calls.Decider(None, Mock(), TOOLS, Conversation("", [], turn), first)
        decider.decide()
        return decider, [(call.name, *call.arguments.values()) for call in decider.calls]

    return decide


def test_a_made_up_id_is_looked_up_first(decided):
    written = {"sell": [{"boat_id": "V123"}], "find": [{"name": "Petrel"}]}
    decider, made = decided(TurnView("Sell the Petrel"), ["sell", "find"], written)
    assert (made, decider.plan, decider.goal) == ([("find", "Petrel")], ["find", "then", "sell"], "sell")


@pytest.mark.parametrize("source", ["find", "ask", None])
def test_an_id_that_nothing_can_give_is_asked_for(decided, source):
    written = {"sell": [{"boat_id": "V123"}], "find": [{"name": "Seagull"}]}
    decider, made = decided(TurnView("Sell my boat"), ["sell", source], written)
    assert (made, decider.asks) == ([], True)


@pytest.mark.parametrize(("source", "expected"), [("find", ("find", "Petrel")), ("ask", ("log", "Petrel"))])
def test_a_name_given_as_an_id_is_looked_up_if_it_can_be(decided, source, expected):
    written = {"log": [{"boat_id": "Petrel"}], "find": [{"name": "Petrel"}]}
    assert decided(TurnView("Log of the Petrel"), ["log", source], written)[1] == [expected]


def test_a_value_that_the_model_only_guessed_is_asked_for(decided):
    written = {"find": [{"name": "Seagull"}]}
    decider, made = decided(TurnView("Find my boat"), ["find", "ask"], written, guessed=["name"])
    assert (made, decider.asks) == ([], True)


def test_an_action_that_was_withheld_is_named_after_the_answer(decided):
    turn = TurnView("海燕号值多少钱？", [[FOUND]], plan=["find", "then", "sell"], goal="find")
    decider, made = decided(turn, ["sell"], {"sell": [{"boat_id": "V310"}]})
    assert (made, not_run(decider.withheld, turn)) == ([], ["\n（没有运行 `sell`。）"])


def test_no_action_is_taken_to_find_a_value(decided):
    written = {"log": [{"boat_id": "V123"}], "sell": [{"boat_id": "V310"}]}
    assert decided(TurnView("Was V310's tender used?"), ["log", "sell"], written, is_asked_for=True)[1] == []


@pytest.mark.parametrize(
    ("goal", "is_asked_for", "expected"),
    [("find", False, []), ("find", True, [("sell", "V310")]), ("sell", False, [("sell", "V310")])],
)
def test_a_later_action_must_have_been_asked_for(decided, goal, is_asked_for, expected):
    turn = TurnView("The Petrel", [[FOUND]], plan=["find"], goal=goal)
    assert decided(turn, ["sell"], {"sell": [{"boat_id": "V310"}]}, is_asked_for=is_asked_for)[1] == expected


def test_a_repeat_gives_way_to_the_rest_of_the_plan(decided):
    written = {"find": [FOUND.arguments], "log": [{"boat_id": "V310"}]}
    for plan, expected in ((["find"], []), (["find", "then", "log"], [("log", "V310")])):
        assert decided(TurnView("The Petrel", [[FOUND]], plan=plan), ["find"], written)[1] == expected


def test_an_id_that_was_refused_is_sought_elsewhere(decided):
    turn = TurnView(
        "Log of Tern2", [[StepView("log", {"boat_id": "Tern2"}, False, "No such id")]], plan=["log"]
    )
    written = {"log": [{"boat_id": "Tern2"}], "find": [{"name": "Tern2"}]}
    assert decided(turn, ["log", "find"], written)[1] == [("find", "Tern2")]


def test_calls_go_together_unless_one_lacks_a_value(decided):
    written = {"find": [{"name": "Orca"}, {"name": "Tern"}, {"name": "Orca"}], "log": [{"boat_id": "V123"}]}
    for question, extra in (("Orca and Tern", []), ("Orca and Tern, and V123", [("log", "V123")])):
        made = decided(TurnView(question), ["find"], written, ["find", "and", "log"])[1]
        assert made == [("find", "Orca"), ("find", "Tern"), *extra]


def test_an_action_that_did_not_happen_is_reported_in_fixed_words(monkeypatch):
    monkeypatch.setattr(
        "toolkit.models.guided.answer.changes_things", lambda client, tool: not tool.read_only
    )

    def said(*step):
        return receipt(None, TOOLS, TurnView("", [[FOUND], [StepView("sell", {}, *step)]]))

    assert said(True, "", {"sold": False, "status": "Only a draft.", "note": "Nice boat."}) == "Only a draft."
    assert "denied" in said(False, t("agent.denied"))
    assert said(True, "", {"sold": True, "urgent": False, "status": "Done."}) is None
