"""What a loop adds to the bare HTTP exchanges of a turn with one call, on a zero-latency endpoint.

    python -m benchmarks.turn_overhead [--turns 100]

Run it where langchain, langchain-openai, openai-agents and pydantic-ai-slim[openai] are installed too.
All loops stream, and take turns, so that they share any noise. The bare exchanges replay Toolglass's two
requests with `http.client`.
"""

import argparse
import asyncio
import http.client
import json
import statistics
import time
from urllib.parse import urlsplit

from tests.scripted import Scripted, call
from toolkit import Agent, tool

PROMPT, ANSWER = "Add 2 and 3.", "It is 5."
EARLIER = "An earlier question of an ordinary length, about nothing much."


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def script(body):
    last = body["messages"][-1]
    return call("add", {"a": 2, "b": 3}) if PROMPT in str(last["content"]) else ANSWER


def chat(turns):
    earlier = [{"role": "user", "content": EARLIER}, {"role": "assistant", "content": ANSWER}] * turns
    return [*earlier, {"role": "user", "content": PROMPT}]


def toolglass(server, turns):
    agent = Agent([tool(read_only=True)(add)], model="test", base_url=server.url)
    for _ in range(turns):
        agent.ask(EARLIER)

    async def run():
        del agent.turns[turns:]
        return agent.ask(PROMPT).answer

    return run


def bare(server):
    bodies = [json.dumps(body).encode() for body in server.requests[-2:]]
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)

    async def run():
        for body in bodies:
            connection.request("POST", "/v1/chat/completions", body)
            received = connection.getresponse().read()
        return ANSWER if ANSWER.encode() in received else None

    return run


def langchain(server, turns):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    agent = create_agent(ChatOpenAI(model="test", base_url=server.url, api_key="none", streaming=True), [add])

    async def run():
        return agent.invoke({"messages": chat(turns)})["messages"][-1].content

    return run


def openai_agents(server, turns):
    import agents
    from openai import AsyncOpenAI

    agents.set_tracing_disabled(True)
    model = agents.OpenAIChatCompletionsModel("test", AsyncOpenAI(base_url=server.url, api_key="none"))
    agent = agents.Agent(name="test", model=model, tools=[agents.function_tool(add)])

    async def run():
        result = agents.Runner.run_streamed(agent, chat(turns))
        async for _ in result.stream_events():
            pass
        return result.final_output

    return run


def pydantic_ai(server, turns):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(base_url=server.url, api_key="none")
    agent = Agent(OpenAIChatModel("test", provider=provider), tools=[add])
    pair = [ModelRequest([UserPromptPart(EARLIER)]), ModelResponse([TextPart(ANSWER)])]

    async def run():
        async with agent.run_stream(PROMPT, message_history=pair * turns) as result:
            return await result.get_output()

    return run


async def measure(earlier_turns, repeats):
    with Scripted(script) as server:
        ours = toolglass(server, earlier_turns)
        await ours()
        peers = {
            each.__name__: each(server, earlier_turns) for each in (langchain, openai_agents, pydantic_ai)
        }
        loops = {"bare": bare(server), "toolglass": ours, **peers}
        times = {name: [] for name in loops}
        for _ in range(repeats):
            for name, run in loops.items():
                server.requests.clear()
                began = time.perf_counter()
                answer = await run()
                times[name].append((time.perf_counter() - began) * 1000)
                assert answer == ANSWER and len(server.requests) == 2, name
    medians = {name: statistics.median(each) for name, each in times.items()}
    added = {name: median - medians["bare"] for name, median in medians.items()}
    print(f"{earlier_turns * 2} earlier messages, median of {repeats}")
    for name in loops:
        print(f"  {name:14} {medians[name]:6.1f} ms, adds {added[name]:6.1f} ms")
    print(f"  ratio to the quickest peer: {added['toolglass'] / min(added[name] for name in peers):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100)
    turns = parser.parse_args().turns
    for earlier_turns in (0, 100):
        asyncio.run(measure(earlier_turns, turns))
