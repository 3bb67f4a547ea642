"""The ready-made challenge. Its tools' names say nothing, so only a description can tell them apart."""

from string import ascii_lowercase

from toolkit.i18n import entry, t
from toolkit.lab.cases import Case
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset


def ready_made() -> tuple[Toolset, list[Case]]:
    prompts: dict[str, list[str]] = entry("classroom.cases")
    jobs = [job for job in prompts if job != "none"]
    names = {job: f"tool_{letter}" for job, letter in zip(jobs, ascii_lowercase, strict=False)}
    tools = Toolset(Tool(name, t("classroom.vague")) for name in names.values())
    return tools, [Case(prompt, names.get(job, job)) for job in prompts for prompt in prompts[job]]
