"""An endpoint's model under the `native` protocol."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import lru_cache

from toolkit.common.stop import Stop, Stopped
from toolkit.i18n import t
from toolkit.models.base import Model, ModelError, Request, Route
from toolkit.models.endpoint import chat, responses, retry
from toolkit.models.endpoint.address import is_private
from toolkit.models.endpoint.history import outgoing
from toolkit.models.endpoint.offer import Offer
from toolkit.models.endpoint.quirks import NOTED, SCHEMA_COMPLAINT, Quirk, remedy
from toolkit.models.endpoint.reading import Reading
from toolkit.models.endpoint.refusal import Broken, Refusal
from toolkit.models.endpoint.transport import Endpoint, Transfer
from toolkit.models.events import CallBegun, ModelEvent, Notice, Progress, Reply, Retried, TextDelta, Usage
from toolkit.models.messages import UserMessage, tokens_of
from toolkit.tools.tool import JsonObject, ToolCall, fingerprint

_SMALLEST_WINDOW = 1024
# The estimate is rough, so only a long prompt of which under half was read counts as cut.
_LEAST_TOKENS_CUT = 2000
# A reply that ends this soon after its first name is read whole: a failure shows, and the connection is kept.
LINGER_SECONDS = 0.04

_offer_of = lru_cache(maxsize=16)(Offer)


class EndpointModel(Model):
    protocol = "native"
    concurrency = 16

    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        temperature: float | None = None,
        window: int | None = None,
        api: str = "auto",
    ) -> None:
        self.name = name
        self.endpoint = endpoint
        self.temperature = temperature
        self.window = window or self.window
        self.paid = endpoint.has_key and not is_private(endpoint.base_url)
        self.identity = fingerprint([endpoint.base_url, name, self.protocol, temperature, api])
        self.quirks = frozenset({Quirk.RESPONSES} if api == "responses" else ())
        self._maker = f"endpoint:{fingerprint([endpoint.base_url, name])}"
        self._successes = 0

    def prepare(self, stop: Stop) -> Iterator[Progress | Notice]:
        """Importing the SDK takes a second, which is not the model's time."""
        with suppress(Exception):  # The first request will report it.
            _ = self.endpoint.client
        return iter(())

    def reply(self, request: Request, stop: Stop) -> Generator[ModelEvent, None, None]:
        if len(request.tools) > self.max_tools:
            raise ModelError(t("endpoint.too_many_tools", count=len(request.tools), limit=self.max_tools))
        offer, retries = _offer_of(request.tools), retry.Retries()
        while True:
            quirks = self.quirks
            body, transfer, reading = self._prepare(request, offer, quirks)
            has_shown = has_answered = False
            try:
                with closing(_read(transfer, reading, stop)) as events:
                    for event in events:
                        has_shown |= not isinstance(event, Progress)
                        has_answered |= isinstance(event, TextDelta)
                        yield event
                *notices, reply = reading.conclude(self._maker)
                break
            except (Refusal, Broken, ModelError) as error:
                failure = error
            yield transfer.exchange()
            if isinstance(failure, Refusal):
                failure.overlook(offer.by_wire_name)
            if isinstance(failure, Refusal) and not has_shown and (quirk := remedy(failure, body, quirks)):
                self.quirks |= {quirk}
                continue
            is_rejected_call = isinstance(failure, Refusal) and failure.says("tool_use_failed")
            is_partial = (has_answered or bool(reading.drafts.all)) and not is_rejected_call
            planned = None if is_partial else retries.plan(failure, self._successes)
            if planned is None:
                raise self._error(failure, request, offer, is_partial)
            if has_shown or not planned[1]:
                yield Retried(t(f"endpoint.retry.{planned[0]}"))
            yield from retry.wait(*planned, stop)
        self._successes += 1
        yield transfer.exchange()
        yield from notices
        yield from self._cautions(request, quirks, reading.usage, bool(reading.drafts.all))
        yield reply

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        hang_up, named, loop = Stop(), list[ToolCall](), self.endpoint.loop
        try:
            with stop.interrupting(hang_up.request):
                for event in self.reply(request, hang_up):
                    if first_name_only and isinstance(event, CallBegun):
                        named.append(ToolCall(event.name, {}))
                        loop.call_soon_threadsafe(loop.call_later, LINGER_SECONDS, hang_up.request)
        except Stopped:
            stop.check()
            self._successes += 1
            return Route((named[0],))
        assert isinstance(event, Reply)
        return Route(event.calls, usage=event.usage)

    def _prepare(
        self, request: Request, offer: Offer, quirks: frozenset[Quirk]
    ) -> tuple[JsonObject, Transfer, Reading]:
        history = outgoing(request.messages, offer, self._maker, quirks)
        reading: Reading
        if Quirk.RESPONSES in quirks:
            path, build, reading = responses.PATH, responses.body, responses.ResponsesReading(offer)
        else:
            path, build, reading = chat.PATH, chat.body, chat.ChatReading(offer)
        body = self._settings(quirks) | build(history, offer.functions(quirks), quirks)
        return body, Transfer(self.endpoint, path, body), reading

    def _settings(self, quirks: frozenset[Quirk]) -> JsonObject:
        settings: JsonObject = {"model": self.name, "stream": True}
        if self.temperature is not None and Quirk.NO_TEMPERATURE not in quirks:
            settings["temperature"] = self.temperature
        return settings

    def _cautions(
        self, request: Request, quirks: frozenset[Quirk], usage: Usage | None, has_calls: bool
    ) -> Iterator[Notice]:
        if isinstance(request.messages[-1], UserMessage):
            in_force = quirks - {Quirk.NO_REASONING} if Quirk.RESPONSES in quirks else quirks
            yield from (Notice(t(f"endpoint.quirk.{quirk}")) for quirk in sorted(in_force & NOTED))
        if usage and usage.prompt_tokens:
            sent = self._tokens(request)
            if sent - usage.prompt_tokens > max(_LEAST_TOKENS_CUT, sent // 2):
                yield Notice(t("endpoint.truncated", read=usage.prompt_tokens, sent=sent))
            elif not has_calls and usage.prompt_tokens < sum(map(self.tool_tokens, request.tools)) // 3:
                # A chat template with no place for tools drops them without an error.
                yield Notice(t("endpoint.tools_unread", read=usage.prompt_tokens, sent=sent))

    def _tokens(self, request: Request) -> int:
        return tokens_of(request.messages) + sum(map(self.tool_tokens, request.tools))

    def _error(self, failure: Exception, request: Request, offer: Offer, is_partial: bool) -> ModelError:
        if isinstance(failure, ModelError):
            return failure
        if is_partial:
            detail = failure.detail if isinstance(failure, Refusal) else failure
            return ModelError(t("endpoint.partway", detail=detail), "cut_off")
        if isinstance(failure, Refusal):
            if failure.says("tool_use_failed"):
                return ModelError(t("endpoint.rejected_call", detail=failure.detail))
            if failure.cause == "window":
                self._shrink(failure.window, self._tokens(request))
            elif failure.cause == "other" and (blamed := _blamed_tool(failure, offer)):
                return ModelError(t("endpoint.tool_refused", name=blamed, detail=failure.detail))
        return explained(failure, self.endpoint, self.name)

    def _shrink(self, stated: int | None, sent: int) -> None:
        # Where the estimate says that the request fitted, the estimate is too low for this model.
        smaller = stated if stated and stated < min(sent, self.window) else min(sent, self.window) * 3 // 4
        self.window = min(self.window, max(smaller, _SMALLEST_WINDOW))


def explained(failure: Exception, endpoint: Endpoint, model: str = "") -> ModelError:
    if isinstance(failure, Refusal):
        return failure.error(endpoint.url(), model)
    key = "lost" if isinstance(failure, Broken) and failure.was_connected else "unreachable"
    return ModelError(t(f"endpoint.{key}", url=endpoint.url(), detail=failure), "address")


def _read(transfer: Transfer, reading: Reading, stop: Stop) -> Generator[ModelEvent, None, None]:
    with closing(transfer.values(stop)) as values:
        for value in values:
            if isinstance(value, Progress):
                yield value
                continue
            try:
                for chunk in value if isinstance(value, list) else [value]:
                    yield from reading.read(chunk)
            except (AttributeError, KeyError, TypeError) as error:  # JSON, but not of this API's shape.
                raise ModelError(t("endpoint.garbled"), "cut_off") from error
            transfer.is_complete = bool(reading.finish)


def _blamed_tool(refusal: Refusal, offer: Offer) -> str | None:
    if not refusal.says(rf"{SCHEMA_COMPLAINT}|tools\W+\d"):
        return None
    names = offer.tools.names
    positions = re.findall(r"(?:tools|function_?[dD]eclarations)\W+(\d{1,4})", refusal.detail)
    if positions and int(positions[-1]) < len(names):
        return names[int(positions[-1])]
    words = re.findall(r"[\w-]+", refusal.detail)
    named = (offer.own_name(word) for word in words if offer.has(word))
    return next(named, names[0] if len(names) == 1 else None)
