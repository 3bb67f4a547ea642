"""The other side of the embedded benchmarks: the same weights and engine, asked as the model card says."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download

from toolkit.models.embedded.source import FALLBACK
from toolkit.models.guided.model import GuidedModel
from toolkit.tools.stop import Stop
from toolkit.tools.tool import ToolCall, to_json
from toolkit.tools.toolset import Toolset

_SLOT = "model card"
_MAX_TOKENS = 200
# A reply in prose may still end in a call. One that has shown none by here counts as no tool.
_PROSE_TOKENS = 48


@cache
def _system_prompt() -> str:
    card = Path(hf_hub_download(FALLBACK.id, "README.md")).read_text(encoding="utf-8")
    found = re.search(r'system_prompt = Template\("""(.*?)"""\)', card, re.DOTALL)
    assert found, "the model card no longer has its function-calling prompt"
    return found[1]


class ModelCard:
    """Free greedy decoding. Its prompt has a slot to itself, so it stays read as the guided ones do."""

    def __init__(self, model: GuidedModel) -> None:
        self._model = model
        _system_prompt()

    def first_name(self, prompt: str, tools: Toolset) -> str | None:
        """Decodes only until the choice is known."""
        for count, text in enumerate(self._texts(prompt, tools), 1):
            if named := re.search(r'"name":\s*"([^"]*)"', text):
                return named[1]
            if re.search(r"(^|<tool_call>)\s*\[\s*\]", text) or count >= _PROSE_TOKENS:
                break
        return None

    def calls(self, prompt: str, tools: Toolset) -> list[ToolCall]:
        """Decodes only until the list of calls is whole."""
        for text in self._texts(prompt, tools):
            try:
                listed = json.loads(text.partition("<tool_call>")[2].removesuffix("</"))
                return [ToolCall(call["name"], call["arguments"]) for call in listed]
            except (ValueError, KeyError, TypeError):
                continue
        return []

    def _texts(self, prompt: str, tools: Toolset) -> Iterator[str]:
        client = self._model.client(Stop())
        listed = to_json([{"type": "function", "function": tool.definition} for tool in tools])
        system = _system_prompt().replace("{{ tools }}", listed)
        rendered = client.render([{"role": "system", "content": system}, {"role": "user", "content": prompt}])
        text = ""
        with client.stream(_SLOT, rendered, n_predict=_MAX_TOKENS) as chunks:
            for chunk in chunks:
                text += chunk["content"]
                yield text
