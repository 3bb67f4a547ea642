"""The reply in words, once no more calls are needed."""

from collections.abc import Iterator

from toolkit.i18n import t
from toolkit.models.events import Notice, TextDelta
from toolkit.models.guided.client import GAP, Client, is_looping
from toolkit.models.guided.conversation import Conversation, Outcome, Question, clip
from toolkit.models.guided.memory import ANSWER_SLOT
from toolkit.tools.toolset import Toolset
from toolkit.tools.words import is_chinese

_MAX_TOKENS = 700
# A longer result is something to read, even from a tool that may have side effects.
_RECEIPT_CHARACTERS = 500


def lead(client: Client, conversation: Conversation) -> str:
    """The start of the prompt in any chat with these instructions."""
    return prompt_for(client, Conversation(conversation.system, [], Question(GAP))).partition(GAP)[0]


def prompt_for(client: Client, conversation: Conversation) -> str:
    """Results stand in the user's turn, since many chat templates have no place for a tool's."""
    messages = [{"role": "system", "content": conversation.system}] if conversation.system else []
    for question in conversation.earlier:
        messages.append({"role": "user", "content": _with_results(question)})
        messages.append({"role": "assistant", "content": question.answer})
    return client.render([*messages, {"role": "user", "content": _with_results(conversation.current)}])


def answer(client: Client, conversation: Conversation, tools: Toolset) -> Iterator[TextDelta | Notice]:
    """Failures and receipts are quoted: a small model makes up what failed, and calls a draft "sent"."""
    rounds = conversation.current.rounds
    outcomes = rounds[-1] if rounds else []
    if any(not outcome.success or _is_receipt(outcome, tools) for outcome in outcomes):
        yield TextDelta("\n\n".join(dict.fromkeys(map(_quote, outcomes))))
    else:
        # Left to start by itself in Chinese, the model talks about the question instead of answering it.
        opening = "答案：" if outcomes and is_chinese(conversation.current.text) else ""
        client.begin(ANSWER_SLOT, lead(client, conversation))
        yield from _write(client, prompt_for(client, conversation) + opening)


def _is_receipt(outcome: Outcome, tools: Toolset) -> bool:
    tool = tools.get(outcome.name)
    return tool is not None and not tool.read_only and len(outcome.text) <= _RECEIPT_CHARACTERS


def _quote(outcome: Outcome) -> str:
    text = "  \n".join(clip(outcome.text, _RECEIPT_CHARACTERS).strip().splitlines())
    if outcome.success:
        return t("embedded.call_returned", name=outcome.name, result=text)
    return t("embedded.call_failed", name=outcome.name, error=text)


def _write(client: Client, prompt: str) -> Iterator[TextDelta | Notice]:
    text, is_cut = "", False
    with client.stream(ANSWER_SLOT, prompt, n_predict=_MAX_TOKENS) as chunks:
        for chunk in chunks:
            if chunk["content"]:
                text += chunk["content"]
                yield TextDelta(chunk["content"])
            if is_cut := chunk.get("stop_type") == "limit" or is_looping(text):
                break
    if is_cut:
        yield Notice(t("embedded.answer_cut_off"))


def _with_results(question: Question) -> str:
    results = [f"The tool {o.name} returned:\n{o.text}" for o in question.outcomes if o.success]
    if not results:
        return question.text
    # Told in English, the model answers a Chinese question in English or only repeats it.
    instruction = (
        "请用一句中文告诉我结果。" if is_chinese(question.text) else "Now answer me briefly from this result."
    )
    return "\n\n".join([question.text, *results, instruction])
