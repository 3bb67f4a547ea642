"""Running cases against a setup."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from toolkit.agent.setup import Setup
from toolkit.i18n import current_language
from toolkit.lab.attempt import attempt, setup_for, without_functions
from toolkit.lab.cases import Case, distinct
from toolkit.lab.results import Result, over_repeats
from toolkit.lab.run import Run
from toolkit.lab.runner import Detail, Estimate, Runner, Sample, Sampler
from toolkit.models.base import ModelError, Request
from toolkit.tools.tool import fingerprint
from toolkit.tools.toolset import Toolset

MAX_REPEATS = 50
SHUFFLED_REPEATS = 3

# Called after each attempt with the case's result so far, the attempts that are done, and their total.
OnResult = Callable[[Result, int, int], object]


@dataclass(frozen=True)
class Suite:
    cases: Sequence[Case]
    repeats: int = 1
    # Each repeat after the first lists the tools in another order.
    shuffled: bool = False

    def run(
        self, setup: Setup, runner: Runner, on_result: OnResult = lambda result, done, total: None
    ) -> Run:
        """Each reply is cached as it comes, so a run that was stopped or killed resumes when run again."""
        runner.prepare(setup)
        plan, sampler, lock = self._plan(setup), Sampler(runner, setup.model), threading.Lock()
        attempts: dict[str, dict[int, Result]] = {}
        results: dict[str, Result] = {}
        done = 0

        def work(position: int) -> None:
            nonlocal done
            case, repeat, own_setup = plan[position]
            result = attempt(case, own_setup(), sampler, repeat)
            with lock:
                made = attempts.setdefault(case.key, {})
                made[repeat] = result
                results[case.key] = over_repeats([made[number] for number in sorted(made)])
                done += 1
                on_result(results[case.key], done, len(plan))

        # With spare tasks under way, no request slot stands idle while the last ones take their rounds.
        has_spares = sampler.slots > 1 and any(case.is_task for case in self.cases)
        runner.each(sampler.slots * (2 if has_spares else 1), len(plan), work)
        return Run(
            model=setup.model.name,
            protocol=setup.model.protocol,
            toolset_version=setup.tools.version,
            definitions=[tool.definition for tool in setup.tools],
            results=[results[case.key] for case in self.cases],
            repeats=self.repeats,
            shuffled=self.shuffled,
            system_prompt=setup.offer(setup.tools).system_prompt,
            language=current_language.get(),
            max_rounds=setup.max_rounds,
            temperature=setup.model.temperature,
            model_identity=setup.model.identity,
        )

    def estimate(self, setup: Setup, runner: Runner) -> Estimate:
        """What a run would send beyond the cache, if each task takes the rounds that it expects."""
        sampler, total = _DrySampler(runner, setup.model), Estimate()
        for case, repeat, own_setup in self._plan(setup):
            sampler.unsent = Estimate()
            served = attempt(case, own_setup(), sampler, repeat).metrics.rounds
            total += sampler.unsent * max(1, case.expected_rounds - served)
        return total

    def _plan(self, setup: Setup) -> list[tuple[Case, int, Callable[[], Setup]]]:
        """Each attempt. One order of the tools comes after another, to keep it warm."""
        shared = replace(setup, tools=without_functions(setup.tools))
        shared_order = cache(lambda repeat: _shuffled(shared.tools, repeat))

        def own_setup(case: Case, repeat: int) -> Setup:
            own = setup_for(case, shared)
            if not (self.shuffled and repeat):
                return own
            return replace(own, tools=_shuffled(own.tools, repeat) if case.tools else shared_order(repeat))

        cases = distinct(self.cases)
        return [(c, n, partial(own_setup, c, n)) for n in range(self.repeats) for c in cases]


class _DrySampler(Sampler):
    """Serves what is cached, and notes the first request that is not."""

    unsent = Estimate()

    def ask(self, request: Request, detail: Detail) -> Sample:
        self.unsent = Estimate.of(request, self.model)
        raise ModelError("not sent")


def _shuffled(tools: Toolset, repeat: int) -> Toolset:
    """The order goes by names alone, so both sides of a comparison get the same one."""
    shuffled = sorted(tools, key=lambda tool: fingerprint([tool.name, repeat]))
    is_as_given = [tool.name for tool in shuffled] == tools.names
    return Toolset(reversed(shuffled) if is_as_given else shuffled)
