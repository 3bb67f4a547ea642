"""The real app in a child process, and Chromium to use it. Benchmarks use this too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.fakes import until

ROOT = Path(__file__).parents[1]
TOOLGLASS = (sys.executable, "-m", "toolkit")
expect.set_options(timeout=20_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class App:
    """`toolglass serve` with these options. `command` replaces it, and `{port}` in it is filled."""

    def __init__(self, *options, command=None, cwd=None, **environment):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        words = command or [*TOOLGLASS, "serve", "--no-browser", "--port", "{port}", *options]
        self._command = [str(word).replace("{port}", str(self.port)) for word in words]
        self._environment = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
        # Away from the checkout, whose .env may hold a real key.
        self._cwd = cwd or self._environment["TOOLGLASS_HOME"]

    def __enter__(self):
        self._printed = tempfile.TemporaryFile()
        self.process = subprocess.Popen(
            self._command, env=self._environment, cwd=self._cwd, stdout=self._printed
        )
        until(self._is_listening, 60)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(15)
        finally:
            self.process.kill()
            self._printed.close()

    def link(self, kind):
        """The classroom's `code` or `teacher` link, as printed, but on loopback."""

        def printed():
            self._printed.seek(0)
            return re.search(rf"/join\?{kind}=\S+", self._printed.read().decode())

        return self.url + until(printed)[0]

    def _is_listening(self):
        assert self.process.poll() is None, "the app exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def chromium():
    """Chromium or Chrome from PATH or $CHROMIUM, or else Playwright's own, which is downloaded once."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if path is None and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=path, args=quiet)
        yield browser
        browser.close()


def open_page(browser, url, **options):
    page = browser.new_page(**{"viewport": {"width": 1366, "height": 900}, "locale": "en-US", **options})
    page.goto(url)
    return page


def ask(page, prompt):
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(prompt)
    box.press("Enter")


def attach(page, *paths):
    box = page.get_by_test_id("stChatInput")
    box.locator("input[type=file]").set_input_files(paths)
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()


def last_reply(page):
    return page.get_by_test_id("stChatMessage").last


def sidebar_tool(page, name):
    return page.locator(f".st-key-tool-{name}")


def edit_description(page, name, text):
    row = sidebar_tool(page, name)
    row.get_by_role("button", name="Edit").click()
    row.get_by_role("textbox", name="Description").fill(text)
    row.get_by_role("textbox", name="Description").press("Control+Enter")
    expect(row.get_by_text("edited", exact=True)).to_be_visible()
