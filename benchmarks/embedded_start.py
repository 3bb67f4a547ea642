"""The whole first turn on the embedded model: ever, after a later launch, and straight after an edit.

    python -m benchmarks.embedded_start

The question comes at once, so nothing is read ahead for it.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from toolkit import Agent
from toolkit.models.embedded import engine_for
from toolkit.models.guided.model import GuidedModel
from toolkit.tools.builtin import builtin_tools
from toolkit.tools.toolset import Edit, Toolset

_QUESTIONS = {
    "calculate": "What's 19 times 23?",
    "get_current_local_time": "How late is it in Berlin?",
    "query_data": "Which product sold the most units?",
    "read_file": "How long was checkout down, according to the daily report?",
}


def seconds(model: GuidedModel, tools: Toolset, question: str) -> float:
    started = time.perf_counter()
    Agent(tools, model=model).ask(question)
    return time.perf_counter() - started


def main() -> None:
    model, tools = GuidedModel(engine_for()), builtin_tools()
    with TemporaryDirectory() as empty:
        model.engine.prompt_folder = Path(empty)
        print(f"{model.name}, first launch: {seconds(model, tools, _QUESTIONS['calculate']):.1f} s")
        model.engine.close()
        print(f"A later launch: {seconds(model, tools, _QUESTIONS['calculate']):.1f} s")
        Agent(tools, model=model).setup.warm()
        model.background.wait()
        times = []
        for name, question in _QUESTIONS.items():
            tools = tools.edited({name: Edit(f"A handy tool. {tools[name].description}")})
            times.append(seconds(model, tools, question))
        each = ", ".join(f"{one:.1f}" for one in times)
        print(f"After an edit of the tool that is called: {sum(times) / len(times):.1f} s ({each})")


if __name__ == "__main__":
    main()
