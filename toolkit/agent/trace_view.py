"""A turn as HTML with no script, for the app and for transcripts. The markup is in `trace.html`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from toolkit.agent import result_view
from toolkit.agent.origins import turn_origins
from toolkit.agent.timeline import Row, Timeline, timeline
from toolkit.agent.turn import Round, Step, Turn
from toolkit.common.words import clipped, estimate_tokens
from toolkit.i18n import t
from toolkit.models.events import Routed
from toolkit.tools.origins import Origin, Part

STYLE = Path(__file__).with_name("trace.css")

# A round's index, and the position of one of its calls. With no position it stands for the round's answer.
Place = tuple[int, int | None]
Piece = tuple[str, Part | None]

_MAX_PARTS_MARKED = 50
_ID_LETTERS = re.compile(r"(?<![A-Za-z])[A-Z]+-?\Z")


@cache
def templates() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers = (t, clipped, look, marked_pieces, choices)
    environment.globals.update({each.__name__: each for each in helpers}, results=result_view)
    return environment


def draw(macro: str, *arguments: object) -> str:
    return str(getattr(templates().get_template("trace.html").module, macro)(*arguments)).strip()


def duration(seconds: float) -> str:
    if seconds < 1:
        return t("step.milliseconds", count=seconds * 1000)
    return t("step.seconds", count=seconds) if seconds < 120 else t("step.minutes", count=seconds / 60)


def look(part: Part) -> str:
    return "invented" if part.invented else part.kind


def choices(routed: Routed, *, has_results: bool) -> dict[str, float]:
    """The probabilities, by what a reader calls each choice."""
    own = {t("step.answer_now" if has_results else "step.no_tool"): routed.no_tool}
    return {**routed.probabilities, **own, **({t("step.ask_user"): routed.ask} if routed.ask else {})}


def marked_pieces(text: str, origin: Origin) -> Iterator[Piece]:
    """An argument's text, cut where its parts begin and end."""
    end = 0
    for part in origin.parts[:_MAX_PARTS_MARKED]:
        whole = re.compile(rf"(?<![0-9A-Za-z]){re.escape(part.text)}(?![0-9A-Za-z])")
        if part.text and (found := whole.search(text, end)):
            yield from ((text[end : found.start()], None), (part.text, part))
            end = found.end()
    yield text[end:], None


@dataclass(frozen=True)
class Arrow:
    """A result's row, and the row of a call that used it."""

    source: int
    target: int
    values: str


class TraceView:
    def __init__(self, turn: Turn, chat: Sequence[Turn] = (), marked: Place | None = None) -> None:
        self.turn, self.marked = turn, marked
        # The turn may grow meanwhile, so what is drawn is fixed before its origins are found.
        self.rounds = [replace(round_, steps=round_.steps * bool(round_.reply)) for round_ in turn.rounds]
        self.timeline: Timeline = timeline(turn)
        self.origins = turn_origins(turn, chat)
        self.numbers = {step.call.id: number for number, step in enumerate(turn.steps, 1)}

    def blocks(self) -> Iterator[str]:
        """What stands before the answer. Each block changes only when its own step does."""
        for index, round_ in enumerate(self.rounds):
            has_new_tools = index == 0 or round_.offered != self.rounds[index - 1].offered
            if before := draw("before_calls", round_, index == 0, has_new_tools):
                yield before
            for position, step in enumerate(round_.steps):
                yield draw("call", self, round_, step, self.marked == (index, position))
            yield from (draw("begun", name) for name in round_.begun)
            is_marked = self.marked == (index, None)
            if round_.reply and not round_.steps and (index == 0 or round_.routed or is_marked):
                yield draw("no_call", self, round_, is_marked)

    def is_first(self, round_: Round) -> bool:
        return round_.fit is self.rounds[0].fit

    def label(self, part: Part) -> str:
        """Where a value came from, in words."""
        return t(f"step.origins.{look(part)}", number=self.numbers.get(part.call_id or ""))

    def tags(self, origin: Origin) -> dict[str, str]:
        """An argument's labels, each with its look."""
        parts = origin.parts if origin.kind != "model" or origin.invented else [Part("")]
        shown = [part for part in parts if look(part) != "model"] or parts
        return {self.label(part): look(part) for part in shown}

    def links(self) -> list[Arrow]:
        rows = {row.step.call.id: place for place, row in enumerate(self.timeline.rows) if row.step}
        used: dict[tuple[int, int], dict[str, None]] = {}
        for call_id, target in rows.items():
            for origin in self.origins.arguments[call_id].values():
                for part in (each for each in origin.parts if each.call_id):
                    used.setdefault((rows[part.call_id or ""], target), {})[part.text] = None
        return [Arrow(source, target, ", ".join(values)) for (source, target), values in used.items()]

    def figures(self) -> dict[int, Part]:
        """The answer's figures, by where they start. A date, a time or an id is one figure."""
        joined: list[tuple[int, Part]] = []
        for start, part in self.origins.figures.items():
            before, last = joined[-1] if joined else (0, Part(""))
            between = self.turn.answer[before + len(last.text) : start]
            if joined and between in ("-", ":", "/") and last.invented == part.invented:
                start, text = joined.pop()[0], last.text + between + part.text
                part = replace(last if last.call_id else part, text=text)
            elif letters := _ID_LETTERS.search(between[-8:]):
                start, part = start - len(letters[0]), replace(part, text=letters[0] + part.text)
            joined.append((start, part))
        return dict(joined)

    def figure_groups(self) -> dict[tuple[str, str], list[str]]:
        """The answer's figures, by their label and its look."""
        groups: dict[tuple[str, str], dict[str, None]] = {}
        for part in self.figures().values():
            label = t("step.origins.unsourced") if part.invented else self.label(part)
            groups.setdefault((label, look(part)), {})[part.text] = None
        return {group: list(texts) for group, texts in groups.items()}

    def row_facts(self, row: Row) -> list[str]:
        step, is_timed = row.step, self.timeline.is_timed
        if step is None:
            usage = row.round.reply.usage if row.round.reply else None
            tokens = (
                [t("step.row_tokens", prompt=usage.prompt_tokens, reply=usage.completion_tokens)]
                if usage
                else []
            )
            return [duration(row.work.seconds)] * is_timed + tokens
        if step.outcome not in ("done", "running", "failed"):
            return [t(f"step.states.{step.outcome}")]
        return [duration(row.work.seconds)] * is_timed + self._result_tokens(step)

    def totals(self) -> list[str]:
        line, offered = self.timeline, self.turn.offered
        usages = [round_.reply.usage for round_ in self.rounds if round_.reply and round_.reply.usage]
        facts = [f"{offered.model} ({offered.protocol})"] if offered else []
        if line.is_timed:
            waited = line.seconds_waited
            facts.append(duration(line.seconds - waited))
            facts += [t("step.waited", time=duration(waited))] * (waited >= 1)
        if usages:
            prompt, reply = sum(u.prompt_tokens for u in usages), sum(u.completion_tokens for u in usages)
            facts.append(t("step.tokens", prompt=prompt, reply=reply))
        return facts

    @staticmethod
    def _result_tokens(step: Step) -> list[str]:
        return [t("step.row_result", tokens=estimate_tokens(step.result.for_model()))] if step.result else []
