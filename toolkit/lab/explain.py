"""Why a prompt goes where it does: each choice's probability, and the phrases that move it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from toolkit.agent.setup import Setup
from toolkit.lab.phrases import phrases
from toolkit.lab.router import Answer, Cost, Question, Router
from toolkit.lab.statistics import interval
from toolkit.models.base import ModelError, Route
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
    within_noise: bool = False


@dataclass(frozen=True)
class Explainer:
    setup: Setup
    router: Router
    prompt: str
    samples: int = DEFAULT_SAMPLES

    def odds(self) -> Odds:
        """Raises `ModelError` if no request gets a reply."""
        model, request = self.setup.model, self.setup.first_request(self.prompt)
        answers = self._ask(range(1))
        [first] = answers
        every_tool = dict.fromkeys(self.setup.tools.names, 0.0)
        lost = tuple(name for name in every_tool if name not in request.tools)
        if isinstance(first, Route) and first.scores:
            scores = replace(first.scores, probabilities=every_tool | first.scores.probabilities)
            return Odds(model.name, model.protocol, scores, lost=lost)
        if not model.deterministic:
            answers += self._ask(range(1, self.samples))
        routes = [answer for answer in answers if isinstance(answer, Route)]
        if not routes:
            assert isinstance(first, ModelError)
            raise first
        counts = Counter(route.calls[0].name for route in routes if route.calls)
        shares = every_tool | {name: count / len(routes) for name, count in counts.items()}
        no_tool = (len(routes) - counts.total()) / len(routes)
        failed = len(answers) - len(routes)
        return Odds(model.name, model.protocol, Routed(shares, no_tool), len(routes), failed, lost)

    def heat_map(
        self, name: str, odds: Odds, on_progress: Callable[[int, int], object] = lambda done, total: None
    ) -> list[Phrase]:
        """Take each phrase out of a tool's description in turn."""
        pieces = phrases(self.setup.tools[name].description)
        whole = odds.scores.probabilities[name]
        found = []
        for at, piece in enumerate(pieces):
            on_progress(at, len(pieces))
            rest = "".join(pieces[:at] + pieces[at + 1 :]).strip()
            tools = self.setup.tools.edited({name: Edit(rest)})
            without = replace(self, setup=replace(self.setup, tools=tools)).odds()
            left = without.scores.probabilities[name]
            first, second = odds.interval(whole), without.interval(left)
            overlap = bool(first and second and first[0] <= second[1] and second[0] <= first[1])
            found.append(Phrase(piece, whole - left, overlap and not self.setup.model.deterministic))
        return found

    def most_cost(self, *, with_heat_map: bool) -> Cost:
        longest = max((len(phrases(tool.description)) for tool in self.setup.tools), default=0)
        one = Router().cost(self.setup.model, [Question(self.setup.first_request(self.prompt))])
        return one * self.samples * (1 + longest * with_heat_map)

    def _ask(self, repeats: range) -> list[Answer]:
        request, answers = self.setup.first_request(self.prompt), list[Answer]()
        questions = [Question(request, repeat=repeat) for repeat in repeats]
        self.router.route_all(self.setup.model, questions, lambda _, answer: answers.append(answer))
        return answers
