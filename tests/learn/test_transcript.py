import json
import random
from contextlib import suppress
from html.parser import HTMLParser

import pytest

from tests.fakes import FakeModel, call
from toolkit import Agent
from toolkit.agent.answer_html import answer_html
from toolkit.agent.history import turn_messages
from toolkit.agent.transcript import read_transcript, transcript_json
from toolkit.agent.transcript_html import transcript_html
from toolkit.i18n import InputError
from toolkit.models.messages import openai_message
from toolkit.tools.tool import Tool

MARKUP = '</pre><script>alert(1)</script><img src="http://example.com/a.png"> 你好'


@pytest.fixture
def turns():
    """A finished turn, and one that waits for approval."""
    mail = call("send_email", to="team@example.com", subject="Hi", body="Hi")
    sums = [call("calculate", expression="6*7"), call("calculate", expression="1/0")]
    agent = Agent(model=FakeModel(sums, "答案是 42。", mail))
    return [agent.ask("6*7 和 1/0？"), agent.ask("Mail it")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_transcript_opens_again_with_new_ids(turns, encoding):
    title, [opened, _] = read_transcript(transcript_json("作业", turns).decode().encode(encoding), "a.json")
    assert (title, opened.prompt, opened.answer) == ("作业", turns[0].prompt, "答案是 42。")
    assert [step.result for step in opened.steps] == [step.result for step in turns[0].steps]
    assert opened.id != turns[0].id
    assert opened.steps[0].call.id != turns[0].steps[0].call.id


def test_a_waiting_call_opens_as_cancelled(turns):
    assert turns[1].status == "paused"
    opened = read_transcript(transcript_json("Chat", turns), "a.json")[1][1]
    assert (opened.status, opened.steps[0].result.cause) == ("stopped", "stopped")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<!doctype html>", "not complete JSON"),
        (b"[" * 100_000, "not complete JSON"),
        (b'{"messages": []}', "not a Toolglass transcript"),
        (b'{"format": "toolglass-transcript", "version": 2}', "Update Toolglass"),
        (b'{"format": "toolglass-transcript", "version": 1, "title": "", "turns": []}', "no turns"),
        (b'{"format": "toolglass-transcript", "version": 1, "title": "", "turns": [7]}', "turn 1"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_transcript(data, "a.json")


def test_shuffled_events_are_refused_or_give_a_valid_finished_turn(turns):
    chance, opened = random.Random(5), []
    for _ in range(200):
        document = json.loads(transcript_json("Chat", [chance.choice(turns)]))
        [events] = document["turns"]
        moved = events.pop(chance.randrange(len(events)))
        for _ in range(chance.randrange(3)):
            events.insert(chance.randrange(len(events) + 1), moved)
        with suppress(InputError):
            opened += read_transcript(json.dumps(document).encode(), "a.json")[1]
    assert 10 < len(opened) < 150
    for turn in opened:
        messages = [openai_message(message) for message in turn_messages(turn)]
        asked = [each["id"] for message in messages for each in message.get("tool_calls", [])]
        assert turn.finished
        assert asked == [message["tool_call_id"] for message in messages if message["role"] == "tool"]


def test_in_the_page_text_stays_text():
    echo = Tool(MARKUP, MARKUP, function=lambda text: text, read_only=True)
    turn = Agent([echo], model=FakeModel(call(MARKUP, text=MARKUP), MARKUP)).ask(MARKUP)
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(transcript_html(MARKUP, [turn], {turn.id: (MARKUP, MARKUP)}).decode())
    assert tags.count("details") == 2
    assert not {"script", "img", "link", "a"} & set(tags)
    assert texts.count(MARKUP) >= 8


def test_the_page_draws_an_answers_markdown_maths_and_figures():
    answer = "It is **42**, or \\( \\frac{84}{2} \\).\n\n| a |\n|---|\n| 42 |"
    turn = Agent(model=FakeModel(call("calculate", expression="6*7"), answer)).ask("6*7?")
    page = transcript_html("Chat", [turn]).decode()
    assert '<strong><mark class="result">42</mark></strong>' in page
    assert '<td><mark class="result">42</mark></td>' in page
    assert "<mfrac>" in page


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("x*y*z costs $5 or $10", "<p>x*y*z costs $5 or $10</p>"),
        ("![a](http://example.com/a.png)", "<p>![a](http://example.com/a.png)</p>"),
        ("[a](javascript:alert(1))", "<p>[a](javascript:alert(1))</p>"),
        ("`\\(a<b\\)`", "<code>\\(a&lt;b\\)</code>"),
        ("    \\(a<b\\)", "<pre><code>a&lt;b"),
        ("\\( \\left( a \\)", "<code>\\left( a</code>"),
        ("\\( \\text{<b>} \\)", "<mtext>&lt;b&gt;</mtext>"),
        ("$$\na < b\n$$", 'display="block"><mrow><mi>a</mi><mo>&lt;</mo>'),
        ("\ufdd07\ufdd0", "\ufffd7\ufffd"),
    ],
)
def test_in_an_answer_text_stays_text(answer, shown):
    assert shown in answer_html(answer, {})
