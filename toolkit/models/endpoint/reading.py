"""A reply while it arrives, under either API, and the verdict on it at the end."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.endpoint.calls import Draft, Drafts, check_call_count
from toolkit.models.endpoint.content import Content
from toolkit.models.endpoint.offer import Offer
from toolkit.models.events import ModelEvent, Notice, Reply, Usage
from toolkit.models.json_text import argument_objects, mended, stops_midway
from toolkit.tools.conversion import converted
from toolkit.tools.tool import JsonObject, ToolCall

_LIMIT = re.compile("length|max_.*tokens|context_window")
_FILTER = re.compile("content_filter|sensitive|safety|recitation|prohibited|blocklist|refusal")
_FAULT = re.compile("error|malformed|abort|insufficient|incomplete|cancel|fail|timeout|unexpected")


class Unanswered(ModelError):
    """A failure that asking again may cure."""


class Reading(ABC):
    def __init__(self, offer: Offer) -> None:
        self.offer = offer
        self.content = Content(offer)
        self.drafts = Drafts(offer)
        self.finish = ""
        self.usage: Usage | None = None
        # What the provider wants back beside the message's text and calls.
        self.echo: JsonObject = {}

    @abstractmethod
    def read(self, chunk: JsonObject) -> Iterator[ModelEvent]:
        """Take the next value of the stream. Raises `Refusal` if it is an error."""

    def count(self, prompt_tokens: object, completion_tokens: object) -> None:
        if isinstance(prompt_tokens, int) and isinstance(completion_tokens, int):
            self.usage = Usage(prompt_tokens, completion_tokens)

    def conclude(self, maker: str) -> Iterator[Notice | Reply]:
        """The reply, whose state is kept under the name of its `maker`."""
        text, recovered = self.content.finish(recover=not self.drafts.all)
        drafts = [draft for draft in self.drafts.all if draft.name or draft.arguments] or recovered
        flaw = self._flaw()
        if not text and not drafts:
            kind = ModelError if flaw in ("limit", "filter") else Unanswered
            key = "malformed" if "malformed" in self.finish.lower() else flaw or "plain"
            raise kind(t(f"endpoint.empty.{key}", reason=self.finish), "empty")
        # vLLM reports the output limit as an ordinary end.
        if drafts and (flaw or stops_midway(drafts[-1].arguments)):
            raise ModelError(t(f"endpoint.cut.{flaw or 'midway'}", reason=self.finish), "cut_off")
        if flaw:
            raise ModelError(t(f"endpoint.incomplete.{flaw}", reason=self.finish), "cut_off")
        if recovered:
            yield Notice(t("endpoint.recovered"))
        calls, provided = self._calls(drafts)
        state = {maker: {"echo": self.echo, "calls": provided}} if self.echo or provided else {}
        yield Reply(mended(text), tuple(calls), mended(self.content.reasoning).strip(), self.usage, state)

    def _flaw(self) -> str:
        for flaw, pattern in (("limit", _LIMIT), ("filter", _FILTER), ("fault", _FAULT)):
            if pattern.search(self.finish.lower()):
                return flaw
        return "" if self.finish else "early"

    def _calls(self, drafts: list[Draft]) -> tuple[list[ToolCall], JsonObject]:
        calls: list[ToolCall] = []
        provided: JsonObject = {}
        for draft in drafts:
            name, written = mended(self.offer.own_name(draft.name)), mended(draft.arguments)
            objects = argument_objects(written)
            made = [
                converted(ToolCall(name, self.offer.own_arguments(name, each)), self.offer.tools)
                for each in objects or []
            ]
            made = made or [ToolCall(name, {}, unparsed=written)]
            if own := {key: value for key, value in (("id", draft.id), ("extra", draft.extra)) if value}:
                provided[made[0].id] = own
            calls += made
        check_call_count(len(calls))
        return calls, provided
