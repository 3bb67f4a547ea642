"""The app in Chromium."""

import random
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Page, expect

from benchmarks.interfaces import inputs
from benchmarks.interfaces.growth import Figures, Row, fresh_home, tenfold, timed
from tests.app_driver import App, ask, chromium, last_reply, open_page
from tests.fakes import until
from tests.scripted import Scripted, call
from toolkit.models.choice import ModelChoice
from toolkit.workspace.host import Host

# Resolves with the time at which the page has painted this text in this element.
PAINTED = """([selector, text]) => new Promise(done => {
  const look = () => [...document.querySelectorAll(selector)].some(e => e.textContent.includes(text))
    ? requestAnimationFrame(() => done(Date.now())) : setTimeout(look, 4);
  look();
})"""
LAST_KEEP_BUTTON = "[class*=st-key-chat-] > :last-child [class*=st-key-keep-] button"
CLICK = """async () => {
  const app = document.querySelector('[data-testid=stApp]'), state = () => app.dataset.testScriptState;
  const heading = () => document.querySelector('[data-testid=stSidebar] h3').textContent;
  const before = heading(), started = performance.now();
  document.querySelector('[data-testid=stSidebar] [class*=st-key-tool-] input[type=checkbox]').click();
  while (heading() === before || state() !== 'notRunning') await new Promise(go => setTimeout(go, 4));
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def saved_chat(server: Scripted, sources: Sequence[str], prompts: Sequence[str]) -> str:
    host = Host(sources, ModelChoice("test", server.url, window=16_000))
    host.owner.settings.change(max_rounds=50)
    chat = host.owner.chat()
    for prompt in prompts:
        host.owner.ask(chat, prompt)
        until(lambda: not chat.is_working)
    host.close()
    return chat.id


def click_milliseconds(page: Page) -> float:
    times = [page.wait_for_timeout(900) or page.evaluate(CLICK) for _ in range(7)]
    return statistics.median(times[1:])


def click(folder: Path) -> Iterator[Row]:
    medians = []
    with Scripted(inputs.one_call) as server, chromium() as browser:
        for turns, extra in [(5, []), (500, []), (5, ["builtin", str(inputs.tool_file(folder, 110))])]:
            fresh_home(folder)
            chat = saved_chat(server, extra, [f"What is 42 * 7, number {each}?" for each in range(turns)])
            # word-match, so that the check of past turns after each click ends at once.
            with App("--model", "word-match", *(f"--tools={each}" for each in extra)) as app:
                page = open_page(browser, f"{app.url}/?chat={chat}")
                expect(last_reply(page)).to_contain_text("294")
                medians.append(click_milliseconds(page))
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


def lab(folder: Path) -> Iterator[Row]:
    def job(count: int) -> Figures:
        figures: Figures = {}
        with App("--model", "word-match") as app:
            page, path = open_page(browser, f"{app.url}/lab"), inputs.case_file(folder, count)
            page.get_by_role("button", name="Import").click()
            with timed(figures, "Lab page: import"):
                page.locator("input[type=file]").set_input_files(path)
                page.get_by_test_id("stDataFrame").wait_for()
            page.keyboard.press("Escape")
            with timed(figures, "Lab page: run and show"):
                page.get_by_role("tab", name="Run").click()
                page.locator(".st-key-run-suite button").click()
                page.locator(".st-key-lab-results").get_by_role("textbox", name="Description").wait_for()
            page.get_by_role("tab", name="Grid").click()
            with timed(figures, "Lab page: a grid of cached replies"):
                page.get_by_role("button", name="Run the grid").click()
                page.get_by_role("row", name="My tools now").filter(has_text="%").wait_for()
            page.close()
        return figures

    with chromium() as browser:
        yield from tenfold(folder, 10_000, "cases", job)


def upload(folder: Path) -> Iterator[Row]:
    def job(megabytes: int) -> Figures:
        figures, path = Figures(), inputs.table_file(folder, megabytes)
        with App("--model", "word-match") as app:
            page = open_page(browser, app.url)
            page.get_by_text("Files").click()
            with timed(figures, "Upload a table and see its preview"):
                page.locator(".st-key-files input[type=file]").set_input_files(path)
                page.get_by_text("Rows: ").first.wait_for(timeout=0)
            page.close()
        page = open_page(browser, "about:blank")
        with ExitStack() as running, timed(figures, "Launch with a table saved"):
            page.goto(running.enter_context(App("--model", "word-match")).url)
            page.evaluate(PAINTED, ["[data-testid=stChatInputTextArea]:enabled", ""])
        page.close()
        return figures

    with chromium() as browser:
        yield from tenfold(folder, 100, "MB", job)


def trace(folder: Path) -> Iterator[Row]:
    """Each call's result has 40 rows."""
    source = str(inputs.orders_file(folder))

    def job(calls: int) -> Figures:
        figures, chat = Figures(), saved_chat(server, [source], [f"Pages {calls}"] * 7)
        with App("--base-url", server.url, "--model", "test", "--tools", source) as app:
            page = open_page(browser, app.url)
            page.evaluate(PAINTED, ["[data-testid=stChatInputTextArea]:enabled", ""])
            with timed(figures, "Open a chat of seven turns"):
                page.goto(f"{app.url}/?chat={chat}")
                page.evaluate(PAINTED, [LAST_KEEP_BUTTON, "Keep as a case"])
            figures["A sidebar click beside them"] = click_milliseconds(page), "ms"
            with timed(figures, "Keep the last as a case"):
                page.locator(LAST_KEEP_BUTTON).first.click()
                page.evaluate(PAINTED, ["[data-testid=stToast]", ""])
            with timed(figures, "Watch one more turn to its end"):
                ask(page, f"Last pages {calls}")
                page.evaluate(PAINTED, ["[data-testid=stText]", "Last pages"])
                page.evaluate(PAINTED, [LAST_KEEP_BUTTON, "Keep as a case"])
            page.close()
        return figures

    with Scripted(inputs.many_calls) as server, chromium() as browser:
        yield from tenfold(folder, 20, "calls a turn", job)


def forms(folder: Path) -> Iterator[Row]:
    def transcript(turns: int) -> Figures:
        figures, chat = (
            Figures(),
            saved_chat(server, [], [f"42 * 7, number {each}?" for each in range(turns)]),
        )
        with App("--model", "word-match") as app:
            page = open_page(browser, f"{app.url}/?chat={chat}")
            page.get_by_role("button", name="Chats").click()
            page.get_by_role("button", name="HTML").wait_for()
            with timed(figures, "Download the HTML transcript"), page.expect_download():
                page.get_by_role("button", name="HTML").click()
            page.close()
        return figures

    def approval(words: int) -> Figures:
        body, figures = inputs.sentence(random.Random(words), words), Figures()
        server.script = [call("send_email", {"to": "team@example.com", "subject": "Hi", "body": body})]
        with App("--base-url", server.url, "--model", "test") as app:
            page = open_page(browser, app.url)
            ask(page, "Mail the team")
            form = page.locator("[class*=st-key-approval-]")
            form.get_by_role("button", name="Approve").wait_for()
            with timed(figures, "The approval form checks an edit"):
                form.get_by_role("textbox").first.fill("team@example")
                page.evaluate(PAINTED, ["[class*=st-key-approval-]", "is not an email address"])
            page.close()
        return figures

    with Scripted(inputs.one_call) as server, chromium() as browser:
        yield from tenfold(folder, 500, "turns", transcript)
        yield from tenfold(folder, 5000, "words of mail", approval)
