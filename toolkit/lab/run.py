"""A finished run of a suite, with all that produced it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from toolkit.agent.events import Asked, Finished, Offered
from toolkit.agent.turn import Turn
from toolkit.lab.results import Result
from toolkit.lab.summary import Summary
from toolkit.tools.tool import JsonObject, fingerprint


@dataclass(frozen=True)
class Run:
    model: str
    protocol: str
    toolset_version: str
    definitions: Sequence[JsonObject]
    # One for each case, in order. Copies of a case have the same one.
    results: Sequence[Result]
    repeats: int = 1
    shuffled: bool = False
    finished: float = field(default_factory=time.time)
    # Runs that version 1 stored have none of the rest.
    system_prompt: str | None = None
    language: str | None = None
    max_rounds: int | None = None
    temperature: float | None = None
    # A digest of the model's address, weights and settings.
    model_identity: str = ""

    @cached_property
    def summary(self) -> Summary:
        return Summary.of(self.results)

    @property
    def accuracy(self) -> float | None:
        return self.summary.accuracy

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.summary.results if not result.is_correct]

    @property
    def version(self) -> str:
        """Equal for runs in which the model was told the same."""
        if self.system_prompt is None:
            return self.toolset_version
        return fingerprint([self.toolset_version, self.system_prompt, self.language, self.max_rounds])

    def turn(self, result: Result) -> Turn:
        """An attempt, as the chat would have it."""
        case = result.case
        every = case.tools or self.definitions
        shown = tuple(each for each in every if not result.shortlist or each["name"] in result.shortlist)
        system_prompt = case.system or self.system_prompt or ""
        offered = Offered(self.model, self.protocol, system_prompt, shown, len(every), self.toolset_version)
        turn = Turn([Asked(case.prompt, at=None), offered, *result.events], f"{self.finished}:{case.key}")
        if not turn.finished:
            turn.add(Finished("done", at=None))
        return turn
