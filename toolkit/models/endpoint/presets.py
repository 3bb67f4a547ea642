"""Providers' addresses, as starting points that the user can edit."""

import os
from dataclasses import dataclass

from toolkit.models.endpoint.address import is_loopback, same_address


@dataclass(frozen=True)
class Preset:
    name: str
    # The user replaces a part in angle brackets.
    base_url: str
    key_env: str | None = None

    @property
    def needs_key(self) -> bool:
        return not is_loopback(self.base_url)


OPENAI = Preset("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY")
PRESETS = (
    OPENAI,
    Preset("Azure OpenAI", "https://<resource>.openai.azure.com/openai/v1", "AZURE_OPENAI_API_KEY"),
    Preset("DeepSeek", "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    Preset("Qwen", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
    Preset("Qwen (中国)", "https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
    Preset("Kimi", "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY"),
    Preset("Kimi (中国)", "https://api.moonshot.cn/v1", "MOONSHOT_API_KEY"),
    Preset("Zhipu GLM", "https://api.z.ai/api/paas/v4", "ZAI_API_KEY"),
    Preset("Zhipu GLM (中国)", "https://open.bigmodel.cn/api/paas/v4", "ZAI_API_KEY"),
    Preset("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    Preset("Anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    Preset("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    Preset("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    Preset("Ollama", "http://localhost:11434/v1"),
    Preset("vLLM", "http://localhost:8000/v1"),
    Preset("llama.cpp", "http://localhost:8080/v1"),
    Preset("LM Studio", "http://localhost:1234/v1", "LM_API_TOKEN"),
)


def preset_at(url: str) -> Preset | None:
    """The preset with exactly this address. Anyone can own an Azure resource, so that one never matches."""
    return next((preset for preset in PRESETS if same_address(preset.base_url, url)), None)


def key_variable_for(url: str) -> str | None:
    """The variable whose key belongs to this address, if there is one."""
    if same_address(url, os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI.base_url):
        own = preset_at(url)
        if os.environ.get("OPENAI_API_KEY") or not own:
            return OPENAI.key_env
        return own.key_env
    preset = preset_at(url)
    return preset.key_env if preset and preset is not OPENAI else None
