import re
from pathlib import Path

from tests.scripted import Scripted, call

ROOT = Path(__file__).parents[2]


def test_the_python_api_examples_run(monkeypatch, capsys):
    def model(request):
        last = request["messages"][-1]
        if last["role"] == "tool":
            return "Done."
        return call(request["tools"][0]["function"]["name"], {"text": last["content"].split()[-1]})

    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python-api.md").read_text("utf-8"), re.DOTALL)
    with Scripted(model) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_MODEL_NAME", "test")
        exec("\n".join(examples), {})
    printed = capsys.readouterr().out.splitlines()
    assert {"done Done.", "ToolFinished", "True HELLO None", "Announced dinner"} <= set(printed)


def test_links_between_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text("utf-8"))
    ]
    assert len(links) > 20
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
