"""Questions to the model about one tool. No result is in view, so none can sway the answer."""

import math

from toolkit.common.words import one_line
from toolkit.models.guided import labels
from toolkit.models.guided.client import Client, inert
from toolkit.models.guided.conversation import Conversation, clip
from toolkit.models.guided.memory import CONSENT_SLOT, FIT_SLOT
from toolkit.tools.tool import Tool

_FIT_INSTRUCTION = "Say whether the tool gives just what the request needs."
_FIT_EXAMPLES = """Tool: find_boat(name): Find a boat in the harbour by its name.
Request: What does it cost to rent a boat?
Fits: no

Tool: tide_table(port, date): Get the times of high and low tide.
Request: 明天早上青岛几点涨潮？
Fits: yes

Tool: RecipeHelper(query): Recipes and cooking advice.
Request: I have guests tonight and no idea what to make.
Fits: yes

Tool: hull_speed(length): Calculate a boat's top speed from its length.
Request: How much water does a boat of 9 m displace?
Fits: no

Tool: identify_bird(description): Identify a bird from its song or its looks.
Request: Why do birds migrate?
Fits: no

Tool: book_berth(boat_id, nights): Book a berth for a boat.
Request: We need somewhere to moor on Friday.
Fits: yes

Tool: get_details(item_id): Return the details of an item.
Request: How long is the Petrel?
Fits: yes

"""
_TOKENS_LISTED = 20
# Short of this, the check of an action takes a second opinion.
_SURE_LOG_ODDS = 2
_TEXT_CHARACTERS = 300
_REQUEST_CHARACTERS = 600
_PARAMETERS_NAMED = 6
_CONSENT_INSTRUCTION = (
    "You check actions before they run. An action may run only if the user's message tells you to do it, "
    "as all or part of the task."
)


def changes_things(client: Client, tool: Tool) -> bool:
    """Most tools do not say that they only read, so the model judges from the name and the description."""
    if tool.read_only:
        return False
    cue = f"Name: {inert(tool.name)}\nKind:"
    return labels.described(client, tool, cue, 'root ::= " reads" | " changes"') == "changes"


def is_asked_for(client: Client, tool: Tool, conversation: Conversation) -> bool:
    question = (
        f"Action: {tool.name}: {one_line(tool.description)}\nUser's message: {_request(conversation)}\n\n"
        "Did the user ask for this action? Answer Yes or No."
    )
    messages = [{"role": "system", "content": _CONSENT_INSTRUCTION}, {"role": "user", "content": question}]
    odds = _log_odds_of_yes(client, CONSENT_SLOT, client.render(messages))
    if abs(odds) < _SURE_LOG_ODDS:
        odds += fit(client, tool, tool.name, conversation)
    return odds > 0


def fit(client: Client, tool: Tool, label: str, conversation: Conversation) -> float:
    """The log odds that the tool does what the user asks."""
    texts = (one_line(text, _TEXT_CHARACTERS) for text in (tool.description, tool.note.partition("\n\n")[0]))
    signature = f"{label}({', '.join(list(tool.properties)[:_PARAMETERS_NAMED])})"
    client.begin(FIT_SLOT, start := lead(client))
    entry = f"Tool: {signature}: {' '.join(texts).strip()}\nRequest: {_request(conversation)}\nFits:"
    return _log_odds_of_yes(client, FIT_SLOT, start + inert(entry))


def lead(client: Client) -> str:
    return client.render([{"role": "user", "content": _FIT_INSTRUCTION}]) + _FIT_EXAMPLES


def _log_odds_of_yes(client: Client, slot: str, prompt: str) -> float:
    shares = {"yes": 1e-6, "no": 1e-6}
    for token in client.next_tokens(slot, prompt, _TOKENS_LISTED):
        if (word := token["token"].strip().lower()) in shares:
            shares[word] += math.exp(token["logprob"])
    return math.log(shares["yes"] / shares["no"])


def _request(conversation: Conversation) -> str:
    # "Yes, do that" asks for what the turn before was about.
    before = [f"{turn.question} {turn.answer}" for turn in conversation.earlier[-1:] if turn.ends_in_question]
    return " ".join(clip(text, _REQUEST_CHARACTERS) for text in [*before, conversation.current.question])
