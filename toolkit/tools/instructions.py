"""What MCP servers say about using their tools. Each tool carries its server's text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from toolkit.i18n import t
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset


def server_id(tool: Tool) -> str:
    """Unlike its label, it differs between two configs that give their servers one name."""
    return f"{tool.id.partition('#')[0]}#"


def with_instructions(tools: Toolset, texts: Mapping[str, str]) -> Toolset:
    """The tools with other instructions for the servers of these ids. An empty text switches them off."""
    return Toolset(
        replace(tool, instructions=texts[server_id(tool)]) if server_id(tool) in texts else tool
        for tool in tools
    )


def instructed_prompt(system_prompt: str, tools: Iterable[Tool]) -> str:
    """The system prompt, followed by the instructions of the servers that these tools come from."""
    sections = headed(dict.fromkeys((tool.source, tool.instructions) for tool in tools))
    return "\n\n".join(filter(None, [system_prompt, *sections]))


def headed(texts: Iterable[tuple[str, str]]) -> list[str]:
    """Each server's instructions, under a line that says whose they are."""
    return [t("tools.instructions", server=label, text=text.strip()) for label, text in texts if text.strip()]
