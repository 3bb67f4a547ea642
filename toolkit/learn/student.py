"""A student in the model's seat. The loop cannot tell the difference."""

from collections.abc import Iterator

from pydantic_core import from_json

from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.base import Model, Request
from toolkit.models.events import ModelEvent, Reply
from toolkit.models.messages import ToolMessage
from toolkit.tools.tool import ToolCall


class ManualModel(Model):
    identity = "student"

    def __init__(self, tool: str, arguments: str) -> None:
        """An empty `tool` is the choice to call none."""
        self.name, self.protocol = t("learn.student.name"), t("learn.student.protocol")
        self._call = _call(tool, arguments) if tool else None

    def reply(self, request: Request, stop: Stop) -> Iterator[ModelEvent]:
        last = request.messages[-1]
        if isinstance(last, ToolMessage):
            yield Reply(t("learn.student.answer", content=last.text))
        elif self._call:
            yield Reply(calls=(self._call,))
        else:
            yield Reply(t("learn.student.no_call"))


def _call(tool: str, written: str) -> ToolCall:
    try:
        arguments = from_json(written, allow_inf_nan=False)
    except ValueError:
        arguments = None
    return ToolCall(tool, arguments) if isinstance(arguments, dict) else ToolCall(tool, {}, unparsed=written)
