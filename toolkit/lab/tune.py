"""Searching for better descriptions on some cases, and judging them once on the others."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from toolkit.agent.setup import Setup
from toolkit.i18n import InputError, t
from toolkit.lab.candidates import MOST_ADDED_TOKENS, Edits, merged, mined, tokens_of, written
from toolkit.lab.cases import Case, distinct
from toolkit.lab.comparison import Comparison
from toolkit.lab.merit import Merit, mistakes
from toolkit.lab.mining import RECIPES
from toolkit.lab.results import Metrics
from toolkit.lab.run import Run
from toolkit.lab.runner import Estimate, Runner
from toolkit.lab.suite import Suite
from toolkit.models.base import Model, ModelError
from toolkit.models.events import Progress
from toolkit.tools.tool import fingerprint
from toolkit.tools.toolset import Edit, Toolset

DEFAULT_BUDGET = 4
MAX_BUDGET = 20
_HELD_OUT_SHARE = 0.4
_FEWEST_CASES = 5


@dataclass(frozen=True)
class Proposal:
    tool: str
    # All of the tool's text, without the rewrite and with it.
    before: Edit
    after: Edit

    @property
    def added_tokens(self) -> int:
        return tokens_of(self.after) - tokens_of(self.before)

    @property
    def changes(self) -> list[tuple[str | None, str, str]]:
        """The parameter, or None for the tool itself, with its old and new description."""
        texts: list[tuple[str | None, str, str]] = [
            (None, self.before.description or "", self.after.description or ""),
            *((name, self.before.parameters[name], text) for name, text in self.after.parameters.items()),
        ]
        return [(name, old, new) for name, old, new in texts if old != new]


@dataclass(frozen=True)
class Tuning:
    proposals: Sequence[Proposal]
    # The held-out cases, without the proposals and with them.
    baseline: Run
    tuned: Run
    # The training cases as they were, and then with each candidate.
    training: Sequence[Run]

    @property
    def tried(self) -> int:
        return len(self.training) - 1

    @property
    def comparison(self) -> Comparison:
        return Comparison.of(self.baseline.results, self.tuned.results)

    @property
    def helped(self) -> bool:
        """Better on the training cases, and on the unseen ones either better or harmless."""
        unseen = self.comparison
        return bool(self.proposals) and unseen.has_figures and (unseen.gain > 0 or not unseen.broken)

    @property
    def errors(self) -> int:
        return len({r.case.key for run in self._runs for r in run.results if r.outcome == "error"})

    @property
    def metrics(self) -> Metrics:
        return Metrics.total(run.summary.metrics for run in self._runs)

    @property
    def conclusion(self) -> str:
        if not mistakes(self.training[0]):
            return t(
                "lab.tune.only_failures" if self.training[0].summary.errors else "lab.tune.nothing_wrong"
            )
        if not self.helped:
            return t("lab.tune.worse_unseen" if self.proposals else "lab.tune.nothing_helped")
        return t("lab.tune.proved" if self.comparison.verdict == "better" else "lab.tune.unproved")

    @property
    def _runs(self) -> list[Run]:
        return [*self.training, self.baseline, *([self.tuned] if self.proposals else [])]


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Training and held-out cases: the same share of each label, and no prompt on both sides."""
    by_prompt = defaultdict(list)
    for case in distinct(cases):
        by_prompt["".join(filter(str.isalnum, case.prompt.casefold()))].append(case)
    if len(by_prompt) < _FEWEST_CASES:
        raise InputError(t("lab.tune.too_few", count=len(by_prompt), fewest=_FEWEST_CASES))
    order = sorted(by_prompt, key=lambda prompt: (by_prompt[prompt][0].expected, fingerprint(prompt)))
    training, held_out = list[Case](), list[Case]()
    for at, prompt in enumerate(order):
        is_held_out = int((at + 1) * _HELD_OUT_SHARE) > int(at * _HELD_OUT_SHARE)
        (held_out if is_held_out else training).extend(by_prompt[prompt])
    return training, held_out


def tunable(cases: Sequence[Case]) -> list[Case]:
    """A case with tools of its own is beyond the reach of any edit."""
    return [case for case in cases if not case.tools]


def with_descriptions(tools: Toolset, descriptions: Mapping[str, str]) -> Toolset:
    return tools.edited({name: Edit(text) for name, text in descriptions.items()})


@dataclass(frozen=True)
class Tuner:
    setup: Setup
    runner: Runner
    # Without one, descriptions are only mined from the cases.
    writer: Model | None = None
    # How many candidate toolsets may be tried.
    budget: int = DEFAULT_BUDGET
    on_progress: Callable[[Progress], object] = lambda progress: None

    @property
    def is_paid(self) -> bool:
        return self.setup.model.paid or bool(self.writer and self.writer.paid)

    def tune(self, cases: Sequence[Case]) -> Tuning:
        training, held_out = split(tunable(cases))
        edits, runs = self._search(training)
        proposals = [
            Proposal(tool.name, Edit.text_of(tool), Edit.text_of(edits[tool.name].apply(tool)))
            for tool in self.setup.tools.only(edits)
        ]
        baseline = self._run({}, held_out, t("lab.tune.judging_before"))
        return self.judge(Tuning(proposals, baseline, baseline, runs), edits)

    def judge(self, tuning: Tuning, accepted: Collection[str]) -> Tuning:
        """The verdict on some of the proposals, with every tool and every held-out case."""
        proposals = [proposal for proposal in tuning.proposals if proposal.tool in accepted]
        if not proposals:
            return replace(tuning, proposals=[], tuned=tuning.baseline)
        held_out = [result.case for result in tuning.baseline.results]
        edits = {
            proposal.tool: proposal.after.beyond(self.setup.tools[proposal.tool]) for proposal in proposals
        }
        return replace(
            tuning, proposals=proposals, tuned=self._run(edits, held_out, t("lab.tune.judging_after"))
        )

    def most_sent(self, cases: Sequence[Case]) -> Estimate:
        training, held_out = (Suite(part).estimate(self.setup, Runner()) for part in split(tunable(cases)))
        routing, tools = training * (1 + self.budget) + held_out * 2, self.setup.tools
        added = MOST_ADDED_TOKENS * min(len(tools), self.setup.model.max_tools)
        rewrites = self.budget * sum(1 + len(tool.properties) for tool in tools) if self.writer else 0
        return (
            routing + Estimate(0, routing.requests * added) + Estimate(1, 10 * MOST_ADDED_TOKENS) * rewrites
        )

    def _search(self, training: Sequence[Case]) -> tuple[Edits, list[Run]]:
        """It is given no held-out case, so it cannot fit one."""
        best_run = self._run({}, training, t("lab.tune.measuring"))
        best, runs = dict[str, Edit](), [best_run]
        proposers, seen = self._proposers(best_run), [best]
        pruned = None
        while len(seen) <= self.budget:
            if pruned:
                candidate, pruned = pruned, None
            elif mistakes(best_run) and (proposer := next(proposers, None)):
                candidate = merged(self.setup.tools, best, proposer(best, best_run))
            else:
                break
            if candidate in seen:
                continue
            seen.append(candidate)
            runs.append(
                self._run(candidate, training, t("lab.tune.trying", number=len(runs), budget=self.budget))
            )
            merit = Merit.of(best_run, runs[-1])
            if harmful := {name for name in candidate if candidate[name] != best.get(name)} & merit.harmful:
                # Many tools change in one step, so the step is tried again without those that did harm.
                pruned = best | {name: edit for name, edit in candidate.items() if name not in harmful}
            if merit.is_gain:
                best, best_run = candidate, runs[-1]
        is_better = Comparison.of(runs[0].results, best_run.results).gain > 0
        return (best if is_better else {}), runs

    def _proposers(self, start: Run) -> Iterator[Callable[[Edits, Run], Edits]]:
        for recipe in RECIPES:
            if self.writer:
                yield partial(written, self.setup.tools, self.writer, self.runner, self.on_progress)
            yield partial(mined, self.setup, recipe, start)

    def _run(self, edits: Edits, cases: Sequence[Case], stage: str) -> Run:
        self.on_progress(Progress(stage, 0))
        setup = replace(self.setup, tools=self.setup.tools.edited(edits))
        run = Suite(cases).run(
            setup, self.runner, lambda _, done, of: self.on_progress(Progress(stage, done / of))
        )
        if run.accuracy is None:
            error = next(result.error for result in run.results if result.error)
            raise ModelError(
                t("lab.run.most_failed", count=run.summary.errors, total=len(cases), error=error)
            )
        return run
