"""The files that the tools may read: a user's uploads and the shipped samples."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path, PurePath

from toolkit.common.text import decode_text
from toolkit.i18n import InputError, current_language, t
from toolkit.tools.tables.table import Choices, Table

MAX_UPLOAD_MB = 120
MAX_TEXT_CHARACTERS = 100_000
_WORKBOOK_TYPES = ("xlsx", "xlsm")
_TABLE_TYPES = ("csv", "tsv", *_WORKBOOK_TYPES)
UPLOAD_TYPES = (*_TABLE_TYPES, "txt", "md", "json", "log")
_SAMPLES = Path(__file__).parent / "samples"


@dataclass(frozen=True)
class Contents:
    # The start of a text file; None for a table.
    text: str | None = None
    characters: int = 0
    tables: tuple[Table, ...] = ()
    choices: Choices = field(default_factory=dict)
    hidden_sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Upload:
    size: int
    read: Callable[[], Contents] = field(repr=False)

    @cached_property
    def contents(self) -> Contents:
        return self.read()


def check_upload(name: str, data: bytes, choices: Choices | None = None) -> Upload:
    """The parsed upload, or an InputError that says why the file cannot be used."""
    contents = _parse(name, data, choices or {})
    return Upload(len(data), lambda: contents)


def _parse(name: str, data: bytes, choices: Choices) -> Contents:
    kind = PurePath(name).suffix.lower().removeprefix(".")
    if kind not in UPLOAD_TYPES:
        raise InputError(t("builtin.upload.wrong_type", name=name, types=", ".join(UPLOAD_TYPES)))
    if len(data) > MAX_UPLOAD_MB * 2**20:
        raise InputError(t("builtin.upload.too_large", name=name, limit=MAX_UPLOAD_MB))
    if kind in _WORKBOOK_TYPES and not data.startswith((b"PK", b"\xd0\xcf")):
        raise InputError(t("tables.bad_workbook", name=name))
    if kind in _WORKBOOK_TYPES:
        from toolkit.tools.tables.workbook import hidden_sheets

        return Contents(None, 0, _tables(name, data, choices), choices, tuple(hidden_sheets(data, name)))
    if kind in _TABLE_TYPES:
        return Contents(tables=_tables(name, data, choices), choices=choices)
    text = decode_text(data, name)
    tables: tuple[Table, ...] = ()
    if not text.strip():
        raise InputError(t("tables.empty", name=name))
    # Excel saves "Unicode text" as a table with tabs, named .txt.
    if kind == "txt" and text.count("\t") >= text.count("\n") > 1:
        with suppress(InputError):
            tables = _tables(name, data, choices)
    return Contents(text[:MAX_TEXT_CHARACTERS].strip(), len(text), tables, choices)


def _tables(name: str, data: bytes, choices: Choices) -> tuple[Table, ...]:
    from toolkit.tools.tables.reader import read_tables

    return read_tables(data, name, choices)


def read_uploads(paths: Iterable[str | PurePath]) -> dict[str, Upload]:
    """Files on disk, named as if they had been uploaded."""
    uploads = {}
    for path in dict.fromkeys(Path(path).expanduser() for path in paths):
        if path.name in uploads:
            raise InputError(t("builtin.upload.same_name", name=path.name))
        try:
            with path.open("rb") as file:
                data = file.read(MAX_UPLOAD_MB * 2**20 + 1)
        except OSError as error:
            raise InputError(t("builtin.upload.unreadable", name=path, reason=error.strerror)) from error
        uploads[path.name] = check_upload(path.name, data)
    return uploads


def with_samples(uploads: Mapping[str, Upload]) -> dict[str, Upload]:
    """The uploads, and after them the samples whose names they have not taken."""
    samples = _samples(current_language.get())
    return {**uploads, **{name: sample for name, sample in samples.items() if name not in uploads}}


def sample_table() -> Table:
    """The facts about the sample, which are on file so that listing the tools reads no table."""
    return Table.from_facts(json.loads((_SAMPLES / current_language.get() / "sales.json").read_bytes()))


@cache
def _samples(language: str) -> dict[str, Upload]:
    files = {name: (_SAMPLES / language / name).read_bytes() for name in ("daily_report.txt", "sales.csv")}
    return {name: Upload(len(data), partial(_parse, name, data, {})) for name, data in files.items()}
