"""One round: the model chooses a tool and writes its arguments, until a call can be made or it wants none."""

import re
from dataclasses import dataclass, field
from typing import Literal

from toolkit.common.words import words
from toolkit.models.events import Routed
from toolkit.models.guided import arguments
from toolkit.models.guided.choice import chosen_tool, plan_from, score_sources
from toolkit.models.guided.client import Client
from toolkit.models.guided.conversation import Conversation, is_id
from toolkit.models.guided.judging import changes_things, is_asked_for
from toolkit.models.guided.log import AND, THEN, Log
from toolkit.tools.origins import Origin, argument_origins
from toolkit.tools.tool import ToolCall
from toolkit.tools.toolset import Toolset

_MOST_TRIES = 4
# Why a value is missing: a made-up id, a name in an id's place, or a guess at some other value.
_Reason = Literal["id", "name", "guess"]
# The model would rather ask than look an id up, but a look costs the user nothing. A name gives it a start.
_LOOKING_ODDS: dict[_Reason, float] = {"id": 4, "name": 16, "guess": 1}


@dataclass
class Decider:
    """`decide` fills in the calls. With none, the reply is an answer, or a question if `asks`."""

    client: Client
    log: Log
    tools: Toolset
    conversation: Conversation
    # Those of the choice that stands.
    scores: Routed
    calls: list[ToolCall] = field(default_factory=list)
    plan: list[str] = field(default_factory=list)
    # The turn's first choice, which is the model's own reading of what the user wants.
    goal: str | None = None
    # The actions that the model chose, and that the user did not seem to ask for.
    withheld: list[str] = field(default_factory=list)
    # The tools that were chosen and lack a value, each waiting for the one before.
    _waiting: list[str] = field(default_factory=list)

    @property
    def asks(self) -> bool:
        if not self._waiting:
            return self.scores.ask > self.scores.no_tool
        # With results in hand, a further look that lacks a value is given up. An action is not.
        wanted = self.tools[self._waiting[-1]]
        return not self.conversation.current.succeeded or changes_things(self.client, wanted)

    def decide(self) -> None:
        turn = self.conversation.current
        refuser, refused_ids = self._refused_id()
        name = chosen_tool(self.scores) or refuser
        if name is None and turn.goal in turn.pending:  # It went to look a value up, and forgot what for.
            name = turn.goal
        self.plan, self.goal, first_scores = list(turn.plan), turn.goal, self.scores
        if name and not turn.rounds:
            self.plan, self.goal = plan_from(self.client, self.log, name), name
            self.log.set_plan(self.plan)
        tried, doubtful = set(turn.denied), list[ToolCall]()
        while name and len(tried) < _MOST_TRIES:
            tried.add(name)
            calls = self._written(name) if self._may_propose(name) else []
            missing, reason = self._missing(calls[0]) if calls else (refused_ids * (name == refuser), "id")
            if missing and reason == "name" and not self._waiting:
                doubtful = calls
            if missing:
                self._waiting.insert(0, name)
                self.log.add_missing(name, missing)
                barred, odds = tried | turn.succeeded, _LOOKING_ODDS[reason]
                self.scores = score_sources(self.client, self.log, self.tools, missing, barred, odds)
                name = chosen_tool(self.scores)
            elif self._waiting:
                self._look_up(calls)
                break
            elif calls:
                self._take(calls)
                break
            else:  # A repeat, or an action that nobody asked for: only unfinished work is left.
                name = next((each for each in (*turn.pending, refuser) if each not in tried), None)
        if doubtful and not self.calls:  # Nothing can look it up, so the name may well be the id.
            self.scores = first_scores
            self._take(doubtful)

    def _missing(self, call: ToolCall) -> tuple[list[str], _Reason]:
        """The parameters whose values nobody gave."""
        origins = self._origins(call)
        if made_up := [key for key, origin in origins.items() if origin.invented_identifiers]:
            return made_up, "id"
        given_ids = [key for key, origin in origins.items() if is_id(key) and origin.kind == "question"]
        if names := [key for key in given_ids if not re.search(r"\d", str(call.arguments[key]))]:
            return names, "name"
        return arguments.guessed(
            self.client, self.tools[call.name], self.conversation, call.arguments
        ), "guess"

    def _refused_id(self) -> tuple[str | None, list[str]]:
        """The tool that has just failed on an id, which may be of the wrong kind, and its ids' parameters."""
        turn = self.conversation.current
        # One look elsewhere may have come to nothing since.
        for step in reversed(turn.steps[-2:]):
            ids = [key for key in step.arguments if is_id(key)]
            if ids and not step.success and step.name in self.tools.without(turn.denied | turn.succeeded):
                return step.name, ids
        return None, []

    def _may_propose(self, name: str) -> bool:
        """An action that is not the goal must have been asked for. None is taken only to find a value."""
        if name not in self.tools:
            return False
        if name == self.goal or not changes_things(self.client, self.tools[name]):
            return True
        if self._waiting:
            return False
        if not (is_wanted := is_asked_for(self.client, self.tools[name], self.conversation)):
            self.withheld.append(name)
        return is_wanted

    def _written(self, name: str) -> list[ToolCall]:
        """The calls that the model writes for the tool, less any that it has made already."""
        written = arguments.write(self.client, self.tools[name], self.conversation)
        calls = {call.signature: call for call in (ToolCall(name, each) for each in written)}
        return [call for call in calls.values() if not self.conversation.current.has_made(call)]

    def _look_up(self, calls: list[ToolCall]) -> None:
        """Take a call that may give a missing value. With a made-up name it would find a wrong one."""
        turn = self.conversation.current
        for call in calls[:1]:
            guesses = [
                call.arguments[key] for key, origin in self._origins(call).items() if origin.kind == "model"
            ]
            if all(set(words(str(guess))) & set(words(turn.question)) for guess in guesses):
                self.calls.append(call)
                done = [step.name for step in turn.steps if step.success]
                names = dict.fromkeys([*done, call.name, *self._waiting, *self.plan[::2]])
                self.plan = [word for name in names for word in (THEN, name)][1:]

    def _take(self, calls: list[ToolCall]) -> None:
        """Take the calls, and those planned beside them. One that needs a result waits for a later round."""
        first, *others = calls
        beside = (
            [] if self.conversation.current.rounds else zip(self.plan[1::2], self.plan[2::2], strict=True)
        )
        for joint, name in beside:
            if joint != AND or changes_things(self.client, self.tools[name]):
                break
            others += self._written(name)
        given = (call for call in others if not any(each.invented for each in self._origins(call).values()))
        self.calls += [first, *given]

    def _origins(self, call: ToolCall) -> dict[str, Origin]:
        return argument_origins(self.tools[call.name].definition, call.arguments, self.conversation.sources)
