"""Having a model write: new cases, and better descriptions."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from toolkit.common.words import estimate_tokens
from toolkit.i18n import InputError, t
from toolkit.lab.cases import NO_TOOL, Case
from toolkit.lab.results import Result
from toolkit.lab.runner import Detail, Estimate, Runner, Sampler
from toolkit.lab.sentences import mistake
from toolkit.models.base import Model, ModelError, Request
from toolkit.models.messages import UserMessage
from toolkit.tools.tool import Tool, to_json
from toolkit.tools.toolset import Toolset

DRAFTS_PER_TOOL = 4
_NEAR_MISSES_PER_TOOL = 2
_QUOTED_CHARACTERS = 300
_PROMPTS_SHOWN = 8
_SIBLINGS_SHOWN = 12
_LIST_ITEM = re.compile(r"^\s*(?:[-*•]\s|\d+(?:[.)]\s|[、．）]))\s*(.+)", re.MULTILINE)
_WRAPPING = "\"'“”「」`* \n"


@dataclass(frozen=True)
class _Order:
    instruction: str
    expected: str
    is_near_miss: bool = False

    def cases(self, reply: str) -> list[Case]:
        # Asked for a near miss, a small model often writes a question that does need the tool.
        prompts = [text for text in _listed(reply) if not (self.is_near_miss and {"?", "？"} & set(text))]
        count = _NEAR_MISSES_PER_TOOL if self.is_near_miss else DRAFTS_PER_TOOL
        return [Case(prompt, self.expected, model_labelled=True) for prompt in prompts[:count]]


def can_write(model: Model) -> bool:
    return model.protocol != "word-match"


def default_writer(model: Model) -> Model | None:
    """The embedded model writes too slowly, and too loosely, to be asked by default."""
    return model if can_write(model) and model.protocol != "guided" else None


def draft_cases(
    writer: Model,
    tools: Toolset,
    known: Sequence[Case],
    runner: Runner,
    on_drafts: Callable[[list[Case], int, int], object],
) -> None:
    """New cases for each tool, near misses that need no tool, and plain chat. All are model-labelled.

    `on_drafts` gets all so far after each request, with the requests done and their total. A request that
    fails holds up no other: its `ModelError` is raised at the end.
    """
    if not can_write(writer):
        raise InputError(t("lab.write.cannot", model=writer.name))
    orders, sampler, lock = _orders(tools), Sampler(replace(runner, cache=None), writer), threading.Lock()
    seen = {case.prompt.casefold() for case in known}
    drafts: dict[int, list[Case]] = {}
    failures: list[ModelError] = []

    def draft(position: int) -> None:
        try:
            cases = orders[position].cases(_written(sampler, orders[position].instruction))
        except ModelError as error:
            cases = []
            failures.append(error)
        with lock:
            drafts[position] = cases
            fresh: dict[str, Case] = {}
            for case in (case for at in sorted(drafts) for case in drafts[at]):
                if case.prompt.casefold() not in seen:
                    fresh.setdefault(case.prompt.casefold(), case)
            on_drafts(list(fresh.values()), len(drafts), len(orders))

    runner.each(sampler.slots, len(orders), draft)
    if failures:
        raise ModelError(t("lab.write.failed", count=len(failures), total=len(orders), error=failures[0]))


def draft_estimate(tools: Toolset) -> Estimate:
    orders = _orders(tools)
    return Estimate(len(orders), sum(estimate_tokens(order.instruction) for order in orders))


def rewrite(writer: Sampler, tool: Tool, tools: Toolset, results: Sequence[Result]) -> str:
    """A new description, from the prompts that the tool should get and those that it took wrongly."""
    mistakes_first = sorted(results, key=lambda result: result.is_correct)
    own = [(r, at) for r in mistakes_first for at, choice in enumerate(r.choices) if tool.name in choice.aim]
    taken = [r for r in mistakes_first if tool.name in set(r.choice.routed) - set(r.choice.aim)]
    involved = [*(result for result, _ in own), *taken]
    confused = {name for result in involved for name in (*result.choice.aim, *result.choice.routed)}
    siblings = sorted(tools.without([tool.name]), key=lambda sibling: sibling.name not in confused)
    instruction = t(
        "lab.write.rewrite",
        tool=tool.name,
        description=tool.description,
        parameters=", ".join(tool.properties) or "-",
        siblings=_bullets([f"{other.name}: {other.description}" for other in siblings[:_SIBLINGS_SHOWN]]),
        own=_bullets([_situation(result, at) for result, at in own[:_PROMPTS_SHOWN]]),
        taken=_bullets([_situation(result, len(result.choices) - 1) for result in taken[:_PROMPTS_SHOWN]]),
    )
    return _unwrapped(_written(writer, instruction))


def rewrite_parameter(writer: Sampler, tool: Tool, name: str, wrong: Sequence[Result]) -> str:
    """A new description for a parameter, from the calls that got it wrong."""
    instruction = t(
        "lab.write.rewrite_parameter",
        tool=tool.name,
        description=tool.description,
        name=name,
        schema=to_json(tool.properties[name]),
        mistakes=_bullets([f"{r.case.prompt[:100]} ({mistake(r)})" for r in wrong[:_PROMPTS_SHOWN]]),
    )
    return _unwrapped(_written(writer, instruction))


def _situation(result: Result, step: int) -> str:
    before = [name for choice in result.choices[:step] for name in choice.routed]
    return (
        t("lab.write.after", calls=", ".join(before), prompt=result.case.prompt)
        if before
        else result.case.prompt
    )


def _unwrapped(text: str) -> str:
    return " ".join(text.strip(_WRAPPING).split())


def _orders(tools: Toolset) -> list[_Order]:
    orders = []
    for tool in tools:
        purpose = tool.description[:_QUOTED_CHARACTERS] or tool.name
        own = t("lab.write.own", count=DRAFTS_PER_TOOL, tool=tool.name, purpose=purpose)
        near = t("lab.write.near", count=_NEAR_MISSES_PER_TOOL, purpose=purpose)
        orders += [_Order(own, tool.name), _Order(near, NO_TOOL, is_near_miss=True)]
    return [*orders, _Order(t("lab.write.chat", count=DRAFTS_PER_TOOL), NO_TOOL)]


def _written(writer: Sampler, instruction: str) -> str:
    request = Request([UserMessage(instruction)], Toolset())
    return writer.sample(request, Detail.TEXT).reply.text


def _listed(text: str) -> list[str]:
    """The items of a list, less any words around it. A reply with no list, such as a refusal, has none."""
    return [cleaned for item in _LIST_ITEM.findall(text) if (cleaned := item.strip().strip(_WRAPPING))]


def _bullets(texts: Sequence[str]) -> str:
    return "\n".join(f"- {' '.join(text.split())[:_QUOTED_CHARACTERS]}" for text in texts) or "-"
