"""A Chinese request in English, which small models understand much better."""

from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.conversation import clip
from toolkit.models.guided.memory import TRANSLATION_SLOT

_EXAMPLE = "Text: 火车几点到成都？\nEnglish: When does the train reach Chengdu?\n\n"
_CHARACTERS = 100


def in_english(client: Client, text: str) -> str:
    def ask() -> str:
        lead = client.render([{"role": "user", "content": "Translate into English."}])
        prompt = f"{lead}{_EXAMPLE}Text: {inert(clip(text, _CHARACTERS))}\nEnglish:"
        with client.stream(TRANSLATION_SLOT, prompt, n_predict=60, stop=["\n"]) as chunks:
            return "".join(chunk["content"] for chunk in chunks).strip()

    return client.memory.remembered(("english", text), ask)
