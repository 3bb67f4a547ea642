"""The reply in words, once no more calls are needed."""

from collections.abc import Iterator, Sequence

from toolkit.common.words import is_chinese
from toolkit.i18n import speaking, t
from toolkit.models.base import ModelError
from toolkit.models.guided.client import GAP, Client, inert, is_looping
from toolkit.models.guided.conversation import Conversation, TurnView, clip
from toolkit.models.guided.judging import changes_things
from toolkit.models.guided.labels import ASK, DONE
from toolkit.models.guided.log import NEXT, SOURCE, Log, answer_cue
from toolkit.models.guided.memory import CHAT_SLOT, LOG_SLOT
from toolkit.tools.toolset import Toolset

_MAX_TOKENS = 700
_RECEIPT_CHARACTERS = 500
_STYLE_CHARACTERS = 300


def chat_lead(client: Client, conversation: Conversation) -> str:
    """The start of the prompt in any chat with these instructions."""
    return chat_prompt(client, Conversation(conversation.system, [], TurnView(GAP))).partition(GAP)[0]


def chat_prompt(client: Client, conversation: Conversation) -> str:
    """Results stand in the user's turn, since many chat templates have no place for a tool's."""
    messages = []
    for turn in [*conversation.earlier, conversation.current]:
        question = "\n\n".join([turn.question, *(step.report().strip() for step in turn.steps)])
        messages += [{"role": "user", "content": question}, {"role": "assistant", "content": turn.answer}]
    return client.render(conversation.instructed(messages[:-1]))


def chat(client: Client, conversation: Conversation) -> Iterator[str]:
    """An answer from what the model knows."""
    client.begin(CHAT_SLOT, chat_lead(client, conversation))
    return _write(client, CHAT_SLOT, chat_prompt(client, conversation))


def from_log(client: Client, log: Log, conversation: Conversation, *, asks: bool) -> Iterator[str]:
    """An answer from the results, or a question. The model has just read the log, so it writes on there."""
    if not asks:
        choice = f"{NEXT} {DONE}"
    else:
        choice = f"{log.missing}{SOURCE} {ASK}" if log.missing else f"{NEXT} {ASK}"
    # The examples outweigh a system prompt at the top of the log, so the user's own is said again.
    own = conversation.system.partition("\n\n")[0].removeprefix(t("agent.system_prompt")).strip()
    style = inert(f"The sentence must follow this: {clip(own, _STYLE_CHARACTERS)}\n") if own else ""
    prompt = f"{log.text}{choice}\n{style}{answer_cue(conversation.current.question)}"
    return _write(client, LOG_SLOT, prompt, stop=["\nRequest:", f"\n{NEXT}", "\n---"])


def receipt(client: Client, tools: Toolset, turn: TurnView) -> str | None:
    """What to say when the last action was not carried out. A small model may report it as done."""
    for step in reversed(turn.steps):
        if (tool := tools.get(step.name)) and changes_things(client, tool):
            reason = step.excuse if step.success else clip(step.text, _RECEIPT_CHARACTERS)
            if reason is None or (step.success and is_chinese(reason) == is_chinese(turn.question)):
                return reason
            return _in_language_of(turn, "embedded.call_failed", name=step.name, error=reason)
    return None


def not_run(names: Sequence[str], turn: TurnView) -> list[str]:
    """What follows an answer when an action was withheld, since the model may report that as done too."""
    return [f"\n{_in_language_of(turn, 'embedded.not_run', name=name)}" for name in names]


def _in_language_of(turn: TurnView, key: str, **fields: str) -> str:
    with speaking("zh" if is_chinese(turn.question) else "en"):
        return t(key, **fields)


def _write(client: Client, slot: str, prompt: str, **options: object) -> Iterator[str]:
    text = ""
    with client.stream(slot, prompt, n_predict=_MAX_TOKENS, **options) as chunks:
        for chunk in chunks:
            if piece := chunk["content"] if text else chunk["content"].lstrip():
                text += piece
                yield piece
            if is_cut := chunk.get("stop_type") == "limit" or is_looping(text):
                break
    if is_cut:
        raise ModelError(t("embedded.answer_cut_off"), "cut_off")
    if not text:
        raise ModelError(t("embedded.empty"), "empty")
