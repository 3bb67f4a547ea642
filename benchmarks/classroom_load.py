"""A class chatting over Streamlit's real websocket, on a scripted endpoint or the embedded model.

python -m benchmarks.classroom_load                          40 students, ten turns each, 20 to 40 s apart
python -m benchmarks.classroom_load --turns 1 --at-once      all at the same moment
python -m benchmarks.classroom_load --turns 1 --at-once --students 8 --embedded
"""

import argparse
import asyncio
import json
import os
import random
import re
import statistics
import tempfile
import time

import httpx2
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from tests.app_driver import App
from tests.scripted import Scripted, call, text

REQUEST_SECONDS = 0.5
IDLE_SECONDS = 10
PATIENCE_SECONDS = 300
# A student's page polls this seldom when no turn is running.
IDLE_POLL_SECONDS = 5


class Tab:
    """What a browser does on the websocket: it asks for runs, and polls when the page tells it to."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.box_id = ""
        self.answers: dict[str, float] = {}
        self.is_settled = self.is_following_turn = False
        self.polls: dict[str, asyncio.Task[None]] = {}
        self.reader = asyncio.create_task(self._read())

    async def run(self, prompt: str = "", fragment_id: str = "") -> None:
        message = BackMsg()
        state = message.rerun_script
        state.fragment_id, state.is_auto_rerun = fragment_id, bool(fragment_id)
        if prompt:
            state.widget_states.widgets.add(id=self.box_id).chat_input_value.data = prompt
        await self.socket.send(message.SerializeToString())

    async def seen(self, wanted: str) -> float:
        """When the text first arrived. Returns once the page follows no turn."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (self.is_settled and any(wanted in body for body in self.answers)):
                await asyncio.sleep(0.05)
        return min(moment for body, moment in self.answers.items() if wanted in body)

    async def _poll(self, fragment_id: str, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self.run(fragment_id=fragment_id)

    async def _read(self) -> None:
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            kind, element = message.WhichOneof("type"), message.delta.new_element
            if kind == "new_session" and not message.metadata.run.fragment_ids:
                self.is_settled = self.is_following_turn = False
                while self.polls:
                    self.polls.popitem()[1].cancel()
            elif kind == "auto_rerun" and (id := message.auto_rerun.fragment_id) not in self.polls:
                self.polls[id] = asyncio.create_task(self._poll(id, message.auto_rerun.interval))
                self.is_following_turn |= message.auto_rerun.interval < IDLE_POLL_SECONDS
            elif kind == "script_finished":
                self.is_settled = not self.is_following_turn
            elif element.HasField("chat_input"):
                self.box_id = element.chat_input.id
            elif body := element.markdown.body or element.html.body:
                # An answer's figures are marked with their origin.
                self.answers.setdefault(re.sub(r":[\w-]+\[(.*?)\]", r"\1", body), time.perf_counter())


def scripted_model(request: dict) -> object:
    last = request["messages"][-1]
    if last["role"] == "tool":
        return text(f"Answer {json.loads(last['content'])['data']['result']}.", delay=REQUEST_SECONDS)
    return call("calculate", {"expression": last["content"].split(" is ")[1][:-1]}, delay=REQUEST_SECONDS)


async def join(app: App) -> Tab:
    form = {"name": "Student", "code": app.link("code").partition("=")[2]}
    cookie = httpx2.post(f"{app.url}/join", data=form, trust_env=False).cookies["toolglass"]
    url = f"ws://127.0.0.1:{app.port}/_stcore/stream"
    tab = Tab(
        await connect(url, additional_headers={"Cookie": f"toolglass={cookie}"}, proxy=None, max_size=None)
    )
    await tab.run()
    await tab.seen("A model never runs a tool")
    return tab


async def chat(tab: Tab, student: int, args: argparse.Namespace) -> list[float]:
    pauses, seconds = random.Random(student), []
    for turn in range(args.turns):
        await asyncio.sleep(0 if args.at_once else pauses.uniform(20, 40) if turn else pauses.uniform(0, 30))
        started = time.perf_counter()
        await tab.run(f"What is {(student + 1) * 1000} + {turn}?")
        wanted = "Arguments from the model" if args.embedded else f"Answer {(student + 1) * 1000 + turn}."
        arrived = await tab.seen(wanted)
        seconds.append((time.perf_counter() if args.embedded else arrived) - started)
    return seconds


async def measure(app: App, args: argparse.Namespace) -> None:
    server = psutil.Process(app.process.pid)
    tabs = [await join(app) for _ in range(args.students)]
    # One turn first, as a teacher would show it: it loads the libraries and the model.
    await chat(await join(app), 999, argparse.Namespace(turns=1, at_once=True, embedded=args.embedded))
    started = time.perf_counter()
    turns = await asyncio.gather(*(chat(tab, student, args) for student, tab in enumerate(tabs)))
    minutes = (time.perf_counter() - started) / 60
    seconds = sorted(each for student in turns for each in student)
    print(f"{len(seconds)} of {args.students * args.turns} turns, {len(seconds) / minutes:.0f} a minute")
    if args.embedded:
        print(f"A turn took {statistics.median(seconds):.1f} s at the median, {seconds[-1]:.1f} s at most")
        return
    crossed = sum(
        int(body.removeprefix("Answer ")[:-1]) // 1000 != student + 1
        for student, tab in enumerate(tabs)
        for body in tab.answers
        if body.startswith("Answer ") and body[7].isdigit()
    )
    added = [each - 2 * REQUEST_SECONDS for each in seconds]
    print(f"Crossed: {crossed}")
    print(f"Added to a turn: median {statistics.median(added):.2f} s,", end=" ")
    print(f"95th percentile {statistics.quantiles(added, n=20)[-1]:.2f} s, most {added[-1]:.2f} s")
    print(f"Memory: {server.memory_info().rss / 1e6:.0f} MB")
    await asyncio.sleep(1)
    server.cpu_percent()
    await asyncio.sleep(IDLE_SECONDS)
    print(f"With {args.students} idle tabs: {server.cpu_percent():.1f}% of a core")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--turns", type=int, default=10)
    parser.add_argument("--at-once", action="store_true")
    parser.add_argument("--embedded", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Scripted(scripted_model) as server:
        os.environ["TOOLGLASS_HOME"] = home
        model = ["--model", "embedded"] if args.embedded else ["--base-url", server.url, "--model", "test"]
        with App("--classroom", *model) as app:
            asyncio.run(measure(app, args))


if __name__ == "__main__":
    main()
