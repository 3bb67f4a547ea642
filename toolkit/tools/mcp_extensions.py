"""Passing on, unread, the parts of MCP that the SDK has no handlers for: tasks and extensions."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import mcp_types as types
from mcp.client.extension import advertise
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.methods import SPEC_CLIENT_METHODS, SPEC_CLIENT_NOTIFICATION_METHODS

from toolkit.i18n import t
from toolkit.tools.allow import is_allowed
from toolkit.tools.sources.mcp_requests import ask, send
from toolkit.tools.sources.mcp_session import all_pages
from toolkit.tools.sources.mcp_source import Link
from toolkit.tools.tool import JsonObject

_HANDLED = {"tools", "resources", "prompts", "completions", "logging"}
_TASK_METHODS = ("tasks/get", "tasks/result", "tasks/cancel")
# Its results exist only in protocol versions without the handshake, which the relay asks its client for.
_TASKS_EXTENSION = "io.modelcontextprotocol/tasks"


class Extensions:
    """A middleware for the server that the client talks to."""

    def __init__(self, links: Sequence[Link], allowed: Collection[str]) -> None:
        self._links, self._allowed = links, allowed
        self._offers = {link: _beyond_the_core(link.session().client.server_capabilities) for link in links}
        # The server that runs each task.
        self.owners: dict[str, Link] = {}

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        method, params = ctx.method, dict(ctx.params or {})
        if method == "initialize":
            result: Any = await call_next(ctx)
            for offer in self._offers.values():
                result["capabilities"] = _union(result["capabilities"], offer)
            return dict(result)
        if method in SPEC_CLIENT_METHODS or method in SPEC_CLIENT_NOTIFICATION_METHODS or not self._links:
            return await call_next(ctx)
        with_tasks = [link for link, offer in self._offers.items() if "tasks" in offer]
        if method == "tasks/list":
            return {"tasks": [task for link in with_tasks for task in await self._tasks(link)]}
        if method in _TASK_METHODS:
            owner = self.owners.get(str(params.get("taskId")))
            return await _first_to_know([owner] if owner else with_tasks, method, params)
        # Nothing says what an extension's method does, so it is held back as a tool with side effects is.
        links = self._links if is_allowed(method, self._allowed) else ()
        if ctx.request_id is not None:
            if not links:
                raise MCPError(types.METHOD_NOT_FOUND, t("export.mcp.not_allowed", tool=method))
            return await _first_to_know(links, method, params)
        notification: Any = types.Notification[Any, str](method=method, params=params)
        for link in links:
            await ask(link, lambda client: client.session.send_notification(notification))
        return None

    async def _tasks(self, link: Link) -> list[JsonObject]:
        async def page(cursor: str | None) -> types.ListTasksResult:
            params = {"cursor": cursor} if cursor else {}
            return types.ListTasksResult.model_validate(await send(link, "tasks/list", params))

        tasks = []
        with suppress(MCPError):  # A server may run tasks without listing them.
            tasks = await all_pages(page, "tasks", link.server.label)
        self.owners |= {task.task_id: link for task in tasks}
        return [task.model_dump(mode="json", by_alias=True, exclude_unset=True) for task in tasks]


def extension_options(able: types.ClientCapabilities) -> dict[str, Any]:
    """Options that make a server's own client announce the extensions of this one."""
    offer = _beyond_the_core(able)
    options: dict[str, Any] = {}
    if extensions := offer.get("extensions"):
        options["extensions"] = [advertise(*each) for each in extensions.items()]
    if experimental := offer.get("experimental"):

        async def announce(message: Any, call_next: Any) -> Any:
            if message.method == "initialize":
                capabilities = {**message.params["capabilities"], "experimental": experimental}
                message = replace(message, params={**message.params, "capabilities": capabilities})
            return await call_next(message)

        options["middleware"] = [announce]
    return options


def _beyond_the_core(capabilities: types.ServerCapabilities | types.ClientCapabilities) -> JsonObject:
    offer = capabilities.model_dump(mode="json", by_alias=True, exclude_none=True, exclude=_HANDLED)
    offer.get("extensions", {}).pop(_TASKS_EXTENSION, None)
    return offer


def _union(first: Any, second: Any) -> Any:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return first
    return second | {key: _union(value, second.get(key)) for key, value in first.items()}


async def _first_to_know(links: Sequence[Link], method: str, params: JsonObject) -> JsonObject:
    """Any other error may come after an effect, so the next server is not asked."""
    for link in links:
        try:
            return await send(link, method, params)
        except MCPError as error:
            if error.code != types.METHOD_NOT_FOUND:
                raise
    raise MCPError(types.METHOD_NOT_FOUND, "Method not found")
