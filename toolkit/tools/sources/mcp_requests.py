"""Asking a linked server from another event loop, as `toolglass mcp` does for its client."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, TypeVar

import anyio
import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import MCPError

from toolkit.i18n import InputError
from toolkit.tools.sources.mcp_session import send_unread
from toolkit.tools.sources.mcp_source import Link
from toolkit.tools.tool import JsonObject

_T = TypeVar("_T")
Request = Callable[[Client], Coroutine[Any, Any, _T]]


async def ask(link: Link, request: Request[_T]) -> _T:
    try:
        with link.in_use():
            session = await anyio.to_thread.run_sync(link.session, abandon_on_cancel=True)
            return await asyncio.wrap_future(session.submit(request))
    except InputError as error:
        raise MCPError(types.INTERNAL_ERROR, str(error)) from None


async def send(link: Link, method: str, params: Mapping[str, Any]) -> JsonObject:
    return await ask(link, lambda client: send_unread(client, method, params))
