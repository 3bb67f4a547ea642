"""An MCP tool's result as data for the model and pictures for the user."""

import json
import re
from contextlib import suppress
from typing import Any

from toolkit.tools.formats.limits import MAX_FILE_BYTES
from toolkit.tools.formats.message import Message
from toolkit.tools.tool import Image, JsonObject, ToolError, WithImages, to_json

# SVG is left out, since it can hold scripts.
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BASE64 = re.compile(r"[A-Za-z0-9+/]+=*")


def read_result(result: JsonObject, server: str) -> Any:
    """Raises `ToolError` for a result that reports a failure."""
    if len(to_json(result)) > MAX_FILE_BYTES:
        raise ToolError(Message("result_too_large", server=server))
    blocks = result.get("content", [])
    data = _data(blocks, result.get("structuredContent"))
    if result.get("isError"):
        raise ToolError(
            (data if isinstance(data, str) else to_json(data)) or Message("call_failed", server=server)
        )
    images = tuple(filter(None, map(_image, blocks)))
    return WithImages(data, images) if images else data


def _data(blocks: list[JsonObject], structured: Any) -> Any:
    """All that the result says, once: servers repeat structured content as text, but may add to it there."""
    texts = list(map(_text, blocks))
    text = "\n".join(texts)
    if structured is None:
        return _parsed(text) if text.lstrip().startswith(("{", "[")) else text
    # SDKs wrap what is no object, as in {"result": [1, 2]}, and send a list as one block for each item.
    is_wrapped = isinstance(structured, dict) and len(structured) == 1
    inner = next(iter(structured.values())) if is_wrapped else structured
    if blocks and inner in (text, blocks):
        return _data(blocks, None)
    if inner in (_parsed(text), texts, list(map(_parsed, texts))):
        return inner
    repeats = [structured, *(structured.values() if isinstance(structured, dict) else ())]
    added = "\n".join(each for each in texts if each not in repeats and _parsed(each) not in repeats)
    return {"text": added, "structured": structured} if added else structured


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _text(block: JsonObject) -> str:
    """Binary content is only named: a model would be sent it as base64."""
    inner = block.get("resource", block)
    label = " ".join(str(part) for part in (block["type"], inner.get("mimeType"), inner.get("uri")) if part)
    return str(inner.get("text", f"[{label}]"))


def _image(block: JsonObject) -> Image | None:
    inner = block.get("resource", block)
    encoded = "".join(str(inner.get("data") or inner.get("blob") or "").split())
    is_image = inner.get("mimeType") in _IMAGE_TYPES and _BASE64.fullmatch(encoded)
    return Image(inner["mimeType"], encoded) if is_image else None
