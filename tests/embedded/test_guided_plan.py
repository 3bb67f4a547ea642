"""Which calls follow from which scores. The scores are scripted, so no model runs."""

import pytest

from toolkit.models.events import Routed
from toolkit.models.guided import wording
from toolkit.models.guided.answer import answer
from toolkit.models.guided.arguments import can_be_corrected
from toolkit.models.guided.conversation import PENDING, Conversation, Outcome, Question
from toolkit.models.guided.grounding import Said
from toolkit.models.guided.plan import plan
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = Toolset(
    [Tool("notes", "", TEXT, read_only=True), Tool("tides", "", TEXT, read_only=True), Tool("post", "", TEXT)]
)


class ScriptedRouter:
    def __init__(self, script):
        self.script, self.asked = script, []

    def score(self, request, after=None):
        self.asked.append((request, after))
        shares = dict.fromkeys(TOOLS.names, 0.0) | self.script[request]
        return Routed(shares, 1 - sum(shares.values()))


def planned(script, earlier=()):
    """The first text of the script is the question. The shortcut for suites must agree on the first call."""
    conversation = Conversation("", list(earlier), Question(next(iter(script))))
    full, short = (
        plan(ScriptedRouter(script), TOOLS, conversation, first_name_only=x) for x in (False, True)
    )
    assert list(full.now)[:1] == list(short.now)[:1]
    return list(full.now), list(full.later)


def test_independent_clauses_are_called_at_once():
    script = {"tides and notes": {"tides": 0.6, "notes": 0.3}, "tides": {"tides": 1}, "notes": {"notes": 1}}
    assert planned(script) == (["tides", "notes"], [])


def test_a_side_effect_waits_for_what_is_read_even_if_it_scores_higher():
    script = {"read and post": {"post": 0.8, "notes": 0.1}, "read": {"notes": 0.9}, "post": {"post": 0.9}}
    assert planned(script) == (["notes"], ["post"])


def test_a_clause_that_points_back_waits():
    script = {
        "read, then tides": {"tides": 0.7, "notes": 0.2},
        "read": {"notes": 1},
        "then tides": {"tides": 1},
    }
    assert planned(script) == (["notes"], ["tides"])


def test_one_clause_can_be_a_chain():
    assert planned({"post my notes": {"post": 0.55, "notes": 0.4}}) == (["notes"], ["post"])


def test_an_unsure_clause_adds_no_call():
    script = {"tides and sun": {"tides": 0.8, "notes": 0.1}, "tides": {"tides": 1}, "sun": {"notes": 0.55}}
    assert planned(script) == (["tides"], [])


def test_an_unsure_look_still_comes_before_an_action():
    script = {"read and post": {"post": 0.9, "notes": 0.05}, "read": {"notes": 0.55}, "post": {"post": 1}}
    assert planned(script) == (["notes"], ["post"])


def test_no_tool():
    assert planned({"hello and goodbye": {"tides": 0.2}}) == ([], [])


@pytest.mark.parametrize(("text", "after"), [("and in Cork?", ("Tides?", "tides")), ("Tides?", None)])
def test_only_a_follow_up_is_routed_with_the_turn_before(text, after):
    router = ScriptedRouter({text: {"tides": 1}})
    before = Question("Tides?", [[Outcome("tides", {}, True, "high")]])
    plan(router, TOOLS, Conversation("", [before], Question(text)), first_name_only=False)
    assert router.asked[0] == (text, after)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ('post "salt and pepper" and read notes', ['post "salt and pepper"', "read notes"]),
        ("Is 1.5 big? Ask a@example.com", ["Is 1.5 big", "Ask a@example.com"]),
        ("查潮汐，然后发出去", ["查潮汐", "然后发出去"]),
    ],
)
def test_clauses(text, parts):
    assert wording.clauses(text) == parts


@pytest.mark.parametrize(
    ("text", "result", "continued"),
    [
        ("and minus 2?", "sum: 44", "44 minus 2?"),
        ("再加上6呢", "sum: 44", "44 加上6呢"),
        ("halve that", "sum: 44", "Take 44 and halve that"),
        ("and 5 + 5?", "sum: 44", "and 5 + 5?"),
        ("and minus 2?", "low: 3, high: 9", "and minus 2?"),
    ],
)
def test_a_follow_up_gets_the_one_new_number(text, result, continued):
    assert wording.continued(text, '{"terms": [40, 4]}', result) == continued


def test_optional_values_must_come_from_the_user():
    said = Said(None, "three open tickets in Tokyo, with details")
    assert said.asks_for("zone", "Asia/Tokyo", {})
    assert said.asks_for("limit", 3, {})
    assert said.asks_for("include_details", True, {})
    assert not said.asks_for("zone", "Europe/Paris", {})
    assert not said.asks_for("page", 1, {})
    assert said.may_ask_for("state", {"enum": ["OPEN", "CLOSED"]})
    assert not said.may_ask_for("order", {"enum": ["ASC", "DESC"]})


@pytest.mark.parametrize(
    ("name", "arguments", "error", "expected"),
    [
        ("notes", {"text": "diary"}, "There is no diary", True),
        ("notes", {"text": 5}, "not a string", True),
        ("notes", {"text": "minutes"}, "There are no minutes", False),
        ("notes", {"text": "diary"}, "The disk is offline", False),
        ("post", {"text": "a call"}, "The user denied this call", False),
    ],
)
def test_only_the_models_own_mistakes_are_tried_again(name, arguments, error, expected):
    failure = Outcome(name, arguments, False, error)
    assert can_be_corrected(failure, TOOLS[name], Question("Open the minutes")) is expected


def test_failures_and_receipts_are_quoted_without_asking_the_model():
    outcomes = [Outcome("tides", {}, False, "Offline."), Outcome("post", {}, True, "Nothing was sent.")]
    [said] = answer(None, Conversation("", [], Question("Go", [outcomes])), TOOLS)
    assert said.text == "`tides` did not succeed: Offline.\n\n`post` returned:\n\nNothing was sent."


def test_messages_are_regrouped_by_question():
    call = {"id": "1", "function": {"name": "notes", "arguments": '{"text": "a"}'}}
    conversation = Conversation.of(
        [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Hi"},
            {"role": "assistant", "content": "Hello"},
            {"role": "user", "content": "Read and post"},
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [call],
                "state": {PENDING: {"post": "post"}},
            },
            {"role": "tool", "tool_call_id": "1", "content": '{"success": true, "data": {"lines": [1, 2]}}'},
        ]
    )
    assert conversation.earlier == [Question("Hi", answer="Hello")]
    assert conversation.current.outcomes == [Outcome("notes", {"text": "a"}, True, "lines: 1, 2")]
    assert conversation.current.pending == {"post": "post"}


def test_an_optional_list_of_choices_offers_only_those_that_were_named():
    columns = {"type": "array", "items": {"enum": ["title", "due_at", "ticket_owner", "size"]}}
    named = Said(None, "List tickets with their titles and when they are due").narrowed(columns)
    assert (named["items"]["enum"], named["maxItems"]) == (["title", "due_at"], 2)
    unnamed = Said(None, "List tickets")
    assert not unnamed.may_ask_for("columns", unnamed.narrowed(columns))
