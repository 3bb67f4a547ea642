"""Two questions to the model that keep it from proposing a side effect that nobody asked for."""

from toolkit.common.words import one_line
from toolkit.models.guided import labels
from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.conversation import Conversation, clip
from toolkit.models.guided.memory import CONSENT_SLOT
from toolkit.tools.tool import Tool

_INSTRUCTION = "Say whether the user asks for the action to be done."
_EXAMPLES = (
    "User: Is there a free berth?\nAction: Book a berth.\nAsked for: no\n\n"
    "User: 查一下潮汐，然后贴到公告栏\nAction: Put a notice on the board.\nAsked for: yes\n\n"
    "User: 帮我订一个泊位\nAction: 预订泊位。\nAsked for: yes\n\n"
    "User: Paint the Orca blue.\nAction: Sell a boat.\nAsked for: no\n\n"
    "User: The Petrel has left, so free her berth.\nAction: Release a berth.\nAsked for: yes\n\n"
)
_CHARACTERS_READ = 400


def changes_things(client: Client, tool: Tool) -> bool:
    """Most tools do not say that they only read, so the model judges from the name and the description."""
    if tool.read_only:
        return False
    cue = f"Name: {inert(tool.name)}\nKind:"
    return labels.described(client, tool, cue, 'root ::= " reads" | " changes"') == "changes"


def is_asked_for(client: Client, tool: Tool, conversation: Conversation) -> bool:
    # "Yes, do that" asks for what the turn before was about.
    said = [f"User: {turn.question}\nAssistant: {turn.answer}" for turn in conversation.earlier[-1:]]
    said.append(f"User: {conversation.current.question}")
    chat = "\n".join(clip(text, _CHARACTERS_READ) for text in said)
    action = one_line(tool.description or tool.name, _CHARACTERS_READ // 4)
    client.begin(CONSENT_SLOT, start := lead(client))
    prompt = start + inert(f"{chat}\nAction: {action}\nAsked for:")
    return client.line(CONSENT_SLOT, prompt, 'root ::= " yes" | " no"') == "yes"


def lead(client: Client) -> str:
    return client.render([{"role": "user", "content": _INSTRUCTION}]) + _EXAMPLES
