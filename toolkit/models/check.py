"""Trying an endpoint out: its models, and whether a chat with tools would work."""

import time
from dataclasses import dataclass
from typing import Any

from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.base import Model, ModelError, Request
from toolkit.models.choice import ModelChoice
from toolkit.models.endpoint.model import explained
from toolkit.models.endpoint.refusal import Broken, Refusal
from toolkit.models.endpoint.transport import Endpoint, Transfer
from toolkit.models.events import Progress
from toolkit.models.messages import UserMessage
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

_LIST_SECONDS = 15.0


@dataclass(frozen=True)
class ConnectionTest:
    # None if all is well, or else a `ModelError`'s cause.
    cause: str | None
    message: str

    @property
    def ok(self) -> bool:
        return self.cause is None


def list_models(base_url: str, api_key: str | None = None, stop: Stop | None = None) -> list[str]:
    """The sorted names. With no `api_key`, only the address's own variable is read."""
    choice = ModelChoice("any", base_url)
    key, stop = choice.key(api_key), stop or Stop()
    endpoint = Endpoint(choice.address, key)
    try:
        values = _model_list(endpoint, stop)
    except ModelError as error:
        if not key or (error.cause != "key" and "anthropic-version" not in str(error)):
            raise
        # Anthropic's list is not part of its OpenAI-compatible API, and wants other headers.
        endpoint = Endpoint(choice.address, key)
        endpoint.headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
        values = _model_list(endpoint, stop)
    body = values[-1] if values else None
    listed = body.get("data", body.get("models")) if isinstance(body, dict) else body
    if not isinstance(listed, list):
        raise ModelError(t("endpoint.not_an_api", url=endpoint.url()), "address")
    names = (each.get("id") or each.get("name") if isinstance(each, dict) else each for each in listed)
    return sorted({str(name) for name in names if name})


def _model_list(endpoint: Endpoint, stop: Stop) -> list[Any]:
    endpoint.silence_seconds = _LIST_SECONDS
    try:
        return [each for each in Transfer(endpoint, "/models").values(stop) if not isinstance(each, Progress)]
    except (Refusal, Broken) as failure:
        raise explained(failure, endpoint) from None


def check_connection(model: Model, stop: Stop | None = None) -> ConnectionTest:
    """Ask for one harmless call, which is not run."""
    tool = Tool("ping", t("endpoint.check.description"))
    request = Request([UserMessage(t("endpoint.check.prompt"))], Toolset([tool]))
    began = time.monotonic()
    try:
        route = model.route(request, stop or Stop(), first_name_only=True)
    except ModelError as error:
        return ConnectionTest(error.cause, str(error))
    if not route.calls:
        return ConnectionTest("no_tool_support", t("endpoint.check.no_call", model=model.name))
    return ConnectionTest(
        None, t("endpoint.check.ok", model=model.name, seconds=f"{time.monotonic() - began:.1f}")
    )
