import re
from dataclasses import replace

import pytest

from tests.fakes import FakeModel, call
from toolkit import Agent
from toolkit.agent import result_view
from toolkit.agent.events import (
    Asked,
    Decision,
    Finished,
    Offered,
    RoundBegun,
    ToolFinished,
    ToolStarted,
    Waiting,
    decode,
    encode,
)
from toolkit.agent.loop import advance
from toolkit.agent.origins import turn_origins
from toolkit.agent.timeline import timeline
from toolkit.agent.trace_view import Arrow, TraceView
from toolkit.agent.transcript_html import transcript_html
from toolkit.agent.turn import Step, Turn
from toolkit.common.stop import Stop
from toolkit.models.events import Reply
from toolkit.tools.tool import Tool, ToolResult
from toolkit.ui.approval import typed_result
from toolkit.ui.argument_fields import fields
from toolkit.ui.markup import answer_markdown


def sums(*expressions):
    return [call("calculate", expression=each) for each in expressions]


def figures(turn, chat=()):
    return [(part.text, part.kind, bool(part.invented)) for part in TraceView(turn, chat).figures().values()]


def test_a_chain_has_a_line_from_the_result_to_the_call_that_used_it():
    turn = Agent(model=FakeModel(*sums("1284*37", "47508/4"), "11,877, or 321.")).ask("1284 * 37, over 4?")
    assert TraceView(turn).links() == [Arrow(1, 3, "47508")]
    assert figures(turn) == [("11,877", "result", False), ("321", "model", True)]
    page = transcript_html("Chain", [turn]).decode()
    assert '<mark class="invented">321</mark>' in page
    assert re.findall(r'class="link"[^>]*><span[^>]*>(.*?)<', page) == ["47508"]


def test_an_id_or_a_date_is_one_figure():
    find = Tool("find", "Find.", function=lambda: "O-8125 on 2027-01-04", read_only=True)
    turn = Agent([find], model=FakeModel(call("find"), "O-8125 comes 2027-01-04.")).ask("When?")
    assert figures(turn) == [("O-8125", "result", False), ("2027-01-04", "result", False)]


def test_a_follow_up_takes_its_operand_from_an_earlier_turn():
    agent = Agent(model=FakeModel(*sums("1284*37"), "Done.", *sums("47508/4"), "Done."))
    agent.ask("1284 * 37?")
    turn = agent.ask("and divided by 4?")
    assert turn_origins(turn, agent.turns).arguments[turn.steps[0].call.id]["expression"].kind == "history"


def test_an_echo_is_no_source():
    turn = Agent(model=FakeModel(*sums("350 + 75"), "You paid 350 and 75: 425.")).ask("What did I pay?")
    assert figures(turn) == [("350", "model", True), ("75", "model", True), ("425", "result", False)]

    find = Tool("find", "Find.", function=lambda order_id: f"No order {order_id}", read_only=True)
    replies = call("find", order_id="A-777"), call("find", order_id="A-777", again=True), "None."
    turn = Agent([find], model=FakeModel(*replies)).ask("Where is my order?")
    assert turn_origins(turn).arguments[turn.steps[1].call.id]["order_id"].invented == ("A-777",)


@pytest.fixture
def overnight():
    """Two calls at once, of which one waits an hour."""
    look, send = call("look"), call("send", to="a@example.com")
    done = ToolResult(True, "ok")
    return Turn(
        [
            Asked("Go", at=0),
            Offered("fake", "native", "", (), 0, ""),
            RoundBegun(at=0),
            Reply(calls=(look, send), at=1),
            Waiting(send.id, "approval", at=1),
            ToolStarted(look.id, True, at=1),
            ToolFinished(look.id, done, at=2),
            Decision(send.id, True, {"to": "b@example.com"}, at=3602),
            ToolStarted(send.id, False, at=3602),
            ToolFinished(send.id, done, at=3603),
            RoundBegun(at=3603),
            Reply("Sent.", at=3604),
            Finished("done", at=3604),
        ]
    )


def test_a_long_wait_is_counted_apart_and_does_not_squash_the_work(overnight):
    line = timeline(overnight)
    assert [(row.work.left, row.work.right) for row in line.rows] == [
        (0, 0.2),
        (0.2, 0.4),
        (0.6, 0.8),
        (0.8, 1),
    ]
    assert (line.rows[2].wait.left, line.rows[2].wait.right) == (0.2, 0.6)
    assert TraceView(overnight).totals() == ["fake (native)", "4.0 s", "60 min waiting for you"]


def test_what_the_user_typed_is_not_made_up(overnight):
    origin = turn_origins(overnight).arguments[overnight.steps[1].call.id]["to"]
    assert (origin.kind, origin.invented) == ("question", ())


def test_events_with_no_times_are_drawn_in_order_with_none(overnight):
    stored = [
        {key: value for key, value in encode(event).items() if key != "at"} for event in overnight.events
    ]
    view = TraceView(Turn(map(decode, stored)))
    starts = [row.work.left for row in view.timeline.rows]
    assert starts == sorted(set(starts))
    assert view.totals() == ["fake (native)"]


def test_a_turn_can_be_drawn_after_every_event(overnight):
    pages = [transcript_html("", [Turn(overnight.events[:count])]).decode() for count in range(1, 14)]
    states = [re.findall(r'class="state (\w+)"', page) for page in pages]
    assert states[3:7] == [
        ["requested"] * 2,
        ["requested", "waiting"],
        ["running", "waiting"],
        ["done", "waiting"],
    ]


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        (ToolResult.failure("denied", ""), "denied"),
        (ToolResult.failure("stopped", ""), "stopped"),
        (ToolResult.failure("unknown", ""), "unknown"),
        (ToolResult.failure("timeout", ""), "unknown"),
        (ToolResult.failure("error", ""), "failed"),
        (ToolResult(True, "sent", reused=True), "reused"),
    ],
)
def test_each_ending_of_a_side_effect_has_its_own_name(result, outcome):
    assert Step(call("send"), started=ToolStarted("", read_only=False), result=result).outcome == outcome


@pytest.mark.parametrize(
    ("data", "line", "is_empty"),
    [
        ({"expression": "6*7", "result": 42}, "42", False),
        ({"rows": [{"a": "x", "n": 1}, {"a": "y", "n": 2}]}, "2 rows: x 1; y 2", False),
        ({"rows": [{"total": None}]}, "total: null", True),
        ({"rows": []}, "0 rows", True),
        ({"name": "Ann", "tags": []}, "name: Ann · tags: 0 rows", False),
        (0, "0", False),
        ("", "nothing", True),
    ],
)
def test_a_result_in_a_line(data, line, is_empty):
    step = Step(call("any", expression="6*7"), result=ToolResult(True, data))
    assert (result_view.line(step), result_view.is_empty(step)) == (line, is_empty)


def test_a_replay_looks_up_afresh():
    total = [1]
    agent = Agent(
        [Tool("sum", "Sum.", function=lambda: total[0], read_only=True)],
        model=FakeModel(call("sum"), "1", call("sum"), "2"),
    )
    first = agent.ask("Sum?").steps[0]
    total[0] = 2
    turn = Turn([Asked("Sum?")])
    list(advance(turn, [], replace(agent.setup, recorded={first.call.signature: first.result}), Stop()))
    assert (turn.steps[0].result.data, turn.steps[0].outcome) == (2, "done")


@pytest.mark.parametrize(
    ("answer", "markdown"),
    [
        (r"So \( \frac{a}{b} \) it is", r"So $$\frac{a}{b}$$ it is"),
        ("\\[\nx^2\n\\]", "\n$$\nx^2\n$$\n"),
        ("where $r_1$ is", "where $$r_1$$ is"),
        ("x*y*z and a**2, but *this* and **that**", r"x\*y\*z and a\*\*2, but *this* and **that**"),
        ("$5 and $10, $HOME/$USER", r"\$5 and \$10, \$HOME/\$USER"),
        (r"`\(x*y\)`", r"`\(x*y\)`"),
    ],
)
def test_maths_is_rendered_and_products_are_left_alone(answer, markdown):
    assert answer_markdown(answer) == markdown


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"type": "integer"}, "12345678901234567890", 12345678901234567890),
        ({"type": "number"}, "NaN", "NaN"),
        ({"type": "string"}, "007", "007"),
        ({"anyOf": [{"type": "boolean"}, {"type": "null"}]}, "false", False),
        ({"enum": ["1", "2"]}, "1", "1"),
        ({"enum": [1, 2]}, "1", 1),
        ({"type": "array", "items": {"type": "string"}}, "a, b\nc\n", ["a, b", "c"]),
        ({"type": "object"}, '{"a": 1}', {"a": 1}),
    ],
)
def test_a_box_gives_the_type_that_the_schema_asks_for(schema, text, value):
    [field] = fields(Tool("any", "", {"properties": {"x": schema}}), {})
    assert field.value(text) == value


def test_a_typed_result_stays_as_typed():
    assert list(map(typed_result, ["null", "1.10", '{"a": 1}'])) == ["null", "1.10", {"a": 1}]
