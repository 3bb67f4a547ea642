"""Which tools a question needs now, and which parts of it must wait for their results."""

from dataclasses import dataclass, field

from toolkit.models.events import Routed
from toolkit.models.guided.conversation import Conversation
from toolkit.models.guided.routing import Router, choice
from toolkit.models.guided.wording import clauses, is_follow_up, refers_back
from toolkit.tools.toolset import Toolset

_MAX_CLAUSES = 5
# A further tool must have some share in the whole question, and be the clear choice for a clause of its own.
_SHARE_OF_WHOLE = 0.003
_SHARE_OF_CLAUSE = 0.7
_SHARE_OF_SOURCE = 0.25


@dataclass(frozen=True)
class Plan:
    scores: Routed
    # The tools to call now and later, each with the words that ask for it.
    now: dict[str, str] = field(default_factory=dict)
    later: dict[str, str] = field(default_factory=dict)


def plan(router: Router, tools: Toolset, conversation: Conversation, *, first_name_only: bool) -> Plan:
    """The first round for a new question."""
    text = conversation.current.text
    whole = router.score(text, _follows(conversation, tools))
    best = choice(whole)
    if best is None:
        return Plan(whole)
    alone = _unsplit(whole, best, text, tools)
    parts = clauses(text)
    others = {name for name, share in whole.probabilities.items() if share >= _SHARE_OF_WHOLE} - {best}
    if not others or not 1 < len(parts) <= _MAX_CLAUSES:
        return alone
    if (
        first_name_only
        and best in alone.now
        and not any(_waits(part, best, name, tools) for part in parts[1:] for name in others)
    ):
        return alone  # No other clause can change which call comes first.

    wanted: dict[str, tuple[str, Routed]] = {}
    for part in parts:
        scores = router.score(part)
        name = choice(scores)
        if name is None or name not in {best, *others}:
            continue
        # A needless look does no harm, but an action without it is made up.
        informs_action = tools[name].read_only and not tools[best].read_only
        if name == best or informs_action or scores.probabilities[name] >= _SHARE_OF_CLAUSE:
            wanted.setdefault(name, (part, scores))
    if best not in wanted or len(wanted) == 1:
        return alone
    now: dict[str, str] = {}
    later: dict[str, str] = {}
    for name, (part, _) in wanted.items():
        if any(_waits(part, name, before, tools) for before in now):
            later[name] = part
        else:
            now[name] = part
    if best in now:
        return Plan(whole, {best: now[best]} | now, later)
    return Plan(wanted[next(iter(now))][1], now, later)


def _unsplit(whole: Routed, best: str, text: str, tools: Toolset) -> Plan:
    """One clause can hold two steps ("mail them the report"), so a close second that looks goes first."""
    shares = whole.probabilities
    readers = [tool.name for tool in tools if tool.read_only and shares[tool.name] >= _SHARE_OF_SOURCE]
    if readers and not tools[best].read_only:
        return Plan(whole, {max(readers, key=shares.__getitem__): text}, {best: text})
    return Plan(whole, {best: text})


def next_step(router: Router, pending: dict[str, str]) -> Plan:
    """The round for the first of the tools that waited."""
    (name, asked), *later = pending.items()
    return Plan(router.score(asked), {name: asked}, dict(later))


def _waits(clause: str, name: str, before: str, tools: Toolset) -> bool:
    """Whether a clause needs an earlier one's result: it says so, or it acts after the other has looked."""
    return refers_back(clause) or (tools[before].read_only and not tools[name].read_only)


def _follows(conversation: Conversation, tools: Toolset) -> tuple[str, str] | None:
    """The last question and its tool, if this one carries on from it.

    Any other question is routed alone, so that the chat, a replay and a suite agree on it.
    """
    if conversation.earlier and is_follow_up(conversation.current.text):
        last = conversation.earlier[-1]
        if last.outcomes and last.outcomes[-1].name in tools and last.text != conversation.current.text:
            return last.text, last.outcomes[-1].name
    return None
