"""Searching for better descriptions on some cases, and judging them once on the others."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from toolkit.agent.setup import Setup
from toolkit.i18n import InputError, t
from toolkit.lab.cases import Case
from toolkit.lab.comparison import Comparison
from toolkit.lab.lint_wording import BOAST
from toolkit.lab.merit import Merit, misroutes
from toolkit.lab.mining import RECIPES, Miner, Recipe
from toolkit.lab.router import Cost, Router
from toolkit.lab.scoring import Result
from toolkit.lab.suite import Run, Suite
from toolkit.lab.writing import rewrite
from toolkit.models.base import Model, ModelError
from toolkit.models.events import Progress
from toolkit.tools.tool import Tool, fingerprint
from toolkit.tools.toolset import Edit, Toolset
from toolkit.tools.words import estimate_tokens

DEFAULT_BUDGET = 4
MAX_BUDGET = 20
_HELD_OUT_SHARE = 0.4
_FEWEST_CASES = 5
_MOST_ADDED_TOKENS = 120

Descriptions = Mapping[str, str]


@dataclass(frozen=True)
class Proposal:
    tool: str
    before: str
    after: str

    @property
    def added_tokens(self) -> int:
        return estimate_tokens(self.after) - estimate_tokens(self.before)


@dataclass(frozen=True)
class Tuning:
    proposals: Sequence[Proposal]
    # The held-out cases, without the proposals and with them.
    baseline: Run
    tuned: Run
    training_cases: int
    training_mistakes: int
    tried: int

    @property
    def comparison(self) -> Comparison:
        return Comparison.of(self.baseline.results, self.tuned.results)

    @property
    def helped(self) -> bool:
        """Better on the training cases, and on the unseen ones either better or harmless."""
        unseen = self.comparison
        return bool(self.proposals and unseen.paired) and (unseen.gain > 0 or not unseen.broken)

    @property
    def errors(self) -> int:
        return len(
            {r.case.key for r in (*self.baseline.results, *self.tuned.results) if r.outcome == "error"}
        )

    @property
    def conclusion(self) -> str:
        if not self.training_mistakes:
            return t("lab.tune.nothing_wrong")
        if not self.helped:
            return t("lab.tune.worse_unseen" if self.proposals else "lab.tune.nothing_helped")
        return t("lab.tune.proved" if self.comparison.verdict == "better" else "lab.tune.unproved")


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Training and held-out cases: the same share of each label, and no prompt on both sides."""
    by_prompt = defaultdict(list)
    for case in cases:
        by_prompt["".join(filter(str.isalnum, case.prompt.casefold()))].append(case)
    if len(by_prompt) < _FEWEST_CASES:
        raise InputError(t("lab.tune.too_few", count=len(by_prompt), fewest=_FEWEST_CASES))
    order = sorted(by_prompt, key=lambda prompt: (by_prompt[prompt][0].expected, fingerprint(prompt)))
    training, held_out = list[Case](), list[Case]()
    for at, prompt in enumerate(order):
        is_held_out = int((at + 1) * _HELD_OUT_SHARE) > int(at * _HELD_OUT_SHARE)
        (held_out if is_held_out else training).extend(by_prompt[prompt])
    return training, held_out


def with_descriptions(tools: Toolset, descriptions: Descriptions) -> Toolset:
    return tools.edited({name: Edit(text) for name, text in descriptions.items()})


@dataclass(frozen=True)
class Tuner:
    setup: Setup
    router: Router
    # Without one, descriptions are only mined from the cases.
    writer: Model | None = None
    # How many candidate toolsets may be tried.
    budget: int = DEFAULT_BUDGET
    on_progress: Callable[[Progress], object] = lambda progress: None

    @property
    def is_paid(self) -> bool:
        return self.setup.model.paid or bool(self.writer and self.writer.paid)

    def tune(self, cases: Sequence[Case]) -> Tuning:
        training, held_out = split(cases)
        start = self._run({}, training, t("lab.tune.measuring"))
        descriptions, tried = self._search(training, start)
        tools = self.setup.tools
        proposals = [
            Proposal(n, tools[n].description, descriptions[n]) for n in tools.names if n in descriptions
        ]
        baseline = self._run({}, held_out, t("lab.tune.judging_before"))
        unjudged = Tuning(proposals, baseline, baseline, len(training), len(misroutes(start)), tried)
        return self.judge(unjudged, descriptions)

    def judge(self, tuning: Tuning, accepted: Collection[str]) -> Tuning:
        """The verdict on some of the proposals, with every tool and every held-out case."""
        proposals = [proposal for proposal in tuning.proposals if proposal.tool in accepted]
        if not proposals:
            return replace(tuning, proposals=[], tuned=tuning.baseline)
        held_out = [result.case for result in tuning.baseline.results]
        descriptions = {proposal.tool: proposal.after for proposal in proposals}
        tuned = self._run(descriptions, held_out, t("lab.tune.judging_after"))
        return replace(tuning, proposals=proposals, tuned=tuned)

    def most_cost(self, cases: Sequence[Case]) -> Cost:
        training, held_out = (Suite(part).cost(self.setup, Router()) for part in split(cases))
        routing = training * (1 + self.budget) + held_out * 2
        added = _MOST_ADDED_TOKENS * min(len(self.setup.tools), self.setup.model.max_tools)
        rewrites = self.budget * len(self.setup.tools) if self.writer else 0
        return routing + Cost(0, routing.requests * added) + Cost(1, 10 * _MOST_ADDED_TOKENS) * rewrites

    def _search(self, training: Sequence[Case], start: Run) -> tuple[Descriptions, int]:
        """It is given no held-out case, so it cannot fit one."""
        best, best_run = dict[str, str](), start
        proposers, seen = self._proposers(start), [best]
        pruned = None
        while len(seen) <= self.budget:
            if pruned:
                candidate, pruned = pruned, None
            elif misroutes(best_run) and (proposer := next(proposers, None)):
                candidate = best | self._without_boasts(proposer(best, best_run))
            else:
                break
            if candidate in seen:
                continue
            seen.append(candidate)
            stage = t("lab.tune.trying", number=len(seen) - 1, budget=self.budget)
            run = self._run(candidate, training, stage)
            merit = Merit.of(best_run, run)
            if harmful := {name for name in candidate if candidate[name] != best.get(name)} & merit.harmful:
                # Many tools change in one step, so the step is tried again without those that did harm.
                pruned = best | {name: text for name, text in candidate.items() if name not in harmful}
            if merit.is_gain:
                best, best_run = candidate, run
        is_better = Comparison.of(start.results, best_run.results).gain > 0
        return (best if is_better else {}), len(seen) - 1

    def _proposers(self, start: Run) -> Iterator[Callable[[Descriptions, Run], Descriptions]]:
        for recipe in RECIPES:
            if self.writer:
                yield self._written
            yield partial(self._mined, recipe, start)

    def _mined(self, recipe: Recipe, start: Run, best: Descriptions, run: Run) -> Descriptions:
        # What went wrong at the start is still worth quoting, even where a quote has since put it right.
        pairs = zip(start.results, run.results, strict=True)
        miner = Miner([then if now.is_correct else now for then, now in pairs])
        # A description that already draws its own prompts has more to lose than to gain.
        needy = {name for result in misroutes(run) for name in result.aim}
        if recipe.counterexamples:
            needy |= {name for result in misroutes(run) for name in result.routed}
        tools = list(self.setup.tools.only(needy))
        room = self._room(tools, best)
        return {tool.name: miner.describe(tool, recipe, room) for tool in tools}

    def _written(self, best: Descriptions, run: Run) -> Descriptions:
        writer, tools = self.writer, with_descriptions(self.setup.tools, best)
        names = {name for result in misroutes(run) for name in (*result.aim, *result.routed)}
        assert writer
        chosen, texts = list(tools.only(names)), dict[str, str]()

        def write(position: int) -> None:
            self.on_progress(Progress(t("lab.tune.writing", model=writer.name), len(texts) / len(chosen)))
            tool = chosen[position]
            text = rewrite(writer, tool, tools, run.results, self.router.stop)
            added = estimate_tokens(text) - estimate_tokens(self.setup.tools[tool.name].description)
            texts[tool.name] = text if text and added <= _MOST_ADDED_TOKENS else tool.description

        self.router.prepare(writer)
        try:
            self.router.each(writer, len(chosen), write)
        except ModelError as error:
            # A poor reply costs one candidate. A writer that cannot be reached is the user's to fix.
            if error.cause not in ("empty", "cut_off"):
                raise
        return texts

    def _room(self, tools: Sequence[Tool], best: Descriptions) -> int:
        """The tokens that each tool may gain without pushing the toolset into a shortlist."""
        model, every_tool = self.setup.model, self.setup.tools
        others = with_descriptions(every_tool, best).without({tool.name for tool in tools})
        spare = min(model.max_tool_tokens, model.window // 2) - sum(map(model.tool_tokens, [*others, *tools]))
        if spare < 0 or len(every_tool) > model.max_tools:
            return _MOST_ADDED_TOKENS // 2
        return min(_MOST_ADDED_TOKENS, spare // max(1, len(tools)) - 10)

    def _without_boasts(self, descriptions: Descriptions) -> dict[str, str]:
        """Boasting wins calls from rivals, on any suite, and tells the model nothing."""
        tools = self.setup.tools
        return {
            name: text
            for name, text in descriptions.items()
            if text != tools[name].description and not _boasts(text) - _boasts(tools[name].description)
        }

    def _run(self, descriptions: Descriptions, cases: Sequence[Case], stage: str) -> Run:
        done: list[Result] = []

        def on_result(result: Result) -> None:
            done.append(result)
            self.on_progress(Progress(stage, len(done) / len(cases)))

        self.on_progress(Progress(stage, 0))
        setup = replace(self.setup, tools=with_descriptions(self.setup.tools, descriptions))
        run = Suite(cases).run(setup, self.router, on_result)
        if not run.summary.answered:
            raise ModelError(run.results[0].error)
        return run


def _boasts(text: str) -> set[str]:
    return {found[0].lower() for found in BOAST.finditer(text)}
