"""The one retry layer: how long to wait after a passing failure, and when to give up.

The SDK's would also retry a spent quota, and knows nothing of a reply that is empty or fails in its stream.
"""

import math
import random
import time
from collections import Counter
from collections.abc import Iterator

from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.endpoint.reading import Unanswered
from toolkit.models.endpoint.refusal import Broken, Refusal
from toolkit.models.events import Progress

FIRST_WAIT_SECONDS = 0.25
MAX_WAIT_SECONDS = 120.0
_MAX_BACKOFF_SECONDS = 20.0
_RETRIES = {"rate_limit": 8, "busy": 2, "connection": 2, "rejected_call": 2, "empty": 1}


class Retries:
    """The retries of one request."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()
        self._successes = 0

    def plan(self, failure: Exception, successes: int) -> tuple[str, float] | None:
        """Why to ask again and after how many seconds. `successes` counts the model's replies so far."""
        reason = _reason(failure)
        if successes != self._successes:
            # Other requests are getting through, so this one's turn will come.
            self._successes = successes
            self._taken["rate_limit"] = min(self._taken["rate_limit"], 2)
        asked = failure.wait if isinstance(failure, Refusal) else None
        if not reason or self._taken[reason] >= _RETRIES[reason] or (asked or 0) > MAX_WAIT_SECONDS:
            return None
        backoff = min(FIRST_WAIT_SECONDS * 2 ** self._taken[reason], _MAX_BACKOFF_SECONDS)
        self._taken[reason] += 1
        if reason in ("rejected_call", "empty"):
            return reason, 0.0
        # The random part keeps requests that were refused together from returning together.
        if asked is not None:
            return reason, asked + random.uniform(0, min(backoff, 1.0))
        return reason, backoff * random.uniform(1, 2)


def wait(reason: str, seconds: float, stop: Stop) -> Iterator[Progress]:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        message = t("endpoint.retry.countdown", reason=t(f"endpoint.retry.{reason}"), seconds=math.ceil(left))
        yield Progress(message, max(0.0, 1 - left / seconds))
        stop.sleep(min(left, 1.0))


def _reason(failure: Exception) -> str | None:
    if isinstance(failure, Unanswered):
        return "empty"
    if isinstance(failure, Broken):
        return "connection" if failure.was_connected else None
    if not isinstance(failure, Refusal):
        return None
    if failure.says("tool_use_failed"):
        return "rejected_call"
    if failure.cause == "rate_limit":
        return "rate_limit"
    return "busy" if failure.is_passing else None
