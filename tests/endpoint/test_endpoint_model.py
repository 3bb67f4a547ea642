import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest

from tests.scripted import Answer, Scripted, call, calls, chunk, error, raw, text
from toolkit import Agent
from toolkit.common.stop import Stop
from toolkit.i18n import InputError
from toolkit.models.base import ModelError
from toolkit.models.check import check_connection, list_models
from toolkit.models.choice import ModelChoice
from toolkit.models.embedded import engine_for
from toolkit.models.endpoint import client, retry, transport
from toolkit.models.events import Exchange, Progress, TextDelta
from toolkit.models.json_text import find_objects
from toolkit.tools.tool import Tool

KEY = "sk-canary-0123456789"
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = Tool(
    "weather", "Get the weather. 查询天气。", SCHEMA, lambda city: f"Sun in {city}", read_only=True
)
OSLO = {"city": "Oslo"}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_WAIT_SECONDS", 0.005)


def agent(server, tools=(WEATHER,), **options):
    return Agent(tools, model="test", base_url=server.url, **options)


def test_a_key_goes_only_to_its_own_address(monkeypatch):
    with Scripted() as own, Scripted() as other:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_ORG_ID", KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
        monkeypatch.setenv("OPENAI_BASE_URL", own.url + "/")
        agent(own).ask("Hi")
        agent(other).ask("Hi")
        named = ModelChoice.resolve("test", own.url, "OPENAI_API_KEY")
        Agent([], model=replace(named, base_url=other.url).open()).ask("Hi")
        own.script = [Answer(body={}, status=307, headers={"Location": f"{other.url}/chat/completions"})]
        assert "redirect" in agent(own).ask("Hi").error
    assert own.headers[0]["authorization"] == f"Bearer {KEY}"
    assert len(other.headers) == 2
    assert KEY not in repr([other.headers, asdict(named)])


def test_keys_are_never_shown():
    with Scripted([error(401, f"Bad key {KEY}")]) as server:
        turn = agent(server, api_key=KEY).ask("Hi")
    assert turn.finished.cause == "key"
    assert any(isinstance(event, Exchange) for event in turn.events)
    assert KEY not in repr(turn.events)
    for url in (f"{server.url}?key={KEY}", server.url.replace("//", f"//me:{KEY}@")):
        with pytest.raises(InputError) as raised:
            ModelChoice.resolve("test", url)
        assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (call("ping"), None),
        (error(400, "API key not valid."), "key"),
        (error(404, "Not Found"), "address"),
        (Answer(body=b"<html>Welcome</html>"), "address"),
        (error(404, "The model `x` does not exist"), "model"),
        (error(400, "gemma does not support tools"), "no_tool_support"),
        (error(404, "No endpoints found that support tool use"), "no_tool_support"),
        (error(500, "tools param requires --jinja flag"), "no_tool_support"),
        (error(429, "Check your plan", code="insufficient_quota"), "quota"),
        (error(429, "Limit reached: requests per day"), "quota"),
        (error(400, "Tool daily_sales is not permitted for this project"), "other"),
    ],
)
def test_the_connection_test_names_the_cause(answer, cause):
    with Scripted([answer], models=["b", "a"]) as server:
        assert check_connection(ModelChoice("test", server.url).open()).cause == cause
        assert list_models(server.url) == ["a", "b"]
    assert len(server.requests) == 1


@pytest.mark.parametrize("answer", [text("Late", delay=60), raw([chunk({"content": "So"})], end="hang")])
def test_stop_hangs_up(answer):
    stop = Stop()

    def script(_):
        threading.Timer(0.05, stop.request).start()
        return answer

    with Scripted(script) as server:
        assert agent(server).ask("Hi", stop).status == "stopped"
        assert server.hung_up.wait(10)


def test_a_rate_limit_waits_visibly_and_can_be_stopped():
    stop = Stop()
    with Scripted([error(429, "Slow down", details=[{"retryDelay": "40s"}])]) as server:
        chat = agent(server)
        for event in chat.run("Hi", stop):
            if isinstance(event, Progress) and "rate limit" in event.message:
                stop.request()
    assert (chat.turns[-1].status, len(server.requests)) == ("stopped", 1)


@pytest.mark.parametrize(
    "message",
    ["Allocated quota exceeded, please increase your quota limit.", "Over quota: error-code#token-limit"],
)
def test_a_limit_for_each_minute_is_waited_out_whatever_its_code(message):
    with Scripted([error(429, message, code="insufficient_quota"), "Fine."]) as server:
        assert agent(server).ask("Hi").answer == "Fine."


def test_a_list_of_models_that_wants_anthropics_headers():
    def models(headers):
        is_known = headers.get("x-api-key") == KEY and "anthropic-version" in headers
        return ["a"] if is_known else error(401, "Invalid bearer token")

    with Scripted(models=models) as server:
        assert list_models(server.url, KEY) == ["a"]
        with pytest.raises(ModelError, match="refused the key"):
            list_models(server.url, "wrong")


def test_keep_alive_events_are_passed_over():
    noise = [b"event: ping\n\n", b"data: keep-alive\n\n", b"retry: 3000\n\n", b": waiting\n\n"]
    with Scripted([raw([*noise, *text("Fine.").chunks])]) as server:
        assert agent(server).ask("Hi").answer == "Fine."


def test_a_stream_under_another_content_type():
    lines = "".join(f"data: {json.dumps(each)}\n\n" for each in text("Fine.").chunks)
    with Scripted([Answer(body=lines.encode())]) as server:
        assert agent(server).ask("Hi").answer == "Fine."


def test_one_whole_body_in_place_of_a_stream():
    body = {"choices": [{"message": {"content": "Fine."}, "finish_reason": "stop"}]}
    with Scripted([Answer(body=body), Answer(body={"error": {"message": "No credit balance"}})]) as server:
        assert agent(server).ask("Hi").answer == "Fine."
        assert agent(server).ask("Hi").finished.cause == "quota"


@pytest.mark.parametrize("finish", ["length", "content_filter", "error", None])
def test_a_reply_that_fails_right_after_the_name_is_no_route(finish, monkeypatch):
    monkeypatch.setattr("toolkit.models.endpoint.model.LINGER_SECONDS", 10)
    with Scripted([raw([*call("weather", OSLO).chunks[:-1], chunk(finish=finish)])]) as server:
        setup = agent(server).setup
        with pytest.raises(ModelError) as failure:
            setup.model.route(setup.first_request("Hi"), Stop(), first_name_only=True)
    assert failure.value.cause == "cut_off"


def test_many_routes_back_off_and_hang_up_at_the_name():
    count = itertools.count()
    endless = raw(call("weather", OSLO, preamble="Let me look.").chunks[:2], end="hang")
    with Scripted(lambda _: error(429) if next(count) < 30 else endless) as server:
        setup = agent(server).setup
        request = setup.first_request("Hi")
        with ThreadPoolExecutor(16) as pool:
            routes = pool.map(lambda _: setup.model.route(request, Stop(), first_name_only=True), range(32))
        assert [route.calls[0].name for route in routes] == ["weather"] * 32
        assert server.hung_up.wait(10)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (text("Late", delay=60), "sent nothing"),
        (raw(itertools.repeat(b": ping\n\n"), gap=0.02), "sent nothing"),
        (raw(itertools.repeat(chunk({"content": "a"})), gap=0.02), "still incomplete"),
        (raw(itertools.repeat(b"a" * 50_000)), "passed the limit"),
        (raw(call("weather", OSLO).chunks[:2], end="reset"), "partway"),
        (raw([b'data: {"choices": [\n\n']), "could not be read"),
    ],
)
def test_a_fault_is_named_and_the_next_turn_works(fault, said, monkeypatch):
    with Scripted(["Ready.", fault, "Fine."]) as server:
        chat = agent(server)
        chat.ask("Hi")
        with monkeypatch.context() as patch:
            patch.setattr(chat.setup.model.endpoint, "silence_seconds", 0.5)
            patch.setattr(transport, "REPLY_SECONDS", 1.0)
            patch.setattr(client, "MAX_REPLY_BYTES", 200_000)
            turn = chat.ask("Hi")
        assert said in turn.error and not turn.steps
        assert chat.ask("Again").answer == "Fine."


@pytest.mark.parametrize("protocol", ["native", "prompted"])
@pytest.mark.parametrize("finish", ["length", "content_filter", "error", None])
def test_an_unfinished_answer_fails_and_its_text_is_kept(finish, protocol):
    partial = "Use `sun` or [rain] and"
    with Scripted([raw([chunk({"content": partial}), chunk(finish=finish)])]) as server:
        chat = agent(server, protocol=protocol)
        turn = chat.ask("Hi")
        for first_name_only in (False, True):
            with pytest.raises(ModelError, match="incomplete"):
                chat.setup.model.route(
                    chat.setup.first_request("Hi"), Stop(), first_name_only=first_name_only
                )
    assert (turn.status, turn.finished.cause, turn.answer) == ("failed", "cut_off", partial)


@pytest.mark.parametrize("protocol", ["native", "prompted"])
def test_a_plain_value_is_converted_without_another_round(protocol):
    tool = Tool(
        "count", "Count.", {"properties": {"n": {"type": "integer"}}}, lambda n: n + 1, read_only=True
    )
    asks = (
        call("count", {"n": "50"}) if protocol == "native" else '{"tool": "count", "arguments": {"n": "50"}}'
    )
    with Scripted([asks, "Done."]) as server:
        [step] = agent(server, [tool], protocol=protocol).ask("Hi").steps
    assert (step.result.data, len(server.requests)) == (51, 2)
    assert [str(each) for each in step.call.conversions] == ['Converted: n was sent as the text "50".']


def test_a_window_refusal_makes_the_next_turn_fit():
    refusal = error(400, "This model's maximum context length is 2,048 tokens.")
    with Scripted(lambda body: refusal if len(json.dumps(body)) > 8200 else "OK") as server:
        chat = agent(server)
        assert [chat.ask("word " * 900).status for _ in range(3)] == ["done", "failed", "done"]


def test_forbidden_names_are_mapped_and_bad_json_goes_back():
    tools = [replace(WEATHER, name=name) for name in ("a.b", "a_b", "天气", "1" * 70)]

    def script(body):
        names = [each["function"]["name"] for each in body["tools"]]
        requested = [*((name, OSLO) for name in names), ("a_b", "{city: 1}")]
        return calls(*requested) if len(body["messages"]) == 2 else "OK"

    with Scripted(script) as server:
        *good, bad = agent(server, tools).ask("Hi").steps
    assert [step.call.name for step in good if step.result.success] == [tool.name for tool in tools]
    assert bad.result.cause == "bad_json"
    for each in server.requests[0]["tools"]:
        name = each["function"]["name"]
        assert name.isascii() and name.isidentifier() and len(name) <= 64


def test_the_responses_api_takes_over_when_needed():
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "abc"}
    item = {"type": "function_call", "call_id": "call_1", "name": "weather", "arguments": ""}
    remark = {"type": "message", "phase": "commentary", "content": [{"text": "Looking."}]}
    done = {"type": "response.completed", "response": {"status": "completed", "output": []}}
    asks = [
        {"type": "response.output_item.done", "output_index": 0, "item": thought},
        {"type": "response.output_item.added", "output_index": 1, "item": item},
        {"type": "response.function_call_arguments.delta", "output_index": 1, "delta": json.dumps(OSLO)},
        {"type": "response.output_item.done", "output_index": 2, "item": remark},
    ]
    answers = [{"type": "response.output_text.delta", "output_index": 0, "delta": "Sunny."}]
    refusal = error(400, "Function tools are not supported with it.", param="reasoning_effort")
    with Scripted([refusal, refusal, raw([*asks, done]), raw([*answers, done], end="close")]) as server:
        assert agent(server).ask("Hi").answer == "Sunny."
    assert server.requests[1]["reasoning_effort"] == "none"
    assert server.paths[2:] == ["/v1/responses"] * 2
    kept, said, asked, result = server.requests[3]["input"][2:]
    assert said == {"role": "assistant", "content": "Looking.", "phase": "commentary"}
    assert (kept, asked["call_id"], result["call_id"]) == (thought, "call_1", "call_1")
    assert "Sun in Oslo" in result["output"]


@pytest.mark.parametrize("protocol", ["native", "prompted"])
def test_markup_is_never_shown_as_the_answer(protocol):
    written = 'Looking. <tool_call>{"name": "weather", "arguments": {"city": "Oslo"}}</tool_call>'
    with Scripted([text(written, pieces=len(written)), "!"]) as server:
        turn = agent(server, protocol=protocol).ask("Hi")
    assert "".join(event.text for event in turn.events if isinstance(event, TextDelta)) == "Looking. !"
    assert turn.steps[0].result.data == "Sun in Oslo"


def test_prompted_feeds_errors_back_three_times():
    good = 'Sure:\n```json\n{"tool": "weather", "arguments": {"city": "Oslo"}}\n```'
    wrong = '{"tool": "weather", "arguments": {}}'
    script = [error(400, "invalid temperature"), '{"tool": "weather", "argu', wrong, good, "Sunny.", wrong]
    with Scripted(script) as server:
        chat = agent(server, protocol="prompted")
        assert chat.ask("Hi").answer == "Sunny."
        assert "3 tries" in chat.ask("Again").error
    assert [body.get("temperature") for body in server.requests] == [0, *[None] * 7]
    assert "city" in server.requests[3]["messages"][-1]["content"]
    assert not any("tools" in body for body in server.requests)


def test_the_finder_finds_json_in_any_prose():
    rng = random.Random(0)
    for _ in range(300):
        value = {"tool": "".join(rng.choices('a{}"\\`\n天', k=8)), "arguments": {"n": [rng.random(), {}]}}
        before, after = ("".join(rng.choices(["```", "{x", "] ", "it's", "\n"], k=4)) for _ in range(2))
        written = before + json.dumps(value, indent=rng.choice([None, 2])) + after
        assert [found for found, _ in find_objects(written)] == [value]


@pytest.mark.parametrize(
    ("prompt", "city"), [("Weather in New York?", "New York"), ("北京的天气怎么样？", "北京")]
)
def test_word_match(prompt, city):
    chat = Agent([Tool("clock", "Tell the time."), WEATHER], model="word-match")
    turn = chat.ask(prompt)
    assert turn.steps[0].call.arguments == {"city": city}
    assert "not a language model" in turn.answer
    assert chat.request_tool("Hello") is None


@pytest.mark.parametrize("seed", range(8))
def test_every_request_is_a_valid_sequence(seed):
    rng = random.Random(seed)

    def script(body):
        entry = {"id": f"{body['model']}:0", "function": {"name": "weather", "arguments": json.dumps(OSLO)}}
        stateful = raw([chunk({"reasoning_content": body["model"], "tool_calls": [entry]}, "stop")])
        mixed = calls(("send", OSLO), ("no.such", "[1]"), ("weather", {"city": "x" * 900}))
        return rng.choice([stateful, stateful, mixed, "word " * 200, "", error(400), call("send", '{"ci')])

    with Scripted(script) as server:
        choices = [("a", "native"), ("b", "native"), ("c", "prompted")]
        models = [ModelChoice(name, server.url, protocol=how, window=2500).open() for name, how in choices]
        tools = [WEATHER, replace(WEATHER, name="send", read_only=False)]
        chat = agent(server, tools)
        for _ in range(20):
            chat.setup = replace(chat.setup, model=rng.choice(models))
            chat.approve = rng.choice([None, lambda _: rng.random() < 0.5])
            stop, stop_at = Stop(), rng.randrange(25)
            for position, _ in enumerate(chat.run("Hi", stop)):
                if position == stop_at:
                    stop.request()
    assert len(server.requests) > 10
    follows = {"system": ["user"], "user": ["assistant"], "assistant": ["user"], "tool": ["assistant"]}
    for body in server.requests:
        unanswered, seen = [], []
        for before, message in itertools.pairwise(body["messages"]):
            assert message["role"] in (["tool"] if unanswered else follows[before["role"]])
            assert message["content"] or message["tool_calls"]
            assert message.get("reasoning_content", body["model"]) == body["model"]
            if unanswered:
                assert message["tool_call_id"] == unanswered.pop(0)
            else:
                unanswered = [each["id"] for each in message.get("tool_calls", [])]
                seen += unanswered
        assert not unanswered and len(set(seen)) == len(seen)
        assert all(id_.startswith(body["model"]) for id_ in seen if ":" in id_)


@pytest.mark.engine
@pytest.mark.parametrize("protocol", ["native", "prompted"])
def test_a_real_llama_cpp_server(protocol):
    name = "hf:HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0"
    if not engine_for(name).is_downloaded:
        pytest.skip("the smallest model is not downloaded")
    turn = Agent([WEATHER], model=name, protocol=protocol, max_rounds=2).ask("What is the weather in Oslo?")
    # So small a model may write no usable call, but the server must take every request.
    exchanges = [event for event in turn.events if isinstance(event, Exchange)]
    assert exchanges and all("choices" in exchange.response[0] for exchange in exchanges)
    assert turn.rounds[0].reply.usage.prompt_tokens > 0 if turn.rounds[0].reply else "3 tries" in turn.error
