"""The files that the tools may read: a user's uploads and the shipped samples."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path, PurePath

from toolkit.i18n import InputError, current_language, t
from toolkit.tools.builtin.database import Database, build_database
from toolkit.tools.text import decode_text

MAX_UPLOAD_MB = 120
MAX_TEXT_CHARACTERS = 100_000
_WORKBOOK_TYPES = ("xlsx", "xlsm")
_TABLE_TYPES = ("csv", "tsv", *_WORKBOOK_TYPES)
UPLOAD_TYPES = (*_TABLE_TYPES, "txt", "md", "json", "log")


@dataclass(frozen=True)
class Contents:
    # The start of a text file; None for a table.
    text: str | None = None
    characters: int = 0
    database: Database | None = None


@dataclass(frozen=True)
class Upload:
    size: int
    read: Callable[[], Contents] = field(repr=False)

    @cached_property
    def contents(self) -> Contents:
        return self.read()


def check_upload(name: str, data: bytes) -> Upload:
    """The parsed upload, or an InputError that says why the file cannot be used."""
    contents = _parse(name, data)
    return Upload(len(data), lambda: contents)


def _parse(name: str, data: bytes) -> Contents:
    kind = PurePath(name).suffix.lower().removeprefix(".")
    if kind not in UPLOAD_TYPES:
        raise InputError(t("builtin.upload.wrong_type", name=name, types=", ".join(UPLOAD_TYPES)))
    if len(data) > MAX_UPLOAD_MB * 2**20:
        raise InputError(t("builtin.upload.too_large", name=name, limit=MAX_UPLOAD_MB))
    if kind in _WORKBOOK_TYPES and not data.startswith((b"PK", b"\xd0\xcf")):
        raise InputError(t("tables.bad_workbook", name=name))
    if kind in _TABLE_TYPES:
        return Contents(database=build_database(data, name))
    text, database = decode_text(data, name), None
    if not text.strip():
        raise InputError(t("tables.empty", name=name))
    # Excel saves "Unicode text" as a table with tabs, named .txt.
    if kind == "txt" and text.count("\t") >= text.count("\n") > 1:
        with suppress(InputError):
            database = build_database(data, name)
    return Contents("\n".join(text[:MAX_TEXT_CHARACTERS].splitlines()).strip(), len(text), database)


def with_samples(uploads: Mapping[str, Upload]) -> dict[str, Upload]:
    """The uploads, and after them the samples whose names they have not taken."""
    samples = _samples(current_language.get())
    return {**uploads, **{name: sample for name, sample in samples.items() if name not in uploads}}


@cache
def _samples(language: str) -> dict[str, Upload]:
    folder = Path(__file__).parent / "samples" / language
    files = {name: (folder / name).read_bytes() for name in ("daily_report.txt", "sales.csv")}
    return {name: Upload(len(data), partial(_parse, name, data)) for name, data in files.items()}
