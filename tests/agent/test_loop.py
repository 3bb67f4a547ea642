import json
import sys
import threading

import pytest

from tests.fakes import FakeModel, call
from toolkit import Agent, Decision, Stop, Tool, ToolCall, ToolError, tool
from toolkit.agent.events import ToolStarted, decode, encode
from toolkit.agent.turn import Turn
from toolkit.i18n import InputError
from toolkit.models.base import ModelError


@tool(read_only=True)
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@pytest.fixture
def outbox():
    return []


@pytest.fixture
def send(outbox):
    @tool(retries=3)
    def send(to: str) -> str:
        """Send a message."""
        outbox.append(to)
        if to == "broken":
            raise ConnectionError("reset")
        return "sent"

    return send


def results_sent(model):
    return [json.loads(m.text) for m in model.requests[-1].messages if m.role == "tool"]


def test_a_chain_runs_over_several_rounds():
    model = FakeModel(call("add", a=1, b=2), call("add", a=3, b=4), "Seven.")
    turn = Agent([add], model=model).ask("Add")
    assert (turn.status, turn.answer) == ("done", "Seven.")
    assert results_sent(model) == [{"success": True, "data": 3}, {"success": True, "data": 7}]


def test_parallel_calls_run_at_once_and_return_in_order():
    second_done = threading.Event()

    @tool(read_only=True, timeout=5)
    def meet(first: bool) -> bool:
        if first:
            assert second_done.wait(4)
        second_done.set()
        return first

    model = FakeModel([call("meet", first=True), call("meet", first=False)], "Met.")
    Agent([meet], model=model).ask("Meet")
    assert [result["data"] for result in results_sent(model)] == [True, False]


@tool(read_only=True, timeout=0.2)
def misbehave(how: str) -> None:
    if how == "hang":
        threading.Event().wait(3)
    if how == "exit":
        sys.exit(3)
    raise ToolError("no such city") if how == "refuse" else KeyError("oops")


@pytest.mark.parametrize(
    ("asked", "cause", "words"),
    [
        (call("subtract"), "unknown_tool", "add, misbehave"),
        (ToolCall("add", {}, unparsed="{a: 1"), "bad_json", "{a: 1"),
        (call("add", a="one", b=2), "bad_arguments", "a: 'one' is not of type 'integer'"),
        (call("add", a=1), "bad_arguments", "'b' is a required"),
        (call("misbehave", how="raise"), "error", "KeyError"),
        (call("misbehave", how="refuse"), "error", "no such city"),
        (call("misbehave", how="exit"), "error", "SystemExit"),
        (call("misbehave", how="hang"), "timeout", "0.2 s"),
    ],
)
def test_a_failure_goes_back_to_the_model(asked, cause, words):
    model = FakeModel(asked, "Sorry.")
    turn = Agent([add, misbehave], model=model).ask("Go")
    assert (turn.status, turn.steps[0].result.cause) == ("done", cause)
    [sent] = results_sent(model)
    assert sent["success"] is False
    assert words in sent["error"]


def test_only_read_only_tools_are_retried(send, outbox):
    failures = [OSError("once"), OSError("twice")]

    @tool(read_only=True, retries=2)
    def flaky() -> str:
        if failures:
            raise failures.pop()
        return "fine"

    model = FakeModel([call("flaky"), call("send", to="broken")], "Done.")
    turn = Agent([flaky, send], model=model, approve=lambda _: True).ask("Go")
    assert [(step.state, step.result.attempts) for step in turn.steps] == [("done", 3), ("failed", 1)]
    assert outbox == ["broken"]


def test_a_long_result_is_cut_for_the_model_and_kept_whole():
    long = Tool("long", "", function=lambda: "字" * 500, read_only=True, max_result_chars=100)
    model = FakeModel(call("long"), "Done.")
    turn = Agent([long], model=model).ask("Go")
    [sent] = results_sent(model)
    assert sent["data"] == "字" * 100
    assert "100 of 500" in sent["cut"]
    assert turn.steps[0].result.data == "字" * 500


def test_the_round_limit_says_why():
    turn = Agent([add], model=FakeModel(*(call("add", a=n, b=1) for n in range(9)))).ask("Count")
    assert (turn.status, len(turn.rounds)) == ("stopped", 8)
    assert "round limit of 8" in turn.error


def test_a_repeated_call_is_not_run_again_and_then_ends_the_turn():
    turn = Agent([add], model=FakeModel(*(call("add", a=1, b=1) for _ in range(9)))).ask("Add")
    assert [step.result.cause for step in turn.steps] == [None, "repeated", "repeated"]
    assert turn.finished.cause == "repeating"


def test_reading_again_after_a_side_effect_is_no_repeat(send):
    model = FakeModel(call("add", a=1, b=1), call("send", to="x"), call("add", a=1, b=1), "Done.")
    turn = Agent([add, send], model=model, approve=lambda _: True).ask("Go")
    assert [step.state for step in turn.steps] == ["done"] * 3


def test_a_side_effect_pauses_until_it_is_approved_with_edited_arguments(send, outbox):
    model = FakeModel([call("send", to="all"), call("add", a=1, b=1)], "Sent.")
    agent = Agent([add, send], model=model)
    turn = agent.ask("Send")
    assert (turn.status, [step.state for step in turn.steps], outbox) == ("paused", ["waiting", "done"], [])
    agent.resume(Decision(turn.steps[0].call.id, True, {"to": "one"}))
    assert (turn.status, outbox) == ("done", ["one"])
    assert "one" in model.requests[-1].messages[2].calls[0].signature
    with pytest.raises(InputError):
        agent.resume(Decision(turn.steps[0].call.id, True))


@pytest.mark.parametrize(
    ("approved", "arguments", "cause"), [(False, None, "denied"), (True, {"to": 5}, "bad_arguments")]
)
def test_a_denied_or_badly_edited_call_does_not_run(send, outbox, approved, arguments, cause):
    model = FakeModel(call("send", to="all"), "Not sent.")
    turn = Agent([send], model=model, approve=lambda c: Decision(c.id, approved, arguments)).ask("Send")
    assert (turn.steps[0].result.cause, outbox) == (cause, [])


def test_the_user_types_the_result_of_a_tool_with_no_function():
    model = FakeModel(call("lookup"), "It is 4.")
    agent = Agent([Tool("lookup", "Look up.")], model=model)
    [step] = agent.ask("Look").steps
    assert step.waiting.need == "result"
    agent.resume(Decision(step.call.id, True, result={"value": 4}))
    assert results_sent(model) == [{"success": True, "data": {"value": 4}}]


def test_stop_abandons_a_running_tool_and_the_chat_goes_on():
    stop, release = Stop(), threading.Event()

    def slow():
        stop.request()
        release.wait(10)

    model = FakeModel(call("slow"), "Hello.")
    agent = Agent([slow], model=model, approve=lambda _: True)
    turn = agent.ask("Go", stop)
    release.set()
    assert (turn.status, turn.steps[0].result.cause) == ("stopped", "unknown")
    assert agent.ask("Hi").answer == "Hello."
    roles = [message.role for message in model.requests[-1].messages]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


def test_started_is_yielded_before_the_tool_runs(send, outbox):
    agent = Agent([send], model=FakeModel(call("send", to="x"), "Sent."), approve=lambda _: True)
    assert [list(outbox) for event in agent.run("Send") if isinstance(event, ToolStarted)] == [[]]


def test_a_model_error_fails_only_its_turn():
    agent = Agent([add], model=FakeModel(ModelError("No key.", "key"), "Hello."))
    assert (agent.ask("Hi").status, agent.turns[0].error) == ("failed", "No key.")
    assert agent.ask("Hi").status == "done"


def test_request_and_execution_are_apart(send, outbox):
    agent = Agent([send], model=FakeModel(call("send", to="x"), "Hello."))
    request = agent.request_tool("Send")
    assert (request.name, outbox, agent.turns) == ("send", [], [])
    assert (agent.execute_tool_call(request).data, outbox) == ("sent", ["x"])
    assert not agent.execute_tool_call(agent.request_tool("Hi")).success


def test_events_survive_json(send):
    model = FakeModel([call("add", a=1, b=2), call("send", to="x"), call("nope")], "Done.")
    turn = Agent([add, send], model=model, approve=lambda _: True).ask("Go")
    again = Turn(decode(json.loads(json.dumps(encode(event)))) for event in turn.events)
    assert again.events == turn.events
