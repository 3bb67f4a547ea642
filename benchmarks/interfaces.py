"""Times the browser, the command line and the Python API, on small and large generated inputs.

python -m benchmarks.interfaces [click] [step] [launch] [commands] [scale] [lab] [restart]
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import expect

from tests.app_driver import ROOT, TOOLGLASS, App, ask, chromium, last_reply, open_page
from tests.fakes import until
from tests.scripted import Scripted, call
from toolkit.models.choice import ModelChoice
from toolkit.workspace.host import Host

Row = tuple[str, str, str]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
SUM = {"expression": "42*7"}
# Resolves with the time at which the page has painted this text in this element.
PAINTED = """([selector, text]) => new Promise(done => {
  const look = () => [...document.querySelectorAll(selector)].some(e => e.textContent.includes(text))
    ? requestAnimationFrame(() => done(Date.now())) : setTimeout(look, 4);
  look();
})"""
CLICK = """async () => {
  const app = document.querySelector('[data-testid=stApp]'), state = () => app.dataset.testScriptState;
  const heading = () => document.querySelector('[data-testid=stSidebar] h3').textContent;
  const before = heading(), started = performance.now();
  document.querySelector('[data-testid=stSidebar] [class*=st-key-tool-] input[type=checkbox]').click();
  while (heading() === before || state() !== 'notRunning') await new Promise(go => setTimeout(go, 4));
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def sentence(chance: random.Random, length: int) -> str:
    return " ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in range(length))


def tool_file(folder: Path, count: int) -> Path:
    chance = random.Random(count)
    tools = [
        {
            "name": f"tool_{number}",
            "description": f"Find {sentence(chance, 8)}. Use when {sentence(chance, 12)}.",
            "input_schema": {
                "type": "object",
                "properties": {
                    name: {"type": "string", "description": sentence(chance, 8)} for name in "abcd"
                },
            },
        }
        for number in range(count)
    ]
    path = folder / f"tools{count}.json"
    path.write_text(json.dumps(tools))
    return path


def case_file(folder: Path, count: int) -> Path:
    chance, path = random.Random(count), folder / "cases.csv"
    path.write_text("prompt,expected\n" + "".join(f"{sentence(chance, 8)},calculate\n" for _ in range(count)))
    return path


def table_file(folder: Path, megabytes: int) -> Path:
    """Nearly every cell differs from all others, so no reading can be reused."""
    chance, path = random.Random(megabytes), folder / "big.csv"
    names = [sentence(chance, 2) for _ in range(1000)]
    with path.open("w") as file:
        file.write("id,name,amount\n")
        for number in range(megabytes * 22_500):
            file.write(f"{number},{' '.join(chance.choices(names, k=2))},{chance.uniform(0, 99999):.2f}\n")
    return path


def one_call(request: dict) -> object:
    return "It is 294." if request["messages"][-1]["role"] == "tool" else call("calculate", SUM)


def click(folder: Path) -> Iterator[Row]:
    medians = []
    with Scripted(one_call) as server, chromium() as browser:
        for turns, extra in [(5, []), (500, []), (5, ["builtin", str(tool_file(folder, 110))])]:
            os.environ["TOOLGLASS_HOME"] = tempfile.mkdtemp(dir=folder)
            host = Host(extra, ModelChoice("test", server.url, window=16_000))
            chat = host.owner.chat()
            for number in range(turns):
                host.owner.ask(chat, f"What is 42 * 7, number {number}?")
                until(lambda chat=chat: not chat.is_working)
            host.close()
            # word-match, so that the check of past turns after each click ends at once.
            with App("--model", "word-match", *(f"--tools={each}" for each in extra)) as app:
                page = open_page(browser, f"{app.url}/?chat={chat.id}")
                expect(last_reply(page)).to_contain_text("294")
                times = [page.wait_for_timeout(900) or page.evaluate(CLICK) for _ in range(9)]
                medians.append(statistics.median(times[1:]))
                page.close()
    for label, median in zip(("500 turns", "117 tools"), medians[1:], strict=True):
        figure = f"{median:.0f} ms against {medians[0]:.0f} ms: {median / medians[0]:.2f}"
        yield f"A sidebar click with {label}, against 5 turns and 7 tools", "1.5", figure


def step(_folder: Path) -> Iterator[Row]:
    left: list[float] = []

    def model(request: dict) -> object:
        if request["messages"][-1]["role"] == "tool":
            time.sleep(1)
            return "Done."
        time.sleep(random.uniform(1, 1.5))
        left.append(time.time())
        return call("calculate", {"expression": f"{len(left)}+1000"})

    with (
        Scripted(model) as server,
        App("--base-url", server.url, "--model", "test") as app,
        chromium() as browser,
    ):
        page, delays = open_page(browser, app.url), []
        for number in range(1, 10):
            ask(page, "Add")
            delays.append(page.evaluate(PAINTED, ["summary", f"{number}+1000"]) - left[-1] * 1000)
            expect(last_reply(page).get_by_role("button", name="Requests")).to_be_visible()
    yield (
        "A call leaves the endpoint → its step is on screen",
        "200 ms",
        f"{statistics.median(delays):.0f} ms",
    )


def launch(folder: Path) -> Iterator[Row]:
    (folder / "one_line.py").write_text("import streamlit as st; st.chat_input()")
    options = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    plain = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        folder / "one_line.py",
        "--server.port={port}",
        *options,
    ]
    seconds: dict[bool, list[float]] = {True: [], False: []}
    with chromium() as browser:
        for is_ours in [True, False] * 3:
            page, started = open_page(browser, "about:blank"), time.perf_counter()
            with App(command=None if is_ours else plain, TOOLGLASS_CACHE=str(folder)) as app:
                page.goto(app.url)
                page.evaluate(PAINTED, ["[data-testid=stChatInputTextArea]:enabled", ""])
                seconds[is_ours].append(time.perf_counter() - started)
                page.close()
    ours, theirs = statistics.median(seconds[True]), statistics.median(seconds[False])
    figure = f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f}"
    yield "Launch → a chat box, against a one-line Streamlit app", "1.5", figure


def spent(*command: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a whole process."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=ROOT, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    # lint's status is 1 when it has findings.
    assert os.waitstatus_to_exitcode(status) <= ("lint" in command), command
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def commands(_folder: Path) -> Iterator[Row]:
    for words in (["--help"], ["lint"], ["export", "--format", "mcp"]):
        seconds = statistics.median(spent(*TOOLGLASS, *words)[0] for _ in range(5))
        yield f"`toolglass {words[0]}`", "0.5 s", f"{seconds:.2f} s"


def scale(folder: Path) -> Iterator[Row]:
    def cases(count: int) -> list[object]:
        return [*TOOLGLASS, "eval", case_file(folder, count), "--model", "word-match", "--json"]

    def tools(count: int) -> list[object]:
        return [*TOOLGLASS, "ask", "Find it", "--model", "word-match", "--tools", tool_file(folder, count)]

    def lint(count: int) -> list[object]:
        return [*TOOLGLASS, "lint", "--tools", tool_file(folder, count)]

    def table(megabytes: int) -> list[object]:
        program = (
            "import pathlib, sys; from toolkit.tools.builtin import *;"
            "files = {'big.csv': check_upload('big.csv', pathlib.Path(sys.argv[1]).read_bytes())};"
            "builtin_tools(BuiltinContext(uploads=files))['query_data'](sql='SELECT sum(amount) FROM big')"
        )
        return [sys.executable, "-c", program, table_file(folder, megabytes)]

    for label, command, size in [
        ("`eval`: 10,000 cases against 1,000", cases, 1000),
        ("`ask`: 1,000 tools against 100", tools, 100),
        ("`lint`: 1,000 tools against 100", lint, 100),
        ("Python API: load and query a 100 MB table against 10 MB", table, 10),
    ]:
        (small_time, small_memory), (time_, memory) = (spent(*command(each)) for each in (size, size * 10))
        figure = f"{time_:.2f} s: {time_ / small_time:.1f}; {memory:.0f} MB: {memory / small_memory:.1f}"
        yield label, "12", figure


def lab(folder: Path) -> Iterator[Row]:
    seconds = []
    with chromium() as browser:
        for count in (1000, 10_000):
            os.environ["TOOLGLASS_HOME"] = tempfile.mkdtemp(dir=folder)
            with App("--model", "word-match") as app:
                page = open_page(browser, f"{app.url}/lab")
                page.get_by_role("button", name="Import").click()
                marks = [time.perf_counter()]
                page.locator("input[type=file]").set_input_files(case_file(folder, count))
                page.get_by_test_id("stDataFrame").wait_for()
                marks.append(time.perf_counter())
                page.keyboard.press("Escape")
                page.get_by_role("tab", name="Run").click()
                page.locator(".st-key-run-suite button").click()
                page.locator(".st-key-lab-results").get_by_role("textbox", name="Description").wait_for()
                marks.append(time.perf_counter())
                seconds.append([after - before for before, after in itertools.pairwise(marks)])
                page.close()
    for label, small, large in zip(("import", "run and show"), *seconds, strict=True):
        yield f"Lab page, {label}: 10,000 cases against 1,000", "12", f"{large:.2f} s: {large / small:.1f}"


def restart(folder: Path) -> Iterator[Row]:
    seconds = []
    with chromium() as browser:
        for megabytes in (10, 100):
            os.environ["TOOLGLASS_HOME"] = tempfile.mkdtemp(dir=folder)
            path = table_file(folder, megabytes)
            with App("--model", "word-match") as app:
                page = open_page(browser, app.url)
                page.get_by_text("Files").click()
                started = time.perf_counter()
                page.locator(".st-key-files input[type=file]").set_input_files(path)
                page.locator(".st-key-files").get_by_role("button", name="Remove", exact=True).wait_for(
                    timeout=0
                )
                uploaded = time.perf_counter() - started
                page.close()
            page, started = open_page(browser, "about:blank"), time.perf_counter()
            with App("--model", "word-match") as app:
                page.goto(app.url)
                page.evaluate(PAINTED, ["[data-testid=stChatInputTextArea]:enabled", ""])
                seconds.append([uploaded, time.perf_counter() - started])
                page.close()
    for label, small, large in zip(("upload", "launch with"), *seconds, strict=True):
        yield f"Browser: {label} a 100 MB table against 10 MB", "12", f"{large:.2f} s: {large / small:.1f}"


def main() -> None:
    parts = {part.__name__: part for part in (commands, scale, launch, step, click, lab, restart)}
    print("| What | At most | Measured |\n|---|---|---|")
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["TOOLGLASS_HOME"] = folder
            for row in parts[name](Path(folder)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
