"""What an endpoint's error means. Providers share few codes, so the message counts too."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from toolkit.i18n import t
from toolkit.models.base import ModelError

_MAX_DETAIL_CHARS = 500
_SPENT = (
    r"insufficient.(quota|balance|credits?|funds?)\b|credit balance|arrearage"
    r"|exceeded_current_quota|余额不足|欠费"
)
# These mean a quota only in a refusal to serve more. Elsewhere they may be part of a tool's name.
_DAILY = r"per.?day|daily|\b[rt]pd\b"
# DashScope gives its limit of tokens a minute the code and the words of a spent quota.
_THROTTLED = r"#token-limit|(?<!free )allocated quota exceeded|per.?minute|\b[rt]pm\b"
_ABOUT_A_SCHEMA = r"invalid schema|input_schema|function_?declarations|tools\W+\d+\W+(function\W+)?parameters"
_NO_TOOLS = (
    r"(not|n't) support (tool|function)|support tool use|enable-auto-tool-choice|--jinja"
    r"|不支持.{0,6}(工具|函数)"
    r"|\b(tools?|(tool|function).(use|call\w*))\W* (is |are )?(not |un)(supported|enabled|available)"
    r"|(unsupported|unrecognized|unknown) (request )?(parameter|argument|field)[\w ]*\W+tools(?![\w\[.])"
)
_WINDOW = (
    r"context.(length|size|window)|(prompt|input) is too long|maximum prompt length|token limit"
    r"|input token count|range of input length|no user query|request too large|max_new_tokens|超长"
)
_WINDOW_SIZES = (
    r"n_ctx\W+(\d+)",
    r"> (\d+) maximum",
    r"(?:context (?:length|size|window)|prompt length|token limit|tokens allowed)\D{0,16}(\d{3,})",
    r"input length should be \[1, (\d+)",
)
_KEY = r"api.?key\W+(is )?(not valid|invalid|expired)|(invalid|incorrect|valid).api.?key"
_MODEL = (
    r"model_not_found|deploymentnotfound|(invalid|unknown|no such|not a valid) model|模型不存在"
    r"|model\b.{0,120}(not found|not exist|decommissioned)"
)
_BODY_WAIT = re.compile(r"(?:retry_?delay\W+|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?(?:ms|h|m|s))+)")
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class Broken(Exception):
    """The connection could not be made, or was lost."""

    def __init__(self, detail: str, *, was_connected: bool) -> None:
        super().__init__(detail)
        self.was_connected = was_connected


class Refusal(Exception):
    """An HTTP error, or an error object inside a stream."""

    def __init__(self, body: Any, status: int = 0, headers: Mapping[str, str] | None = None) -> None:
        self.body = body
        self.headers = headers or {}
        error = body[0] if isinstance(body, list) and body else body
        if isinstance(error, dict):
            error = error.get("error") or error
        fields = error if isinstance(error, dict) else {"message": error}
        code = str(fields.get("code"))
        self.status = status or (int(code) if re.fullmatch("[45][0-9][0-9]", code) else 0)
        metadata = fields.get("metadata")
        said = [fields.get("message") or fields.get("detail") or error]
        said += [metadata.get("raw")] if isinstance(metadata, dict) else []
        self.detail = " ".join(" ".join(str(part) for part in said if part).split())[:_MAX_DETAIL_CHARS]
        self._text = f"{self.detail} {json.dumps(body, ensure_ascii=False)}".lower()

    def overlook(self, names: Iterable[str]) -> None:
        """Leave the user's own names out of the diagnosis: `get_context_length` would read like a cause."""
        own = {name.lower() for name in names if not name.isalpha()}
        self._text = re.sub(r"[\w-]+", lambda word: "" if word[0] in own else word[0], self._text)

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self._text) is not None

    @property
    def cause(self) -> str:
        # Such a complaint quotes the user's own names, which may read like any other cause.
        if self.status in (400, 422) and self.says(_ABOUT_A_SCHEMA):
            return "other"
        is_limit = self.status == 429 or (not self.status and self.says("rate.?limit"))
        will_lift = self.wait is not None or self.says(_THROTTLED)
        is_daily = (is_limit or self.status == 403) and self.says(_DAILY if self.wait is None else "per.?day")
        if self.status == 402 or is_daily or (self.says(_SPENT) and not will_lift):
            return "quota"
        if is_limit or (self.says(_SPENT) and will_lift):
            return "window" if self.says("request too large") else "rate_limit"
        if self.status == 401 or self.says(_KEY):
            return "key"
        if self.says(_NO_TOOLS):
            return "no_tool_support"
        if self.status == 413 or self.says(_WINDOW):
            return "window"
        if self.says(_MODEL):
            return "model"
        if self.status == 403:
            return "key"
        return "address" if self.status in (404, 405) or 300 <= self.status < 400 else "other"

    @property
    def is_passing(self) -> bool:
        return self.cause == "other" and (self.status in (408, 409) or self.status >= 500)

    @property
    def wait(self) -> float | None:
        """The seconds that the endpoint asks for: in a header, or else in the body."""
        from email.utils import parsedate_to_datetime

        after = self.headers.get("retry-after", "")
        with suppress(ValueError):
            return max(0.0, float(self.headers.get("retry-after-ms", "")) / 1000)
        with suppress(ValueError):
            return max(0.0, float(after))
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
        if found := _BODY_WAIT.search(self._text):
            parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|h|m|s)", found[1])
            return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
        return None

    @property
    def window(self) -> int | None:
        """The size of the model's window, if the error states it."""
        text = re.sub(r"(?<=\d),(?=\d{3})", "", self._text)
        return next((int(found[1]) for size in _WINDOW_SIZES if (found := re.search(size, text))), None)

    def error(self, url: str, model: str) -> ModelError:
        cause = self.cause
        key = "redirect" if 300 <= self.status < 400 else cause
        detail = f"HTTP {self.status}: {self.detail}".rstrip(": ") if self.status else self.detail
        return ModelError(t(f"endpoint.refused.{key}", url=url, model=model, detail=detail), cause)
