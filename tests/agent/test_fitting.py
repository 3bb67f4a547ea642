import json

from tests.fakes import FakeModel, call
from toolkit import Agent, Tool
from toolkit.common.words import estimate_tokens


def small_model(*replies, window=1000):
    model = FakeModel(*replies)
    model.window = window
    return model


def test_old_turns_are_summarised_then_left_out_and_recent_ones_stay_whole():
    model = small_model(*(f"answer {n} " + "word " * 150 for n in range(30)))
    agent = Agent([], model=model)
    for n in range(30):
        turn = agent.ask(f"question {n}")
    fit, contents = turn.rounds[0].fit, [message.text for message in model.requests[-1].messages]
    assert fit.turns_summarised > 0
    assert contents[1] == f"question {fit.turns_left_out}"
    assert contents[2].endswith("…")
    assert contents[-2] == agent.turns[-2].answer
    assert estimate_tokens("".join(contents)) < model.window


def test_a_result_larger_than_the_window_is_cut_to_fit():
    model = small_model(call("dump"), "Done.")
    turn = Agent([Tool("dump", "", function=lambda: "字" * 3000, read_only=True)], model=model).ask("Dump")
    assert turn.rounds[1].fit.results_shortened
    assert "of 3000" in json.loads(model.requests[-1].messages[-1].text)["cut"]


def test_a_message_larger_than_the_window_fails_clearly_and_the_next_works():
    agent = Agent([], model=small_model("Hello."))
    assert "window" in agent.ask("word " * 5000).error
    assert agent.ask("Hi").answer == "Hello."


def test_too_many_tools_are_shortlisted_in_english_and_chinese():
    fillers = [Tool(f"filler_{n}", f"Count the widgets of kind {n}.") for n in range(200)]
    tools = [*fillers, Tool("listInvoices", "Show unpaid bills."), Tool("weather", "查询城市的天气预报")]
    model = FakeModel("a", "b", "c")
    agent = Agent(tools, model=model)
    for prompt, wanted in [
        ("Find my invoice", "listInvoices"),
        ("And last year?", "listInvoices"),
        ("北京的天气怎么样", "weather"),
    ]:
        offered = agent.ask(prompt).offered
        assert wanted in model.requests[-1].tools
        assert (len(offered.definitions), offered.tools_available) == (20, 202)
