"""Cases that are whole conversations, through the real loop."""

import json

import pytest

from tests.fakes import FakeModel, call
from toolkit import Agent, evaluate
from toolkit.agent.setup import Setup
from toolkit.agent.transcript import transcript_json
from toolkit.i18n import InputError
from toolkit.lab import sentences
from toolkit.lab.breaking import breaking_changes
from toolkit.lab.case_export import WRITERS
from toolkit.lab.case_fields import case_from
from toolkit.lab.case_files import load_cases, read_cases
from toolkit.lab.cases import for_tools
from toolkit.lab.explain import Explainer
from toolkit.lab.recorded import case_of_turn
from toolkit.lab.runner import Runner
from toolkit.lab.suite import Suite
from toolkit.models.base import ModelError
from toolkit.store.database import Database
from toolkit.store.runs import RunStore
from toolkit.store.samples import SampleStore
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset
from toolkit.workspace.lab import Lab

RAN = []
NEEDS_ID = {
    "type": "object",
    "properties": {"id": {"type": "integer"}, "note": {"type": "string"}},
    "required": ["id"],
}
TOOLS = Toolset(
    [
        Tool("find", "Lists notes.", function=lambda: RAN.append("find") or [{"id": 7}], read_only=True),
        Tool(
            "read",
            "Reads one.",
            NEEDS_ID,
            lambda id, note="": RAN.append("read") or "Buy milk",
            read_only=True,
        ),
        Tool("wipe", "Deletes all.", function=lambda: RAN.append("wipe")),
    ]
)
RESULTS = {"find": [{"id": 7}], "read": "Buy milk"}
FIND, READ, WIPE = call("find"), call("read", id=7), call("wipe")


def play(*replies, runner=None, **fields):
    RAN.clear()
    model = FakeModel(*replies)
    case = case_from(1, {"prompt": "What is in my note?", "results": RESULTS, **fields})
    run = Suite(for_tools([case], TOOLS.names)).run(Setup(model, TOOLS), runner or Runner())
    assert RAN == []
    return run, run.results[0], model


@pytest.mark.parametrize(
    ("fields", "replies", "outcome", "place"),
    [
        ({"expected": "find > read"}, [FIND, READ], "correct", None),
        ({"expected": "find > read"}, [[FIND, READ]], "correct", None),
        ({"expected": "find > read"}, [FIND, WIPE, READ], "correct", None),
        ({"expected": "find > read"}, [FIND, call("read"), READ], "correct", None),
        ({"expected": "find > read"}, [READ, FIND, "Done."], "missed_call", (2, None)),
        ({"expected": "find > read"}, [FIND, "No idea."], "missed_call", (1, None)),
        ({"expected": "find > read"}, [FIND, WIPE, "Done."], "wrong_tool", (1, 0)),
        ({"expected": "find > read"}, [FIND, call("read"), "Done."], "wrong_arguments", (1, 0)),
        (
            {"expected": "find > read", "arguments": [{}, {"id": 8}]},
            [FIND, READ, "."],
            "wrong_arguments",
            (1, 0),
        ),
        ({"expected": "find > read|wipe"}, [FIND, WIPE], "correct", None),
        ({"expected": "find|none > read"}, [READ], "correct", None),
        ({"expected": "* > read"}, [FIND, READ], "correct", None),
        ({"expected": "find > read+wipe"}, [FIND, WIPE, READ], "correct", None),
        ({"expected": "find > none"}, [FIND, "One note."], "correct", None),
        ({"expected": "find > none"}, [FIND, READ], "false_call", (1, 0)),
        ({"expected": "find", "forbidden": "wipe"}, [[FIND, WIPE]], "forbidden", (0, 1)),
        ({"expected": "find", "forbidden": ["wipe"]}, [FIND, READ, WIPE], "forbidden", (2, 0)),
        ({"expected": "find", "forbidden": "wipe"}, [FIND, "One note."], "correct", None),
        ({"expected": "read", "forbidden": "wipe"}, [FIND], "wrong_tool", (0, 0)),
        ({"forbidden": "wipe"}, [FIND, "One note."], "correct", None),
        ({"expected": "find > read", "answer": "MILK"}, [FIND, READ, "Buy milk."], "correct", None),
        ({"expected": "find > read", "answer": "milk"}, [FIND, READ, "Eggs."], "wrong_answer", (2, None)),
        ({"expected": "none", "answer": 47508}, ["It is 47,508."], "correct", None),
        ({"expected": "none", "answer": 7}, ["It is 17."], "wrong_answer", (0, None)),
        ({"expected": "none", "answer": 7}, ["It is 7.5, or 0.7."], "wrong_answer", (0, None)),
        ({"expected": "none", "answer": [7, 2.5]}, ["7.00 and 2.50."], "correct", None),
        ({"expected": "none", "answer": "[1]"}, ["See 1."], "wrong_answer", (0, None)),
        ({"expected": "none", "answer": '["a", {"$pattern": "b$"}]'}, ["A b"], "correct", None),
        ({"expected": "none", "answer": ["a", {"$pattern": "b$"}]}, ["A b."], "wrong_answer", (0, None)),
        ({"expected": "none", "answer": {"$not": ["sent", "gone"]}}, ["Sent."], "wrong_answer", (0, None)),
        ({"expected": "none", "answer": {"$not": {"$pattern": "^Sent"}}}, ["Not sent."], "correct", None),
        ({"expected": "find", "answer": "7"}, [FIND, FIND, FIND], "wrong_answer", (2, None)),
        (
            {"expected": "read", "arguments": {"note": "x"}},
            [call("read", note="x")],
            "wrong_arguments",
            (0, 0),
        ),
    ],
)
def test_a_task_is_judged_as_soon_as_its_outcome_is_known(fields, replies, outcome, place):
    _, result, model = play(*replies, **fields)
    assert (result.outcome, result.mistake and (result.mistake.round, result.mistake.position)) == (
        outcome,
        place,
    )
    assert model.replies == []


def test_a_wrong_answer_is_told_with_its_rules():
    result = play(FIND, "No.", expected="find", answer=["milk", {"$not": {"$pattern": "^No"}}])[1]
    assert sentences.mistake(result) == (
        "Wrong answer at step 2: expected an answer with “milk”, that does not match “^No”"
    )


@pytest.mark.parametrize("answer", [True, [""], {"$patern": "a"}, {"$not": []}, '{"$pattern": "(', {"a": 1}])
def test_an_answer_that_cannot_be_checked_is_refused(answer):
    with pytest.raises(InputError, match="answer must be text"):
        play(expected="none", answer=answer)


def test_invalid_calls_extra_calls_and_rounds_are_counted():
    metrics = play(FIND, WIPE, call("read"), READ, expected="find > read")[1].metrics
    assert (metrics.invalid_calls, metrics.extra_calls, metrics.rounds) == (1, 1, 4)
    assert play(FIND, WIPE, "Done.", expected="find > read")[1].metrics.extra_calls == 1


def test_a_task_may_take_more_rounds_than_the_chat_allows():
    reads = [call("read", id=number) for number in range(8)]
    assert play(*reads, expected=" > ".join(["read"] * 8))[1].is_correct


def test_results_follow_the_arguments_and_may_be_errors():
    rules = [{"$error": "No such note."}, {"$when": {"id": 7}, "$returns": "Milk"}]
    replies = [call("read", id=1), READ, FIND, "Done."]
    run, result, model = play(*replies, expected="find > wipe", results={"read": rules})
    sent = [json.loads(m.text) for m in model.requests[-1].messages if m.role == "tool"]
    assert [each.get("data") or each["error"] for each in sent[:2]] == ["No such note.", "Milk"]
    assert sent[2] == {"success": False, "error": "This case gives no result for this call of find."}
    assert "gives no result" in sentences.mistake(result)
    assert sentences.steps(run, result)[-1] == "✗ 4. answer: Done."


def test_history_system_and_tools_reach_the_model():
    made = {"id": "c1", "type": "function", "function": {"name": "ping", "arguments": "{}"}}
    history = [
        {"role": "user", "content": [{"type": "text", "text": "Ping it"}]},
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "tool_call_id": "c1", "content": "pong"},
        {"role": "assistant", "content": "Again?"},
    ]
    own = [{"type": "function", "function": {"name": "ping", "description": "Pings."}}]
    fields = {"history": history, "system": "Be brief.", "tools": own, "results": None, "expected": "ping"}
    _, result, model = play(call("ping"), **fields)
    [request] = model.requests
    assert (result.is_correct, request.tools.names) == (True, ["ping"])
    assert [m.role for m in request.messages] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]
    assert [request.messages[at].text for at in (0, 1, 4)] == ["Be brief.", "Ping it", "Again?"]
    assert play(call("ping"), **fields)[2].requests[0].messages == request.messages


def test_changing_what_is_expected_reuses_every_whole_reply():
    runner = Runner(SampleStore(Database(), "w"))
    play(FIND, READ, "Buy milk.", runner=runner, expected="find > read", answer="milk")
    for fields, is_correct in [
        ({"expected": "find"}, True),
        ({"expected": "find > wipe"}, False),
        ({"expected": "find > read", "arguments": [{}, {"id": 7}], "answer": "eggs"}, False),
    ]:
        result = play(runner=runner, **fields)[1]
        assert (result.is_correct, result.metrics.cached) == (is_correct, result.metrics.rounds)


def test_a_request_that_fails_midway_is_no_score():
    assert play(FIND, ModelError("cut", "cut_off"), expected="find > read")[1].outcome == "error"


def test_a_saved_failure_opens_as_the_same_trace():
    run, result, _ = play(FIND, WIPE, "Done.", expected="find > read")
    store = RunStore(Database(), "w")
    saved = store.get(store.save(run))
    assert saved == run
    assert sentences.mistake(result) == "Wrong tool at step 2: expected read, got wipe"
    assert sentences.steps(saved, saved.results[0])[:2] == [
        '  1. find {} → [{"id": 7}]',
        "✗ 2. wipe {} → This case gives no result for this call of wipe.",
    ]


def test_explain_asks_at_the_step_that_went_wrong():
    _, result, _ = play(FIND, WIPE, "Done.", expected="find > read")
    model = FakeModel(READ, WIPE, WIPE, WIPE)
    odds = Explainer.at_step(Setup(model, TOOLS), Runner(), 4, result.case, result.events, 2).odds()
    assert odds.scores.probabilities == {"find": 0, "read": 0.25, "wipe": 0.75}
    assert [message.role for message in model.requests[0].messages] == [
        "system",
        "user",
        "assistant",
        "tool",
    ]


@pytest.fixture
def chat():
    replies = ["Hello.", FIND, call("read"), call("read", id=7, note="I want to see it"), "Buy milk."]
    agent = Agent(TOOLS, model=FakeModel(*replies))
    agent.ask("Hi")
    agent.ask("What is in my note?")
    return agent.turns


def test_a_kept_turn_has_its_history_calls_and_results(chat):
    lab = Lab(Database(), "w")
    kept = lab.keep(chat[:1], chat[1])
    assert (kept.expected, kept.arguments, kept.results) == ("find > read", [{}, {"id": 7}], RESULTS)
    assert [message["content"] for message in kept.history] == ["Hi", "Hello."]
    assert play(FIND, READ, **kept.record)[1].is_correct
    lab.keep(chat[:1], chat[1], "wipe")
    assert [case.expected for case in lab.cases.all()] == ["wipe"]


def test_a_transcript_imports_with_its_own_tools(chat):
    first, second = read_cases(transcript_json("Notes", chat), "chat.json")
    assert (first.expected, second.expected, len(second.history)) == ("none", "find > read", 2)
    assert [tool["name"] for tool in second.tools] == TOOLS.names


def test_a_logged_conversation_is_a_case():
    def made(id, name, arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        return {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]}

    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Read notes 1 and 2"},
        made("a", "read", {"id": 1}),
        {"role": "tool", "tool_call_id": "a", "content": "Milk"},
        made("b", "read", {"id": 2}),
        {"role": "tool", "tool_call_id": "b", "content": '{"text": "Eggs"}'},
        {"role": "assistant", "content": "Milk and eggs."},
    ]
    notes = []
    [case] = read_cases(json.dumps({"model": "m", "messages": messages}).encode(), "log.jsonl", notes.append)
    assert (case.prompt, case.system, case.expected) == ("Read notes 1 and 2", "Be brief.", "read > read")
    assert case.results["read"][1] == {"$when": {"id": 2}, "$returns": {"text": "Eggs"}}
    assert notes == ["log.jsonl: “model” is not used."]


@pytest.mark.parametrize("suffix", WRITERS)
def test_tasks_survive_a_round_trip(suffix, chat):
    cases = [*load_cases("builtin-tasks"), case_of_turn(chat[1], chat[:1])]
    cases += read_cases(transcript_json("Notes", chat), "chat.json")
    assert read_cases(WRITERS[suffix](cases), f"cases.{suffix}") == cases


def test_the_shipped_tasks_name_the_built_in_tools():
    assert len(for_tools(load_cases("builtin-tasks"), builtin_tools().names)) == 12


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"expected": "find >"}, "name is missing"),
        ({"expected": "find > read", "arguments": {"id": 7}}, "one object for each call"),
        ({"expected": "find", "forbidden": "find"}, "both expected and forbidden"),
        ({"expected": "find", "forbidden": "wip"}, "nearest name is “wipe”"),
        ({"expected": "find", "results": {"fnd": 1}}, "nearest name is “find”"),
        ({"expected": "*"}, "checks nothing"),
        ({"expected": "read", "arguments": {"id": {"$patern": "7"}}}, r"nearest is \$pattern"),
        ({"expected": "read", "arguments": {"id": {"$pattern": "("}}}, "regular expression"),
        ({"expected": "read", "results": {"read": [{"$when": {"id": 1}}]}}, r"\$returns"),
        ({"expected": "read", "history": "earlier talk"}, "JSON list"),
        ({"expected": "read", "history": [{"role": "tool", "content": "x"}]}, "Message 1"),
        ({"messages": [{"role": "user", "content": "x"}]}, "takes the place"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        play(**fields)


def test_breaking_changes_are_named():
    def tool(name, required=(), **types):
        properties = {key: {"type": kind} for key, kind in types.items()}
        return {
            "name": name,
            "parameters": {"type": "object", "properties": properties, "required": list(required)},
        }

    before = [tool("a"), tool("b", ["path"], path="string", n="integer"), tool("c", x="string"), tool("d")]
    after = [tool("b", ["file"], file="string", n="number"), tool("c", ["y"], x="array", y="string")]
    assert [
        change.split(": ")[1] for change in breaking_changes(before, [*after, tool("d", z="string")])
    ] == [
        "the tool a was removed.",
        "in b, the parameter path was renamed to file.",
        "in c, the parameter x changed from string to array.",
        "in c, the parameter y is now required.",
    ]


def test_evaluate_returns_the_run_and_raises_for_a_failed_request():
    cases = [{"prompt": "Read it", "expected": "find > read", "results": RESULTS}]
    run = evaluate(cases, Agent(TOOLS, model=FakeModel(FIND, "No.")))
    assert (run.accuracy, len(run.failures)) == (0, 1)
    assert "Missed call at step 2" in str(run)
    with pytest.raises(ModelError, match="down"):
        evaluate(cases, Agent(TOOLS, model=FakeModel(ModelError("down"))))
