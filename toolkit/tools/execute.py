"""Checking and running calls. Whatever goes wrong becomes a result, and no result holds a secret."""

import inspect
import json
import queue
import time
from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from toolkit.common.masking import masked, masked_error
from toolkit.common.stop import Stop, spawn
from toolkit.i18n import t
from toolkit.tools.conversion import converted
from toolkit.tools.schema import argument_problems
from toolkit.tools.tool import JsonObject, Tool, ToolCall, ToolError, ToolResult, WithDownload, WithImages
from toolkit.tools.toolset import Toolset

_MAX_NAMES_LISTED = 30
_MAX_UNPARSED_CHARS = 200


def refusal(call: ToolCall, tools: Toolset) -> ToolResult | None:
    """The failure to answer with when a call must not run."""
    tool = tools.get(call.name)
    if tool is None:
        names = ", ".join(tools.names[:_MAX_NAMES_LISTED]) or t("tools.none_available")
        return ToolResult.failure("unknown_tool", t("tools.unknown", name=call.name, names=names))
    if call.unparsed is not None:
        return ToolResult.failure("bad_json", t("tools.bad_json", text=call.unparsed[:_MAX_UNPARSED_CHARS]))
    if problems := argument_problems(tool.parameters, call.arguments):
        return ToolResult.failure("bad_arguments", t("tools.bad_arguments", problems="; ".join(problems)))
    return None


def execute(call: ToolCall, tools: Toolset) -> ToolResult:
    """Check one call and run it."""
    call = converted(call, tools)
    if refused := refusal(call, tools):
        return refused
    [(_, result)] = run_together([call], tools, Stop())
    return result


@dataclass(frozen=True, eq=False)
class _Attempt:
    call: ToolCall
    number: int
    deadline: float


def run_together(
    calls: Sequence[ToolCall], tools: Toolset, stop: Stop
) -> Iterator[tuple[ToolCall, ToolResult]]:
    """Run checked calls at once, and yield each as it ends.

    Python cannot kill a thread: one that overruns is left to end by itself, and its result is ignored.
    """
    ended: queue.SimpleQueue[tuple[_Attempt, ToolResult, bool] | None] = queue.SimpleQueue()
    running: list[_Attempt] = []
    started = time.perf_counter()

    def start(call: ToolCall, number: int) -> None:
        tool = tools[call.name]
        running.append(attempt := _Attempt(call, number, time.perf_counter() + tool.timeout))
        spawn(lambda: ended.put((attempt, *_outcome(tool, call.arguments))))

    with stop.interrupting(lambda: ended.put(None)):
        for call in calls:
            start(call, 1)
        while running:
            due = min(running, key=lambda each: each.deadline)
            try:
                arrival = ended.get(timeout=max(0.0, due.deadline - time.perf_counter()))
            except queue.Empty:
                arrival = due, _timed_out(tools[due.call.name]), False
            if arrival is None:
                stop.check()
            elif arrival[0] in running:
                attempt, result, is_final = arrival
                running.remove(attempt)
                tool, seconds = tools[attempt.call.name], time.perf_counter() - started
                if tool.read_only and attempt.number <= tool.retries and not (is_final or stop.requested):
                    start(attempt.call, attempt.number + 1)
                else:
                    result = replace(
                        result, seconds=seconds, attempts=attempt.number, max_chars=tool.max_result_chars
                    )
                    yield attempt.call, _masked(result)


def _masked(result: ToolResult) -> ToolResult:
    error = result.error and masked_error(result.error)
    download = result.download and replace(result.download, text=masked(result.download.text))
    return replace(result, data=masked(result.data), error=error, download=download)


def _outcome(tool: Tool, arguments: JsonObject) -> tuple[ToolResult, bool]:
    """A result, and whether trying again would be pointless."""
    try:
        # A copy, so that a tool cannot change the recorded request.
        value = tool(**json.loads(json.dumps(arguments)))
        if inspect.isawaitable(value):
            value = _await(value, tool.timeout)
        return _success(value), True
    except ToolError as error:
        return ToolResult.failure(error.cause, str(error)), True
    except BaseException as error:  # Even `sys.exit()` in a tool is only that tool's failure.
        return ToolResult.failure("error", f"{type(error).__name__}: {error}"), False


def _timed_out(tool: Tool) -> ToolResult:
    key = "tools.timeout" if tool.read_only else "tools.timeout_unknown"
    return ToolResult.failure("timeout", t(key, seconds=f"{tool.timeout:g}"))


def _await(awaitable: Awaitable[Any], timeout: float) -> Any:
    import asyncio

    # Cancelled a little after the caller has given up, so that the caller reports the timeout.
    return asyncio.run(asyncio.wait_for(awaitable, timeout + 0.1))


def _success(value: Any) -> ToolResult:
    from pydantic_core import to_json

    data, download = (value.data, value.download) if isinstance(value, WithDownload) else (value, None)
    data, images = (data.data, data.images) if isinstance(data, WithImages) else (data, ())
    encoded = to_json(data, inf_nan_mode="null", fallback=_plain)
    return ToolResult(success=True, data=json.loads(encoded), download=download, images=images)


def _plain(value: Any) -> Any:
    """Data frames become records and arrays become lists, without importing their libraries."""
    if hasattr(value, "columns") and hasattr(value, "to_json"):
        return json.loads(value.to_json(orient="records", date_format="iso", double_precision=15))
    return value.tolist() if hasattr(value, "tolist") else str(value)
