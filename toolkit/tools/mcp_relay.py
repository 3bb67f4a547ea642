"""Passing on all that MCP servers offer beside their list of tools, and what they ask of the client."""

import asyncio
import re
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import anyio
import mcp_types as types
from mcp import Client
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError

from toolkit.common.masking import masked
from toolkit.tools.mcp_extensions import Extensions, extension_options
from toolkit.tools.sources.mcp_requests import Request, ask, send
from toolkit.tools.sources.mcp_session import all_pages
from toolkit.tools.sources.mcp_source import Link, RemoteTool
from toolkit.tools.tool import JsonObject

_T = TypeVar("_T")
_Context = ServerRequestContext[Any, Any]
# These name a request, whose id differs on the other side. The SDK passes on what they mean.
_OF_ONE_CONNECTION = (
    "notifications/progress",
    "notifications/cancelled",
    "notifications/subscriptions/acknowledged",
)


class Relay:
    """Stands between one client and the servers. Each server's session runs in a thread of its own."""

    def __init__(self, links: Sequence[Link], allowed: Collection[str]) -> None:
        self._links = links
        self._extensions = Extensions(links, allowed)
        self._capabilities = {link: link.session().client.server_capabilities for link in links}
        self._has_met_client = False
        self._meeting = anyio.Lock()

    def attach(self, server: Server[Any]) -> None:
        """Make the server offer whatever any of the linked ones does."""
        add = server.add_request_handler
        if self._offering("resources"):
            add("resources/list", types.PaginatedRequestParams, self._list_resources)
            add("resources/templates/list", types.PaginatedRequestParams, self._list_templates)
            add("resources/read", types.ReadResourceRequestParams, self._read_resource)
        if any(each.resources and each.resources.subscribe for each in self._capabilities.values()):
            add("resources/subscribe", types.SubscribeRequestParams, partial(self._tell_all, "resources"))
            add("resources/unsubscribe", types.UnsubscribeRequestParams, partial(self._tell_all, "resources"))
        if self._offering("prompts"):
            add("prompts/list", types.PaginatedRequestParams, self._list_prompts)
            add("prompts/get", types.GetPromptRequestParams, self._get_prompt)
        if self._offering("completions"):
            add("completion/complete", types.CompleteRequestParams, self._complete)
        if self._offering("logging"):
            add("logging/setLevel", types.SetLevelRequestParams, partial(self._tell_all, "logging"))
        server.add_notification_handler(
            "notifications/roots/list_changed", types.NotificationParams, self._roots_changed
        )
        server.middleware += [self._meet_client, self._extensions]

    async def call_tool(
        self, tool: RemoteTool, context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        progress = partial(_on_loop, asyncio.get_running_loop(), context.session.report_progress)
        return await ask(
            tool.link,
            lambda client: client.call_tool(
                tool.name, params.arguments, progress_callback=progress, meta=_own_meta(params)
            ),
        )

    async def start_task(self, tool: RemoteTool, params: Mapping[str, Any]) -> JsonObject:
        """The server's receipt, or its result if it runs this tool in the usual way."""
        result = await send(tool.link, "tools/call", {**params, "name": tool.name})
        if "task" in result:
            self._extensions.owners[result["task"]["taskId"]] = tool.link
            del result["content"]
        return result

    def _offering(self, capability: str) -> list[Link]:
        return [link for link in self._links if getattr(self._capabilities[link], capability) is not None]

    async def _meet_client(self, ctx: _Context, call_next: CallNext) -> HandlerResult:
        """At its first request, introduce the client to the servers, whose offer may depend on it."""
        if ctx.request_id is not None and ctx.method != "initialize":
            async with self._meeting:
                if not self._has_met_client:
                    self._has_met_client = True
                    loop, client = asyncio.get_running_loop(), ctx.session
                    async with anyio.create_task_group() as group:
                        for link in self._links:
                            link.listener = partial(_notify, loop, client)
                            if client.can_send_request and (options := _callbacks(loop, client)):
                                group.start_soon(anyio.to_thread.run_sync, link.reconnect, options)
        return await call_next(ctx)

    async def _listed(self, capability: str, field: str) -> list[tuple[Link, Any]]:
        items = []
        for link in self._offering(capability):
            with suppress(MCPError):  # Many servers have resources but cannot list templates.
                items += [(link, item) for item in await ask(link, partial(_list, field, link.server.label))]
        return items

    async def _list_resources(self, *_: Any) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[each for _, each in await self._listed("resources", "resources")]
        )

    async def _list_templates(self, *_: Any) -> types.ListResourceTemplatesResult:
        listed = await self._listed("resources", "resource_templates")
        return types.ListResourceTemplatesResult(resource_templates=[each for _, each in listed])

    async def _read_resource(self, _: _Context, params: types.ReadResourceRequestParams) -> HandlerResult:
        return await _first_answer(
            self._offering("resources"), lambda client: client.read_resource(params.uri)
        )

    async def _prompts(self) -> dict[str, tuple[Link, types.Prompt]]:
        """As with tools, the first of a name keeps it, and a later one takes its server as a prefix."""
        prompts: dict[str, tuple[Link, types.Prompt]] = {}
        for link, prompt in await self._listed("prompts", "prompts"):
            prefix = re.sub(r"\W+", "_", link.server.label) + "_" if prompt.name in prompts else ""
            prompts[prefix + prompt.name] = link, prompt
        return prompts

    async def _owners(self, name: str) -> tuple[list[Link], str]:
        """The servers to ask for a prompt, and its name there."""
        known = (await self._prompts()).get(name)
        return ([known[0]], known[1].name) if known else (self._offering("prompts"), name)

    async def _list_prompts(self, *_: Any) -> types.ListPromptsResult:
        prompts = await self._prompts()
        renamed = [prompt.model_copy(update={"name": name}) for name, (_, prompt) in prompts.items()]
        return types.ListPromptsResult(prompts=renamed)

    async def _get_prompt(self, _: _Context, params: types.GetPromptRequestParams) -> HandlerResult:
        links, name = await self._owners(params.name)
        return await _first_answer(links, lambda client: client.get_prompt(name, params.arguments))

    async def _complete(self, _: _Context, params: types.CompleteRequestParams) -> HandlerResult:
        links, reference = self._offering("completions"), params.ref
        if isinstance(reference, types.PromptReference):
            links, name = await self._owners(reference.name)
            reference = reference.model_copy(update={"name": name})
        argument, known = params.argument.model_dump(), params.context.arguments if params.context else None
        return await _first_answer(links, lambda client: client.complete(reference, argument, known))

    async def _tell_all(self, capability: str, context: _Context, _: Any) -> types.EmptyResult:
        """For a request that sets something up. Servers that it does not concern refuse it."""
        for link in self._offering(capability):
            with suppress(MCPError):
                await send(link, context.method, context.params or {})
        return types.EmptyResult()

    async def _roots_changed(self, *_: Any) -> None:
        notification = types.RootsListChangedNotification()
        for link in self._links:
            with suppress(MCPError):
                await ask(link, lambda client: client.session.send_notification(notification))


async def _first_answer(links: Sequence[Link], request: Request[_T]) -> _T:
    """Nothing says whose a resource is, so each server is asked in turn."""
    for link in links[:-1]:
        with suppress(MCPError):
            return await ask(link, request)
    if not links:
        raise MCPError(types.METHOD_NOT_FOUND, "Method not found")
    return await ask(links[-1], request)


def _notify(
    loop: asyncio.AbstractEventLoop, client: ServerSession, method: str, params: Mapping[str, Any]
) -> None:
    if method not in _OF_ONE_CONNECTION:
        notification: Any = types.Notification[Any, str](method=method, params=masked(dict(params)) or None)
        asyncio.run_coroutine_threadsafe(client.send_notification(notification), loop)


async def _list(field: str, server: str, client: Client) -> list[Any]:
    return await all_pages(getattr(client, f"list_{field}"), field, server)


def _own_meta(params: types.RequestParams) -> Any:
    """The client's `_meta`, without the entries that belong to its connection."""
    meta: Any = params.meta or {}
    ours = ("progress", "io.modelcontextprotocol/")
    return {key: value for key, value in meta.items() if not key.startswith(ours)} or None


def _callbacks(loop: asyncio.AbstractEventLoop, client: ServerSession) -> dict[str, Any]:
    """Options that make a server's own client able to do what this one can."""

    def callback(kind: Any, answer: Any) -> Any:
        return lambda _, params=None: _on_loop(loop, client.send_request, kind(params=params), answer)

    able = client.client_capabilities or types.ClientCapabilities()
    options = extension_options(able)
    if able.sampling is not None:
        answer = types.CreateMessageResultWithTools if able.sampling.tools else types.CreateMessageResult
        options["sampling_callback"] = callback(types.CreateMessageRequest, answer)
        options["sampling_capabilities"] = able.sampling
    if able.elicitation is not None:
        options["elicitation_callback"] = callback(types.ElicitRequest, types.ElicitResult)
        options["elicitation_capabilities"] = able.elicitation
    if able.roots is not None:
        options["list_roots_callback"] = callback(types.ListRootsRequest, types.ListRootsResult)
    return options


async def _on_loop(
    loop: asyncio.AbstractEventLoop, send: Callable[..., Coroutine[Any, Any, _T]], *arguments: Any
) -> _T:
    """From a server's thread, do something on the client's connection."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(send(*arguments), loop))
