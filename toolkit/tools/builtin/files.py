"""`read_file`. A name is looked up among the uploads and samples, and never opened as a path."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from toolkit.i18n import t
from toolkit.tools.builtin.query import run_query
from toolkit.tools.builtin.table_names import NamedTable, named_tables
from toolkit.tools.builtin.uploads import MAX_TEXT_CHARACTERS, Upload, with_samples
from toolkit.tools.tool import JsonObject, ToolError

_NAMES_LISTED = 20
_ROWS_SHOWN = 10
_SHEETS_SHOWN = 10


def files_note(uploads: Mapping[str, Upload]) -> str:
    """The user's own files, or else the samples, which a model would take for the user's data."""
    return t("builtin.read_file.note", names=_listed(uploads or with_samples(uploads)))


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:_NAMES_LISTED] + ["…"] * (len(names) > _NAMES_LISTED))


def read_file(uploads: Mapping[str, Upload], /, name: str) -> JsonObject:
    files = with_samples(uploads)
    name = _find(name, files)
    contents = files[name].contents
    if contents.text is not None:
        is_cut = contents.characters > MAX_TEXT_CHARACTERS
        cut = {"cut": t("builtin.read_file.cut", limit=MAX_TEXT_CHARACTERS)} if is_cut else {}
        return {"name": name, **cut, "text": contents.text}
    tables = [named for named in named_tables(files) if named.file_name == name]
    if len(tables) == 1:
        return {"name": name, **_first_rows(tables[0])}
    return {
        "name": name,
        "sheet_count": len(tables),
        "sheets": list(map(_first_rows, tables[:_SHEETS_SHOWN])),
    }


def _find(asked: str, files: Mapping[str, Upload]) -> str:
    """The one file that is meant, though case, spaces or the extension differ."""
    if asked in files:
        return asked
    found = [name for name in files if _key(asked) in (_key(name), _key(PurePath(name).stem))]
    if len(found) != 1:
        raise ToolError(t("builtin.read_file.unknown", name=asked[:80], names=_listed(found or files)))
    return found[0]


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _first_rows(named: NamedTable) -> JsonObject:
    count = named.table.row_count
    cut = {"cut": t("builtin.read_file.first_rows", limit=_ROWS_SHOWN)} if count > _ROWS_SHOWN else {}
    rows = run_query(f"SELECT * FROM {named.name} LIMIT {_ROWS_SHOWN}", [named])
    return {"table": named.name, "row_count": count, **cut, **rows}
