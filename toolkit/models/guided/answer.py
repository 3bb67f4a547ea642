"""The reply in words, once no more calls are needed."""

import re
from collections.abc import Iterator

from toolkit.i18n import t
from toolkit.models.events import Notice, TextDelta
from toolkit.models.guided.client import Client
from toolkit.models.guided.conversation import Conversation, Question
from toolkit.models.guided.memory import ANSWER_SLOT

_MAX_TOKENS = 700
# Greedy decoding can fall into a loop, which it never leaves.
_LOOP = re.compile(r"(.{12,200}?)\1\1$", re.DOTALL)
_LOOP_CHARACTERS = 600


def prompt_for(client: Client, conversation: Conversation) -> str:
    """Results stand in the user's turn, since many chat templates have no place for a tool's."""
    messages = [{"role": "system", "content": conversation.system}] if conversation.system else []
    for question in conversation.earlier:
        messages.append({"role": "user", "content": _with_results(question)})
        messages.append({"role": "assistant", "content": question.answer})
    return client.render([*messages, {"role": "user", "content": _with_results(conversation.current)}])


def answer(client: Client, conversation: Conversation) -> Iterator[TextDelta | Notice]:
    """Failures are reported in fixed words: a small model would make up the missing result."""
    rounds = conversation.current.rounds
    last_round = rounds[-1] if rounds else []
    failures = [t("embedded.call_failed", name=o.name, error=o.text) for o in last_round if not o.success]
    if not failures or len(failures) < len(last_round):
        yield from _write(client, prompt_for(client, conversation))
        failures.insert(0, "")
    if any(failures):
        yield TextDelta("\n\n".join(failures))


def _write(client: Client, prompt: str) -> Iterator[TextDelta | Notice]:
    text, is_cut = "", False
    with client.stream(ANSWER_SLOT, prompt, n_predict=_MAX_TOKENS) as chunks:
        for chunk in chunks:
            if chunk["content"]:
                text += chunk["content"]
                yield TextDelta(chunk["content"])
            if is_cut := chunk.get("stop_type") == "limit" or bool(_LOOP.search(text[-_LOOP_CHARACTERS:])):
                break
    if is_cut:
        yield Notice(t("embedded.answer_cut_off"))


def _with_results(question: Question) -> str:
    results = [
        f"Result of {outcome.name}:\n{outcome.text}" for outcome in question.outcomes if outcome.success
    ]
    if not results:
        return question.text
    return "\n\n".join([*results, f"Using only this, reply briefly to: {question.text}"])
