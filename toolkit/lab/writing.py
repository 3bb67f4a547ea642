"""Having a model write: new cases, and better descriptions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolkit.i18n import InputError, t
from toolkit.lab.cases import NO_TOOL, Case
from toolkit.lab.router import Cost, Router
from toolkit.lab.scoring import Result
from toolkit.models.base import Model, Request
from toolkit.models.events import Reply
from toolkit.tools.stop import Stop
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset
from toolkit.tools.words import estimate_tokens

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


def default_writer(router_model: Model) -> Model | None:
    """The embedded model writes too slowly, and too loosely, to be asked by default."""
    return router_model if can_write(router_model) and router_model.protocol != "guided" else None


def draft_cases(
    writer: Model,
    tools: Toolset,
    known: Sequence[Case],
    router: Router,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Case]:
    """New cases for each tool, near misses that need no tool, and plain chat. All are model-labelled."""
    if not can_write(writer):
        raise InputError(t("lab.write.cannot", model=writer.name))
    orders = _orders(tools)
    drafts: dict[int, list[Case]] = {}

    def draft(position: int) -> None:
        drafts[position] = orders[position].cases(_written(writer, orders[position].instruction, router.stop))
        on_progress(len(drafts), len(orders))

    router.prepare(writer)
    on_progress(0, len(orders))
    router.each(writer, len(orders), draft)
    seen = {case.prompt.casefold() for case in known}
    fresh: dict[str, Case] = {}
    for case in (case for position in sorted(drafts) for case in drafts[position]):
        if case.prompt.casefold() not in seen:
            fresh.setdefault(case.prompt.casefold(), case)
    return list(fresh.values())


def draft_cost(tools: Toolset) -> Cost:
    orders = _orders(tools)
    return Cost(len(orders), sum(estimate_tokens(order.instruction) for order in orders))


def rewrite(writer: Model, tool: Tool, tools: Toolset, results: Sequence[Result], stop: Stop) -> str:
    """A new description, from the prompts that the tool should get and those that it took wrongly."""
    mistakes_first = sorted(results, key=lambda result: result.is_correct)
    own = [result for result in mistakes_first if tool.name in result.aim]
    taken = [r for r in mistakes_first if tool.name in r.routed and tool.name not in r.case.names]
    confused = {name for result in own + taken for name in (*result.aim, *result.routed)}
    siblings = sorted(tools.without([tool.name]), key=lambda sibling: sibling.name not in confused)
    instruction = t(
        "lab.write.rewrite",
        tool=tool.name,
        description=tool.description,
        parameters=", ".join(tool.properties) or "-",
        siblings=_bullets([f"{other.name}: {other.description}" for other in siblings[:_SIBLINGS_SHOWN]]),
        own=_bullets([result.case.prompt for result in own[:_PROMPTS_SHOWN]]),
        taken=_bullets([result.case.prompt for result in taken[:_PROMPTS_SHOWN]]),
    )
    return " ".join(_written(writer, instruction, stop).strip(_WRAPPING).split())


def _orders(tools: Toolset) -> list[_Order]:
    orders = []
    for tool in tools:
        purpose = tool.description[:_QUOTED_CHARACTERS] or tool.name
        own = t("lab.write.own", count=DRAFTS_PER_TOOL, tool=tool.name, purpose=purpose)
        near = t("lab.write.near", count=_NEAR_MISSES_PER_TOOL, purpose=purpose)
        orders += [_Order(own, tool.name), _Order(near, NO_TOOL, is_near_miss=True)]
    return [*orders, _Order(t("lab.write.chat", count=DRAFTS_PER_TOOL), NO_TOOL)]


def _written(writer: Model, instruction: str, stop: Stop) -> str:
    *_, reply = writer.reply(Request([{"role": "user", "content": instruction}], Toolset()), stop)
    assert isinstance(reply, Reply)
    return reply.text


def _listed(text: str) -> list[str]:
    """The items of a list, less any words before or after it. Without marks, each line is an item."""
    items = _LIST_ITEM.findall(text) or [line for line in text.splitlines() if not line.endswith((":", "："))]
    return [cleaned for item in items if (cleaned := item.strip().strip(_WRAPPING))]


def _bullets(texts: Sequence[str]) -> str:
    return "\n".join(f"- {' '.join(text.split())[:_QUOTED_CHARACTERS]}" for text in texts) or "-"
