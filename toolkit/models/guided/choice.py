"""The model's choices in the log: the next step, and the plan that it starts."""

import math
from collections.abc import Collection

from toolkit.common.words import words
from toolkit.models.embedded.families import Family
from toolkit.models.events import Routed
from toolkit.models.guided.client import Client
from toolkit.models.guided.conversation import Conversation, TurnView
from toolkit.models.guided.grammar import properties_of
from toolkit.models.guided.judging import fit
from toolkit.models.guided.labels import ASK, DONE, FORBIDDEN, NONE
from toolkit.models.guided.log import AND, NEXT, SOURCE, THEN, Log
from toolkit.models.guided.scoring import probabilities, starts
from toolkit.tools.toolset import Toolset

_MOST_PLANNED = 4
_NAMING_ODDS = 10
# A choice is in doubt unless a tool, or no tool, leads by this factor. To refuse a plain request is worse
# than a needless call, so a tool needs less.
_SURE_OF_TOOL, _SURE_OF_NONE = 7, 20
_MOST_LOOKED_AT = 3
# A tool that trails the likeliest by this factor gets no second look.
_HOPELESS = 12
# The model ends plans too early. A step too many does no harm, since each is chosen again in its turn.
_LEAST_SHARE_OF_JOINT = 0.15


def score(
    client: Client, log: Log, cue: str, barred: Collection[str], *, unlisted_is_none: bool = False
) -> Routed:
    """The probability of each tool, of answering and of asking. `barred` tools get none."""
    open_labels = [label for name, label in log.labels.items() if name not in barred and label != FORBIDDEN]
    no_tool = DONE if cue == NEXT else NONE
    rest = no_tool if unlisted_is_none and not barred else None
    odds = probabilities(client, log.text + log.missing, cue, [*open_labels, no_tool, ASK], rest)
    return Routed(
        {name: odds.get(label, 0) for name, label in log.labels.items()}, odds[no_tool], ask=odds[ASK]
    )


def score_sources(
    client: Client, log: Log, tools: Toolset, missing: list[str], barred: set[str], looking_odds: float
) -> Routed:
    """Where missing values may come from: never a tool that needs one, and likely one that names it."""
    needy = {tool.name for tool in tools if set(missing) & set(properties_of(tool.parameters)[1])}
    raw = score(client, log, SOURCE, barred | needy)
    wanted = set(words(" ".join(missing))) - {"id"}
    naming = [
        tool.name for tool in tools if wanted & set(words(f"{log.labels[tool.name]} {tool.description}"))
    ]
    odds = {name: looking_odds * (_NAMING_ODDS if name in naming else 1) for name in tools.names}
    return _weighted(raw, odds, 1)


def calibrated(raw: Routed, turn: TurnView, family: Family) -> Routed:
    """Lean against the model's measured habits, such as leaving its plan or giving up after an error."""
    planned = next(iter(turn.pending), None)
    none_odds = family.none_odds / len(raw.probabilities) ** family.sharing if not turn.rounds else 1
    if turn.rounds and not any(step.success for step in turn.rounds[-1]):
        none_odds = family.giving_up_odds
    elif len(turn.plan) > 1 and not planned:
        none_odds = math.sqrt(family.plan_odds)
    return _weighted(raw, {planned: family.plan_odds} if planned else {}, none_odds)


def looked_at_again(
    client: Client, log: Log, tools: Toolset, conversation: Conversation, scores: Routed, family: Family
) -> Routed:
    """Weigh a doubtful first choice by how well each likely tool fits. In a list, the topic alone decides."""
    shares = scores.probabilities
    best = max(shares.values())
    # A follow-up may say too little to be judged alone.
    in_use = {step.name for turn in conversation.earlier[-1:] for step in turn.steps}
    likely = sorted(shares, key=lambda name: -shares[name])[:_MOST_LOOKED_AT]
    if not family.fit_weight or best > scores.no_tool * _SURE_OF_TOOL or likely[0] in in_use:
        return scores
    least = max(best / _HOPELESS, scores.no_tool / _SURE_OF_NONE)
    fits = {
        name: fit(client, tools[name], log.labels[name], conversation)
        for name in likely
        if shares[name] > least
    }
    # Only a yes tells tools apart: one that does not fit alone may be a step on the way.
    gains = {name: math.exp(max(odds, 0)) for name, odds in fits.items()}
    if not gains:
        return scores
    # The more tools there are, the more the list itself has said.
    bar = family.fit_bar / math.sqrt(len(tools))
    support = math.exp(family.fit_weight * (max(fits.values()) - bar))
    # The gains only rank the tools, so the choice of no tool gains as much as their leader.
    lead = max(shares[name] * gain for name, gain in gains.items()) / best
    return _weighted(scores, gains, lead / support)


def _weighted(scores: Routed, odds: dict[str, float], none_odds: float) -> Routed:
    tools = {name: share * odds.get(name, 1) for name, share in scores.probabilities.items()}
    none = scores.no_tool * none_odds
    total = sum(tools.values()) + none + scores.ask
    shares = {name: share / total for name, share in tools.items()}
    return Routed(shares, none / total, scores.raw or scores, scores.ask / total)


def chosen_tool(scores: Routed) -> str | None:
    """None when answering or asking is likelier than any tool."""
    name = max(scores.probabilities, key=scores.probabilities.__getitem__)
    return name if scores.probabilities[name] > max(scores.no_tool, scores.ask) else None


def plan_from(client: Client, log: Log, first: str) -> list[str]:
    """The tools that the model expects to need, with a joining word between each two."""
    plan, names = [first], {label: name for name, label in log.labels.items() if label != FORBIDDEN}
    while len(plan) // 2 + 1 < _MOST_PLANNED:
        joints = starts(client, log.text, log.plan_line(plan), [THEN, AND])
        if sum(joints.values()) < _LEAST_SHARE_OF_JOINT:
            break
        joint = max(joints, key=joints.__getitem__)
        odds = probabilities(client, log.text, log.plan_line([*plan, joint]), names)
        name = names[likeliest := max(odds, key=odds.__getitem__)]
        if name in plan[::2] or sum(joints.values()) * odds[likeliest] < _LEAST_SHARE_OF_JOINT:
            break
        plan += [joint, name]
    return plan
