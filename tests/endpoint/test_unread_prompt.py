import pytest

from tests.scripted import Scripted, text
from toolkit import Agent


@pytest.mark.parametrize(
    ("prompt", "tokens_read", "warning"),
    [("Hi", 40, "never saw the tools"), ("word " * 9000, 4000, "OLLAMA_CONTEXT_LENGTH"), ("Hi", 600, None)],
    ids=["tools dropped", "window cut", "all read"],
)
def test_an_endpoint_that_reads_too_little_is_pointed_out(prompt, tokens_read, warning):
    with Scripted([text("Hello.", usage=(tokens_read, 2))]) as server:
        notices = Agent(model="test", base_url=server.url).ask(prompt).rounds[0].notices
    assert [warning in notice for notice in notices] == ([True] if warning else [])
