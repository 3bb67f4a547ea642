"""Running cases against a setup."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from toolkit.agent.setup import Setup
from toolkit.lab.cases import Case
from toolkit.lab.router import Answer, Cost, Question, Router
from toolkit.lab.scoring import Result, over_repeats, score
from toolkit.lab.summary import Summary
from toolkit.models.base import ModelError, Request
from toolkit.tools.tool import JsonObject, fingerprint
from toolkit.tools.toolset import Toolset

MAX_REPEATS = 50
SHUFFLED_REPEATS = 3


@dataclass(frozen=True)
class Run:
    model: str
    protocol: str
    toolset_version: str
    definitions: Sequence[JsonObject]
    results: Sequence[Result]
    repeats: int = 1
    shuffled: bool = False
    finished: float = field(default_factory=time.time)

    @property
    def summary(self) -> Summary:
        return Summary(self.results)


@dataclass(frozen=True)
class Suite:
    cases: Sequence[Case]
    repeats: int = 1
    # Each repeat after the first lists the tools in another order.
    shuffled: bool = False

    def cost(self, setup: Setup, router: Router) -> Cost:
        return router.cost(setup.model, (question for _, question in self._questions(setup, router, {})))

    def run(
        self, setup: Setup, router: Router, on_result: Callable[[Result], object] = lambda result: None
    ) -> Run:
        """Each reply is cached as it comes, so a run that was stopped or killed resumes when run again."""
        results: dict[int, Result] = {}
        asked = list(self._questions(setup, router, results))
        for result in results.values():
            on_result(result)
        attempts: list[dict[int, Result]] = [{} for _ in self.cases]

        def on_answer(index: int, answer: Answer) -> None:
            number, question = asked[index]
            case, done = self.cases[number], attempts[number]
            if isinstance(answer, ModelError):
                done[question.repeat] = Result(case, "error", error=str(answer))
            else:
                lost = [n for n in case.names if n in setup.tools and n not in question.request.tools]
                done[question.repeat] = score(case, answer.calls, lost, answer.scores)
            if len(done) == self.repeats:
                results[number] = over_repeats([done[repeat] for repeat in range(self.repeats)])
                on_result(results[number])

        router.route_all(setup.model, [question for _, question in asked], on_answer)
        return Run(
            model=setup.model.name,
            protocol=setup.model.protocol,
            toolset_version=setup.tools.version,
            definitions=[tool.definition for tool in setup.tools],
            results=[results[number] for number in range(len(self.cases))],
            repeats=self.repeats,
            shuffled=self.shuffled,
        )

    def _questions(
        self, setup: Setup, router: Router, refused: dict[int, Result]
    ) -> Iterator[tuple[int, Question]]:
        """Each case's number and question. One order of tools comes after another, to keep it warm."""
        requests: dict[int, Request] = {}
        for number, case in enumerate(self.cases):
            router.stop.check()
            try:
                requests[number] = setup.first_request(case.prompt)
            except ModelError as error:
                refused[number] = Result(case, "error", error=str(error))
        for repeat in range(self.repeats):
            orders: dict[str, Toolset] = {}
            for number, request in requests.items():
                tools, case = request.tools, self.cases[number]
                if tools.version not in orders:
                    orders[tools.version] = _shuffled(tools, repeat) if self.shuffled and repeat else tools
                name_is_enough = case.first_call_decides and not case.arguments
                yield (
                    number,
                    Question(Request(request.messages, orders[tools.version]), name_is_enough, repeat),
                )


def _shuffled(tools: Toolset, repeat: int) -> Toolset:
    """The order goes by names alone, so both sides of a comparison get the same one."""
    shuffled = sorted(tools, key=lambda tool: fingerprint([tool.name, repeat]))
    is_as_given = [tool.name for tool in shuffled] == tools.names
    return Toolset(reversed(shuffled) if is_as_given else shuffled)
