"""Reading cases from CSV, Excel, JSON Lines and YAML, as people save them."""

import json
import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from pathlib import Path

from toolkit.agent import transcript
from toolkit.common.text import decode_text
from toolkit.common.words import one_line
from toolkit.i18n import InputError, t
from toolkit.lab.case_fields import SPELLINGS, case_from
from toolkit.lab.cases import MAX_CASES, Case
from toolkit.lab.recorded import cases_of_chat
from toolkit.tools.tables.sheets import stream_rows

MAX_MEGABYTES = 50
# The suites that ship for the built-in tools.
BUILTIN = {"builtin": "builtin_cases.csv", "builtin-tasks": "builtin_tasks.yaml"}
SUFFIXES = ("csv", "tsv", "txt", "xlsx", "jsonl", "json", "yaml", "yml")
# A cell that a spreadsheet would take for a formula, after any apostrophes that already guard it.
FORMULA = re.compile(r"'*[=+\-@\t\r＝＋－＠]")

_FIELD_OF = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
_LIKENESS = 0.82
_NOTES_SHOWN = 20

Notify = Callable[[str], object]
_warn = logging.getLogger(__name__).warning


def load_cases(source: str, notify: Notify = _warn) -> list[Case]:
    path = Path(__file__).with_name(BUILTIN[source]) if source in BUILTIN else Path(source)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 1_000_000 + 1)
    except OSError as error:
        raise InputError(t("lab.files.unreadable", name=source, error=error.strerror)) from error
    return read_cases(data, path.name, notify)


def read_cases(data: bytes, name: str, notify: Notify = _warn) -> list[Case]:
    """All of the file's cases, or an `InputError` with the file and row. `notify` hears what is unused."""
    notes: dict[str, None] = {}
    try:
        if len(data) > MAX_MEGABYTES * 1_000_000:
            raise InputError(t("lab.files.too_large", megabytes=MAX_MEGABYTES))
        cases = list(islice(_cases(data, name, notes.setdefault), MAX_CASES + 1))
        if len(cases) > MAX_CASES:
            raise InputError(t("lab.cases.too_many", limit=MAX_CASES))
        if not cases:
            raise InputError(t("lab.cases.empty"))
    except InputError as error:
        if name in str(error):  # The table and YAML readers name the file themselves.
            raise
        raise InputError(t("lab.files.in_file", name=name, problem=error)) from error
    for note in islice(notes, _NOTES_SHOWN):
        notify(t("lab.files.in_file", name=name, problem=note))
    return cases


def cases_from_records(records: Iterable[tuple[int, object]], notify: Notify = _warn) -> Iterator[Case]:
    for row, record in records:
        keys = tuple(map(str, record)) if isinstance(record, dict) else ()
        columns = _columns(keys)
        if not isinstance(record, dict) or not _is_case(columns, "forbidden", "answer"):
            raise InputError(t("lab.files.not_a_case", row=row))
        yield _case(row, keys, list(record.values()), notify)


def _cases(data: bytes, name: str, notify: Notify) -> Iterable[Case]:
    match Path(name).suffix.lower():
        case ".jsonl" | ".ndjson" | ".json":
            text = _unfenced(decode_text(data, name))
            if re.match(rf'\s*{{\s*"format":\s*"{transcript.FORMAT}"', text):
                return _from_transcript(data, name, notify)
            return cases_from_records(_json_records(text, notify), notify)
        case ".yaml" | ".yml":
            return cases_from_records(_yaml_records(_unfenced(decode_text(data, name)), name, notify), notify)
    return _from_table(data, name, notify)


def _unfenced(text: str) -> str:
    """Cases copied from a chat come in a code fence. Their rows keep their numbers."""
    return re.sub(r"(?m)^```\w* *$", "", text)


def _from_transcript(data: bytes, name: str, notify: Notify) -> list[Case]:
    _, turns = transcript.read_transcript(data, name)
    cases = [case_from(case.row, case.record) for case in cases_of_chat(turns)]
    if len(cases) < len(turns):
        notify(t("lab.files.unused_turns", count=len(turns) - len(cases)))
    return cases


def _from_table(data: bytes, name: str, notify: Notify) -> Iterator[Case]:
    """The cases of every sheet that has the columns."""
    has_header = False
    for sheet in stream_rows(data, name, {*_FIELD_OF, "expected tool", "expected_tool"}):
        # The reader numbers a repeated header, which is as ambiguous as before.
        header = tuple(re.sub(r"(?<!^column)_\d+$", "", cell) for cell in sheet.header)
        if not _is_case(_columns(header)):
            notify(t("lab.files.unused_sheet", sheet=sheet.name))
            continue
        has_header = True
        for row, cells in sheet.rows:
            yield _case(row, header, list(map(_unguarded, cells)) if sheet.delimiter else cells, notify)
    if not has_header:
        raise InputError(t("lab.files.no_header"))
    if not sheet.delimiter:
        from toolkit.tools.tables.workbook import hidden_sheets

        for hidden in hidden_sheets(data, name):
            notify(t("lab.files.hidden_sheet", sheet=hidden))


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _yaml_records(text: str, name: str, notify: Notify) -> Iterator[tuple[int, object]]:
    import yaml

    from toolkit.tools.formats.yaml_text import yaml_documents

    records = [r for document in yaml_documents(text, name) for _, r in _listed(document or [], notify)]
    # Where a dash is missing, YAML lets the second case overwrite the first.
    for root in yaml.compose_all(text, yaml.CSafeLoader):
        lists = [value for _, value in root.value] if isinstance(root, yaml.MappingNode) else [root]
        for node in (node for each in lists if isinstance(each, yaml.SequenceNode) for node in each.value):
            keys = [str(key.value) for key, _ in node.value] if isinstance(node, yaml.MappingNode) else []
            if len(set(keys)) < len(keys):
                raise InputError(t("lab.files.key_twice", line=node.start_mark.line + 1))
    return enumerate(records, 1)


def _json_records(text: str, notify: Notify) -> Iterator[tuple[int, object]]:
    """One value on each line, or one for the whole file."""
    lines = [(row, line) for row, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) == 1 or (lines and not lines[0][1].rstrip().endswith("}")) or text.lstrip().startswith("["):
        document = _parsed(text, 1)
        is_one_case = isinstance(document, dict) and "cases" not in document
        yield from _listed([document] if is_one_case else document, notify)
    else:
        yield from ((row, _parsed(line, row)) for row, line in lines)


def _parsed(text: str, row: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(t("lab.files.bad_json", row=row + error.lineno - 1, error=error.msg)) from error
    except (RecursionError, ValueError) as error:
        raise InputError(t("lab.files.expands")) from error


def _listed(document: object, notify: Notify) -> Iterator[tuple[int, object]]:
    records = document.get("cases") if isinstance(document, dict) else document
    if not isinstance(records, list):
        raise InputError(t("lab.files.not_a_list"))
    for key in document if isinstance(document, dict) else ():
        if _plain(str(key)) in _FIELD_OF:
            raise InputError(t("lab.files.outside_case", key=key))
        if key != "cases":
            notify(t("lab.files.unused", key=one_line(str(key))))
    return enumerate(records, 1)


def _plain(key: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", key).lower()))


@lru_cache(maxsize=64)
def _columns(header: tuple[str, ...]) -> dict[str, list[int]]:
    """Where each field may be."""
    plain, found = list(map(_plain, header)), {}
    for name, spellings in SPELLINGS.items():
        if places := [at for at, cell in enumerate(plain) if cell in spellings]:
            found[name] = [at for at in places if plain[at] == spellings[0]] or places
    return found


def _is_case(columns: Iterable[str], *other_checks: str) -> bool:
    names = set(columns)
    return "messages" in names or ("prompt" in names and bool(names & {"expected", *other_checks}))


def _case(row: int, header: tuple[str, ...], values: Sequence[object], notify: Notify) -> Case:
    columns = _columns(header)
    for name, (first, *others) in columns.items():
        if others:
            raise InputError(t("lab.files.twice", column=name, first=header[first], second=header[others[0]]))
    for at, key in enumerate(header):
        if [at] not in columns.values() and values[at] not in (None, ""):
            if meant := _misspelt_field(key):
                raise InputError(t("lab.files.misspelt", row=row, key=one_line(key), meant=meant))
            notify(t("lab.files.unused", key=one_line(key)))
    return case_from(row, {name: values[at] for name, [at] in columns.items()})


@lru_cache(maxsize=256)
def _misspelt_field(key: str) -> str | None:
    """The field that an unused key was probably meant to be. Whatever is "expected" is meant as a check."""
    plain = _plain(key)
    if plain in _FIELD_OF:
        return None
    near = get_close_matches(plain, _FIELD_OF, 1, 0 if plain.startswith("expect") else _LIKENESS)
    return _FIELD_OF[near[0]] if near else None
