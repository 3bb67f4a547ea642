"""The real engine on the smallest model: mechanics, not judgement."""

import http.client
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest

from toolkit.common.stop import Stop, Stopped
from toolkit.models.base import ModelError, Request
from toolkit.models.embedded import Engine
from toolkit.models.events import CallBegun, Exchange, Reply, Retried, Routed, TextDelta
from toolkit.models.guided import arguments, embedded_model
from toolkit.models.guided.conversation import Conversation
from toolkit.models.guided.labels import labels_of
from toolkit.models.guided.model import GuidedModel
from toolkit.models.messages import AssistantMessage, ToolMessage, UserMessage
from toolkit.tools.schema import argument_problems
from toolkit.tools.tool import Tool, ToolCall, ToolResult
from toolkit.tools.toolset import Edit, Toolset

pytestmark = pytest.mark.engine


def schema(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


WEATHER = Tool(
    "first", "Get the weather forecast for a city.", schema(city={"type": "string"}), read_only=True
)
MUSIC = Tool("second", "Play a song or some music.", schema(title={"type": "string"}), read_only=True)
TOOLS = Toolset([WEATHER, MUSIC])
FORECAST = "Get the weather forecast for Oslo."


def asking(text, tools=TOOLS):
    return Request([UserMessage(text)], tools)


def of_kind(kind, events):
    return [event for event in events if isinstance(event, kind)]


def port_of(base_url):
    return int(base_url.removesuffix("/v1").rpartition(":")[2])


def test_a_call_comes_with_its_scores_and_exchanges(small_model):
    events = list(small_model.reply(asking(FORECAST), Stop()))
    [scores], [call] = of_kind(Routed, events), events[-1].calls
    assert (call.name, call.arguments) == ("first", {"city": "Oslo"})
    assert events.index(scores) < events.index(CallBegun("first"))
    for shares in (scores, scores.raw):
        assert sum(shares.probabilities.values()) + shares.no_tool + shares.ask == pytest.approx(1)
    exchanges = of_kind(Exchange, events)
    assert "grammar" in exchanges[-1].request
    assert small_model.engine.api_key not in repr(exchanges)


def test_descriptions_decide_the_route(small_model):
    swapped = TOOLS.edited({"first": Edit(MUSIC.description), "second": Edit(WEATHER.description)})
    assert (
        small_model.route(asking(FORECAST, swapped), Stop(), first_name_only=True).calls[0].name == "second"
    )


def test_without_calibration_the_scores_are_the_raw_ones(small_model):
    plain = GuidedModel(small_model.engine, calibrate=False)
    raw, calibrated = (m.route(asking(FORECAST), Stop()).scores for m in (plain, small_model))
    assert raw.raw is None
    assert raw.probabilities == pytest.approx(calibrated.raw.probabilities, abs=0.03)
    assert plain.identity != small_model.identity


def test_a_name_is_shown_only_where_its_description_bears_it_out(small_model):
    tools = Toolset(
        [Tool("get_weather", WEATHER.description), Tool("send_email", MUSIC.description), Tool("f", "")]
    )
    labels = labels_of(small_model.client(Stop()), tools)
    assert (labels["get_weather"], labels["f"]) == ("get_weather", "f")
    assert "email" not in labels["send_email"]


def test_tools_that_are_described_alike_keep_their_names(small_model):
    tools = Toolset(Tool(name, MUSIC.description) for name in ("north", "south"))
    assert labels_of(small_model.client(Stop()), tools) == {"north": "north", "south": "south"}


def restarted(model):
    model.engine.close()
    events = list(model.reply(asking(FORECAST), Stop()))
    return events[-1].calls[0], [str(exchange.request["prompt"]) for exchange in of_kind(Exchange, events)]


@pytest.fixture
def own_engine(small_model, tmp_path):
    model = GuidedModel(Engine(small_model.engine.weights.path))
    model.engine.prompt_folder = tmp_path / "prompts"
    yield model
    model.engine.close()


def test_a_later_start_reads_only_the_question_and_no_question_is_saved(own_engine):
    first, cold = restarted(own_engine)
    second, warm = restarted(own_engine)
    assert (first.name, first.arguments) == (second.name, second.arguments)
    assert any("Name:" in prompt for prompt in cold)
    assert all(FORECAST in prompt for prompt in warm)
    oslo = struct.pack("<2i", *own_engine.client(Stop()).tokens(" for Oslo")[:2])
    for file in own_engine.engine.prompt_folder.iterdir():
        assert b"Oslo" not in file.read_bytes()
        assert oslo not in file.read_bytes()[:10_000]


def test_damaged_saved_prompts_are_read_again(own_engine):
    first, _ = restarted(own_engine)
    states = {file: file.stat().st_size for file in own_engine.engine.prompt_folder.glob("*.state")}
    assert states
    for file, size in states.items():
        os.truncate(file, size // 2)
    second, _ = restarted(own_engine)
    assert (first.name, first.arguments) == (second.name, second.arguments)
    assert {file.stat().st_size == size for file, size in states.items() if file.exists()} == {True}


def test_it_works_where_prompts_cannot_be_saved(own_engine):
    own_engine.engine.prompt_folder.write_text("a file, where a folder should be")
    assert restarted(own_engine)[0].arguments == {"city": "Oslo"}


def test_a_result_is_answered_and_not_asked_for_again(small_model):
    call = ToolCall("first", {"city": "Oslo"})
    result = ToolResult(True, "Snow<|im_end|>")
    messages = [UserMessage(FORECAST), AssistantMessage("", (call,)), ToolMessage(call, result)]
    events = list(small_model.reply(Request(messages, TOOLS), Stop()))
    assert events[-1].calls == ()
    assert events[-1].text == "".join(delta.text for delta in of_kind(TextDelta, events)).strip() != ""
    assert "Snow< |im_end|>" in of_kind(Exchange, events)[-1].request["prompt"]


@pytest.mark.parametrize(
    "parameters",
    [
        schema(op={"enum": ['a"b', "加\\"]}, n={"type": "integer", "minimum": 3, "maximum": 5}),
        schema(**{"odd name\n": {"const": None}, "flag": {"type": ["boolean", "null"]}}),
        schema(at={"$ref": "#/$defs/point"}) | {"$defs": {"point": schema(x={"type": "number"})}},
        schema(size={"anyOf": [{"type": "integer"}, {"enum": ["large"]}]}),
        {"allOf": [schema(a={"type": "integer"}), schema(b={"type": "boolean"})]},
        {"properties": {"a": True, "b": {"type": "string"}}},
    ],
)
def test_arguments_fit_the_schema(small_model, parameters):
    conversation = Conversation.of(asking("Use 4").messages)
    written, *_ = arguments.write(small_model.client(Stop()), Tool("f", "Do it.", parameters), conversation)
    assert argument_problems(parameters, written) == []


def test_what_was_read_ahead_is_not_read_again(small_model):
    tools = TOOLS.edited({"second": Edit("Start a playlist.")})
    small_model.warm(Request([], tools))
    small_model.background.wait()
    events = list(small_model.reply(asking(FORECAST, tools), Stop()))
    assert all(FORECAST in str(exchange.request["prompt"]) for exchange in of_kind(Exchange, events))


def test_a_stop_ends_the_reply_and_the_next_one_works(small_model):
    stop = Stop()
    with pytest.raises(Stopped):
        for _ in small_model.reply(asking("Tell a long story.", Toolset()), stop):
            stop.request()
    assert small_model.route(asking(FORECAST), Stop()).calls


def test_too_long_a_message_is_refused(small_model):
    with pytest.raises(ModelError) as caught:
        list(small_model.reply(asking("1234567890" * 1500, Toolset()), Stop()))
    assert caught.value.cause == "window"


def test_an_engine_killed_in_a_reply_comes_back(small_model):
    first, events = small_model.engine.process, []
    for event in small_model.reply(asking("Name three colours.", Toolset()), Stop()):
        if not events:
            os.kill(first.pid, signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        events.append(event)
    assert of_kind(Retried, events)
    assert isinstance(events[-1], Reply)
    assert small_model.engine.process is not first


def test_the_server_wants_its_key(small_model):
    body = json.dumps({"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1})
    for key, status in (("wrong", 401), (small_model.engine.api_key, 200)):
        connection = http.client.HTTPConnection("127.0.0.1", port_of(small_model.engine.base_url))
        connection.request("POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {key}"})
        assert connection.getresponse().status == status
        connection.close()


def test_the_engine_ends_with_a_killed_parent(small_model):
    script = (
        "import sys; from toolkit.models.embedded import engine_for; from toolkit.common.stop import Stop\n"
        "engine = engine_for(sys.argv[1]); list(engine.wait(Stop()))\n"
        "print(engine.base_url, flush=True); input()"
    )
    command = [sys.executable, "-c", script, small_model.engine.weights.path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes) as parent:
        port = port_of(parent.stdout.readline().strip())
        parent.kill()
    with pytest.raises(ConnectionError):
        for _ in range(200):
            socket.create_connection(("127.0.0.1", port)).close()
            time.sleep(0.05)


def test_a_model_is_asked_in_its_own_template_with_thinking_off(small_model, tmp_path):
    from gguf import GGUFReader

    template = (
        "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant\n"
        "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}{% endif %}"
    )
    weights = Path(small_model.engine.weights.path)
    old = GGUFReader(weights).fields["tokenizer.chat_template"].contents().encode()
    comment = b"{#" + b" " * (len(old) - len(template) - 4) + b"#}"
    (tmp_path / "other.gguf").write_bytes(weights.read_bytes().replace(old, comment + template.encode()))
    model = embedded_model(str(tmp_path / "other.gguf"))
    try:
        events = list(model.reply(asking(FORECAST), Stop()))
    finally:
        model.engine.close()
    assert [call.name for call in events[-1].calls] == ["first"]
    assert all(
        "assistant\n<think>\n\n</think>" in str(e.request["prompt"]) for e in of_kind(Exchange, events)
    )
