import pytest

from tests.fakes import FakeModel, call
from tests.scripted import Scripted
from toolkit import Agent, tool
from toolkit.agent.doctor import diagnose
from toolkit.agent.turn import Turn
from toolkit.common.numbers import Numbers, stated_numbers
from toolkit.i18n import LANGUAGES, speaking
from toolkit.models.base import ModelError
from toolkit.models.events import Reply, Routed
from toolkit.tools.tool import Tool, ToolCall

SUM = call("calculate", expression="42*7")


def kinds(turn, chat=()):
    findings = diagnose(turn, chat).findings
    for language in LANGUAGES:
        with speaking(language):
            assert all(each.cause and each.fix and "{" not in each.fix for each in findings)
    return [finding.kind for finding in findings]


def turn_of(prompt, *replies, tools=None, **options):
    return Agent(tools, model=FakeModel(*replies), **options).ask(prompt)


def test_a_healthy_turn_passes_all_three_checks():
    turn = turn_of("What is 42 * 7?", SUM, "42 × 7 = 294.")
    assert kinds(turn) == []
    assert set(diagnose(turn).checks.values()) == {"passed"}


@pytest.mark.parametrize(
    ("replies", "expected", "failed_check"),
    [
        (["It is 300."], ["no_call"], "chosen"),
        (['{"name": "calculate", "arguments": {}}'], ["call_as_text"], "chosen"),
        ([call("multiply"), "Sorry."], ["unknown_tool"], "chosen"),
        ([ToolCall("calculate", {}, unparsed="{4"), "Sorry."], ["bad_json"], "chosen"),
        ([call("calculate", expression=["42"]), "Sorry."], ["bad_arguments"], "chosen"),
        ([ModelError("No key.", "key")], ["key"], "chosen"),
        ([call("calculate", expression="42/0"), "Sorry."], ["error"], "ran"),
        ([call("calculate", expression="42*7") for _ in range(3)], ["repeated"], "ran"),
        ([call("calculate", expression="42" + "*7" * n) for n in range(8)], ["rounds"], "ran"),
        ([SUM, "It is 294, or 295."], ["unsupported"], "grounded"),
        ([SUM, "I cannot work out 42 * 7."], ["ignored"], "grounded"),
        ([SUM, "答案是 249。"], ["unsupported", "ignored"], "grounded"),
    ],
)
def test_each_failure_is_named_under_its_check(replies, expected, failed_check):
    turn = turn_of("What is 42 * 7?", *replies)
    assert kinds(turn) == expected
    assert [check for check, state in diagnose(turn).checks.items() if state == "failed"] == [failed_check]


def query(condition, columns="SUM(units)"):
    return call("query_data", sql=f"SELECT {columns} FROM sales WHERE {condition}")


@pytest.mark.parametrize(
    ("prompt", "replies", "expected"),
    [
        ("What did I spend?", [call("calculate", expression="3+4"), "7."], ["invented"]),
        ("Units over 9000?", [query("units > 9000"), "None."], ["empty"]),
        ("Monitors sold?", [query("product = 'Monitor' AND region = 'East'", "1"), "1."], ["unasked"]),
        ("Monitors sold?", [query("product = 'Monitor'", "1"), "1."], []),
        ("Which regions?", [query("true", "DISTINCT region"), "North and South."], ["left_out"]),
        ("Which region is first?", [query("true", "DISTINCT region"), "North."], []),
        ("12 plus 3 times 5?", [call("calculate", expression="12+3"), "15."], ["unused"]),
        ("42 * 7 是多少？", [SUM, "The result is 294."], ["language"]),
        ("Who scored best?", ["I don't have access to that."], ["no_access"]),
        ("Will you send an email for me?", ["To which address?"], []),
    ],
)
def test_a_turn_in_which_nothing_failed_may_still_be_doubted(prompt, replies, expected):
    assert kinds(turn_of(prompt, *replies)) == expected


@pytest.mark.parametrize(
    ("prompt", "expected"), [("Track Ann's order?", ["asked_for_id"]), ("Track my order?", [])]
)
def test_asking_for_an_id_is_a_fault_only_if_there_was_something_to_look_it_up_by(prompt, expected):
    track = Tool("track", "Track an order.", {"properties": {"order_id": {}}})
    assert kinds(turn_of(prompt, "What is its id?", tools=[track])) == expected


def test_a_call_that_the_model_thought_unlikely():
    events = turn_of("42 * 7?", SUM, "294.").events
    events.insert(events.index(Reply(calls=(SUM,))), Routed({"calculate": 0.4, "read_file": 0.3}, 0.3))
    assert kinds(Turn(events)) == ["unsure"]


def test_a_number_beyond_the_cut_is_one_the_model_never_read():
    long = Tool("read", "Read.", function=lambda: "word " * 50 + "731", read_only=True, max_result_chars=20)
    assert kinds(turn_of("Read it", call("read"), "The word is 731.", tools=[long])) == ["cut", "unsupported"]


def test_a_tool_without_its_key_is_told_from_other_exceptions():
    @tool(read_only=True)
    def search() -> str:
        return {}["SEARCH_TOKEN"]

    assert kinds(turn_of("Find it", call("search"), "Sorry.", tools=[search])) == ["tool_key"]


def test_json_by_prompt_that_never_parses():
    with Scripted(['{"tool": "calculate", "arguments": {']) as server:
        turn = Agent(model="test", base_url=server.url, protocol="prompted").ask("42 * 7?")
    assert kinds(turn) == ["unusable"]


def test_a_result_may_be_spelt_out():
    assert kinds(turn_of("What is 12 / 4?", call("calculate", expression="12/4"), "Three.")) == []


@pytest.mark.parametrize("answer", ["Yes, it is.", "是的。"])
def test_a_yes_or_no_need_not_repeat_the_result(answer):
    assert kinds(turn_of("Is 42 * 7 above 200?", SUM, answer)) == []


def test_a_denial_is_no_fault():
    mail = call("send_email", to="team@example.com", subject="Hi", body="Hi")
    assert kinds(turn_of("Mail team@example.com", mail, "Not sent.", approve=lambda _: False)) == []


def test_a_follow_up_may_rest_on_an_earlier_result():
    agent = Agent(model=FakeModel(SUM, "294.", "42 * 7 was 294."))
    agent.ask("42 * 7?")
    assert kinds(agent.ask("What was 42 * 7 again?"), agent.turns) == []


@pytest.mark.parametrize(
    ("language", "prompt", "likely"),
    [
        ("en", "What's the weather in Oslo?", "get_weather"),
        ("en", "What time is it?", "get_current_local_time"),
        ("zh", "北京天气怎么样？", "get_weather"),
        ("zh", "123乘以456是多少", "calculate"),
        ("en", "Hello! How are you?", None),
        ("en", "I had a lovely time", None),
        ("en", "Why does the weather change?", None),
        ("en", "Who won the war of 1939-1945?", None),
        ("zh", "今天心情像下雨", None),
    ],
)
def test_a_call_is_missed_only_where_the_question_points_to_a_tool(language, prompt, likely):
    with speaking(language):
        findings = diagnose(turn_of(prompt, "Well.")).findings
    assert [finding.details["name"] for finding in findings] == ([likely] if likely else [])


@pytest.mark.parametrize(
    ("answer", "source", "is_supported"),
    [
        ("1,234,567.50", "1234567.5", True),
        ("about 3.14", "3.14159", True),
        ("0.66 or 0.67", "0.666666", True),
        ("25%", "0.25", True),
        ("1.2 million, 123万", "1234567", True),
        ("1.27 × 10^30", "1267650600228229401496703205376", True),
        ("3:04 PM on January 2", "2027-01-02 15:04:09", True),
        ("1. first\n2. second: ２９４", "294", True),
        ("120 and 340", "[120,340]", True),
        ("294.", "249", False),
        ("3.15", "3.14159", False),
        ("3,360,675,291", "3360675290", False),
        ("1267650600228229401496703205377", "1267650600228229401496703205376", False),
        ("29", "294", False),
    ],
)
def test_a_number_may_be_reworded_but_not_changed(answer, source, is_supported):
    assert all(number in Numbers(source) for number in stated_numbers(answer)) == is_supported


def test_a_million_digits_are_checked_like_any_number():
    assert kinds(turn_of("42 * 7?", SUM, "294 " + "8" * 1_100_000)) == ["unsupported"]
