"""A model that passes everything on to another. A subclass changes only what it must."""

from collections.abc import Iterator
from typing import Any

from toolkit.common.stop import Stop
from toolkit.models.base import Model, Request, Route
from toolkit.models.events import ModelEvent, Notice, Progress
from toolkit.tools.tool import Tool


def _forwarded(name: str) -> Any:
    # Read each time: a model's name or window can change while it is in use.
    return property(lambda self: getattr(self.wrapped, name))


class WrapperModel(Model):
    def __init__(self, wrapped: Model) -> None:
        self.wrapped = wrapped

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        return self.wrapped.reply(request, stop)

    def route(self, request: Request, stop: Stop, *, first_name_only: bool = False) -> Route:
        return self.wrapped.route(request, stop, first_name_only=first_name_only)

    def prepare(self, stop: Stop) -> Iterator[Progress | Notice]:
        return self.wrapped.prepare(stop)

    def warm(self, request: Request) -> None:
        self.wrapped.warm(request)

    def tool_tokens(self, tool: Tool) -> int:
        return self.wrapped.tool_tokens(tool)


for _name in Model.__annotations__:
    setattr(WrapperModel, _name, _forwarded(_name))
