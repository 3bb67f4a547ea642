import pytest


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees the developer's data, keys or language."""
    monkeypatch.setenv("TOOLGLASS_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("TOOLGLASS_RANKING", "words")
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL_NAME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Playwright keeps an event loop running in this thread.
    from tests.app_driver import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address in a browser of its own, with no cookies or storage of any other."""
    from tests.app_driver import open_page

    yield lambda url, **options: open_page(browser, url, **options)
    for context in browser.contexts:
        context.close()
