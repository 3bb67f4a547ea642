"""The seven tools that Toolglass starts with. A tool's libraries are imported when it first runs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import Any

from toolkit.i18n import InputError, entry, t
from toolkit.tools.builtin.calculator import calculate
from toolkit.tools.builtin.clock import get_current_local_time
from toolkit.tools.builtin.files import files_note, read_file
from toolkit.tools.builtin.mail import mail_route, send_email
from toolkit.tools.builtin.news import fetch_article
from toolkit.tools.builtin.query import query_data
from toolkit.tools.builtin.table_notes import tables_note
from toolkit.tools.builtin.uploads import MAX_UPLOAD_MB, UPLOAD_TYPES, Upload, check_upload, read_uploads
from toolkit.tools.builtin.weather import MAX_DAYS, get_weather
from toolkit.tools.tool import JsonObject, Tool, fingerprint
from toolkit.tools.toolset import Toolset

__all__ = [
    "MAX_UPLOAD_MB",
    "UPLOAD_TYPES",
    "BuiltinContext",
    "Upload",
    "builtin_tools",
    "check_upload",
    "with_files",
]

_TEXT: JsonObject = {"type": "string"}


@dataclass(frozen=True)
class BuiltinContext:
    # An IANA name, such as the browser's. None is the machine's time zone.
    timezone: str | None = None
    uploads: Mapping[str, Upload] = field(default_factory=dict)
    # False gives a draft even where SMTP is configured.
    may_send_email: bool = True


def builtin_tools(context: BuiltinContext | None = None) -> Toolset:
    """The tools, described in the current language."""
    context = context or BuiltinContext()
    uploads = dict(context.uploads)
    days = {"type": "integer", "minimum": 1, "maximum": MAX_DAYS}
    return Toolset(
        [
            _tool("calculate", calculate, ["expression"]),
            _tool(
                "get_current_local_time",
                partial(get_current_local_time, context.timezone),
                [],
                optional={"timezone": _TEXT},
            ),
            _tool("get_weather", get_weather, ["city"], optional={"days": days}),
            _tool("fetch_article", fetch_article, ["topic"]),
            _tool("query_data", partial(query_data, uploads), ["sql"], note=tables_note(uploads)),
            _tool("read_file", partial(read_file, uploads), ["name"], note=files_note(uploads)),
            _tool(
                "send_email",
                partial(send_email, context.may_send_email),
                ["to", "subject", "body"],
                read_only=False,
                # "Always allow" for drafts must lapse when mail starts to go out.
                backend=mail_route(context.may_send_email),
            ),
        ]
    )


def with_files(tools: Toolset, paths: Iterable[str | PurePath]) -> Toolset:
    """The tools, with `query_data` and `read_file` reading these files. Missing ones are added."""
    found = {tool.name: tool for tool in tools}
    readers = builtin_tools(BuiltinContext(uploads=read_uploads(paths))).only(["query_data", "read_file"])
    for reader in readers:
        present = found.get(reader.name, reader)
        if getattr(present.function, "func", None) not in (query_data, read_file):
            raise InputError(t("builtin.upload.name_taken", name=reader.name))
        found[reader.name] = replace(present, function=reader.function, note=reader.note)
    return Toolset(found.values())


def _tool(
    name: str,
    function: Callable[..., Any],
    required: list[str],
    *,
    optional: Mapping[str, JsonObject] | None = None,
    note: str = "",
    read_only: bool = True,
    backend: str = "",
) -> Tool:
    text = entry(f"builtin.{name}")
    shapes = {**dict.fromkeys(required, _TEXT), **(optional or {})}
    properties = {key: {**shape, "description": text["parameters"][key]} for key, shape in shapes.items()}
    return Tool(
        name=name,
        description=text["description"],
        parameters={
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        },
        function=function,
        read_only=read_only,
        note=note,
        source="builtin",
        revision=fingerprint([name, shapes, backend]),
    )
