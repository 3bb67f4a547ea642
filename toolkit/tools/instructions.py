"""What MCP servers say about using their tools. Each tool carries its server's text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from toolkit.i18n import t
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset


def server_instructions(tools: Iterable[Tool]) -> dict[str, str]:
    """The instructions of each source that has any."""
    return {tool.source: tool.instructions for tool in tools if tool.instructions.strip()}


def with_instructions(tools: Toolset, texts: Mapping[str, str]) -> Toolset:
    """The tools with other instructions for these sources. An empty text switches a source's off."""
    return Toolset(
        replace(tool, instructions=texts[tool.source]) if tool.source in texts else tool for tool in tools
    )


def instructed_prompt(system_prompt: str, tools: Iterable[Tool]) -> str:
    """The system prompt, followed by the instructions of the servers that these tools come from."""
    return "\n\n".join(filter(None, [system_prompt, *headed(server_instructions(tools))]))


def headed(texts: Mapping[str, str]) -> list[str]:
    """Each source's instructions, under a line that says whose they are."""
    return [
        t("tools.instructions", server=source, text=text.strip()) for source, text in texts.items() if text
    ]
