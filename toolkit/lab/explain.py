"""Why a prompt goes where it does: each choice's probability, and the phrases that move it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from toolkit.agent.events import Asked, Event, RoundBegun
from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.i18n import InputError, t
from toolkit.lab.attempt import setup_for
from toolkit.lab.cases import Case
from toolkit.lab.messages import turns_of
from toolkit.lab.phrases import phrases
from toolkit.lab.results import Metrics
from toolkit.lab.runner import Detail, Estimate, Runner, Sample, Sampler
from toolkit.lab.statistics import has_figure, interval
from toolkit.models.base import ModelError, Request
from toolkit.models.events import Routed
from toolkit.tools.toolset import Edit

DEFAULT_SAMPLES = 20
MAX_SAMPLES = 1000


@dataclass(frozen=True)
class Odds:
    """How likely each tool, and no tool, is to come first."""

    model: str
    protocol: str
    scores: Routed
    # The replies that were counted, or 0 if the model gave its own scores.
    samples: int = 0
    failed: int = 0
    # Tools that the shortlist did not offer.
    lost: tuple[str, ...] = ()
    metrics: Metrics = field(default_factory=Metrics)

    @property
    def method(self) -> str:
        return "sampled" if self.samples else "scored"

    @property
    def ranked(self) -> list[tuple[str | None, float]]:
        """The likeliest first. No tool is None."""
        choices = [(None, self.scores.no_tool), *self.scores.probabilities.items()]
        return sorted(choices, key=lambda choice: -choice[1])

    @property
    def likeliest_tool(self) -> str | None:
        return next((name for name, probability in self.ranked if name and probability), None)

    def interval(self, probability: float) -> tuple[float, float] | None:
        return interval(round(probability * self.samples), self.samples) if self.samples else None


@dataclass(frozen=True)
class Phrase:
    text: str
    # The tool's probability with the phrase, less that without it.
    effect: float
    # Sampling alone may explain the effect: the two intervals overlap.
    within_noise: bool
    # The odds without the phrase.
    without: Odds


@dataclass(frozen=True)
class Explainer:
    setup: Setup
    runner: Runner
    prompt: str
    samples: int = DEFAULT_SAMPLES
    # For a step of a case: the case, and its turn up to that step.
    case: Case | None = None
    events: Sequence[Event] = ()

    @classmethod
    def at_step(
        cls, setup: Setup, runner: Runner, samples: int, case: Case, events: Sequence[Event], step: int
    ) -> "Explainer":
        """`events` are those of an attempt at the case. Steps count from 1."""
        starts = [at for at, event in enumerate(events) if isinstance(event, RoundBegun)] or [0]
        if step > len(starts):
            raise InputError(t("lab.explain.no_such_step", step=step, steps=len(starts)))
        return cls(setup, runner, case.prompt, samples, case, events[: starts[step - 1]])

    @cached_property
    def own_setup(self) -> Setup:
        return setup_for(self.case, self.setup) if self.case else self.setup

    @property
    def step(self) -> int:
        return 1 + sum(isinstance(event, RoundBegun) for event in self.events)

    def odds(self) -> Odds:
        """Raises `ModelError` if most requests fail."""
        self.runner.prepare(self.own_setup)
        model, request = self.setup.model, self._request()
        sampler, samples, failures = Sampler(self.runner, model), list[Sample](), list[ModelError]()

        def ask(repeat: int) -> None:
            try:
                samples.append(sampler.sample(request, Detail.FIRST_NAME, repeat))
            except ModelError as error:
                failures.append(error)

        ask(0)
        scores = samples[0].scores if samples else None
        if not (scores or model.deterministic):
            self.runner.each(sampler.slots, self.samples - 1, lambda position: ask(position + 1))
        if not has_figure(len(samples), len(failures)):
            total = len(samples) + len(failures)
            raise ModelError(t("lab.run.most_failed", count=len(failures), total=total, error=failures[0]))
        every_tool = dict.fromkeys(self.own_setup.tools.names, 0.0)
        lost = tuple(name for name in every_tool if name not in request.tools)
        metrics = Metrics.total(map(sampler.metrics, samples))
        if scores:
            # Asking the user is one way to call no tool.
            every = Routed(every_tool | scores.probabilities, scores.no_tool + scores.ask, scores.raw)
            return Odds(model.name, model.protocol, every, lost=lost, metrics=metrics)
        counts = Counter(sample.reply.calls[0].name for sample in samples if sample.reply.calls)
        shares = every_tool | {name: count / len(samples) for name, count in counts.items()}
        sampled = Routed(shares, (len(samples) - counts.total()) / len(samples))
        return Odds(model.name, model.protocol, sampled, len(samples), len(failures), lost, metrics)

    def heat_map(
        self, name: str, odds: Odds, on_progress: Callable[[int, int], object] = lambda done, total: None
    ) -> list[Phrase]:
        """Take each phrase out of a tool's description in turn."""
        pieces = phrases(self.own_setup.tools[name].description)
        whole = odds.scores.probabilities[name]
        found = []
        for at, piece in enumerate(pieces):
            on_progress(at, len(pieces))
            rest = "".join(pieces[:at] + pieces[at + 1 :]).strip()
            setup = replace(self.own_setup, tools=self.own_setup.tools.edited({name: Edit(rest)}))
            without = replace(self, setup=setup, case=self.case and replace(self.case, tools=[])).odds()
            left = without.scores.probabilities[name]
            first, second = odds.interval(whole), without.interval(left)
            overlap = bool(first and second and first[0] <= second[1] and second[0] <= first[1])
            found.append(Phrase(piece, whole - left, overlap and not self.setup.model.deterministic, without))
        return found

    def most_sent(self, *, with_heat_map: bool) -> Estimate:
        longest = max((len(phrases(tool.description)) for tool in self.own_setup.tools), default=0)
        return Estimate.of(self._request(), self.setup.model) * self.samples * (1 + longest * with_heat_map)

    def _request(self) -> Request:
        setup, earlier = self.own_setup, turns_of(self.case.history) if self.case else []
        turn = Turn([Asked(self.prompt), setup.offer(setup.tools), *self.events])
        return setup.request(turn, earlier, setup.tools_for(self.prompt, earlier, turn.rounds))[0]
