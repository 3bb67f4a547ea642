"""Reading cases from CSV, Excel, JSON Lines and YAML, as people save them."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from toolkit.i18n import InputError, t
from toolkit.lab.cases import MAX_CASES, Case, case_from
from toolkit.tools.tables.sheets import stream_rows
from toolkit.tools.text import decode_text

MAX_MEGABYTES = 50
BUILTIN = "builtin"
SUFFIXES = ("csv", "tsv", "txt", "xlsx", "jsonl", "json", "yaml", "yml")
# A cell that a spreadsheet would take for a formula, after any apostrophes that already guard it.
FORMULA = re.compile(r"'*[=+\-@\t\r＝＋－＠]")

_HEADERS = {
    "prompt": (
        "prompt",
        "prompts",
        "question",
        "query",
        "input",
        "提问",
        "问题",
        "提示",
        "提示词",
        "输入",
        "用户输入",
    ),
    "expected": (
        *("expected", "expectedtool", "expectedtools", "tool", "工具"),
        *(
            f"{wish}{noun}"
            for wish in ("预期", "期望", "期待")
            for noun in ("", "工具", "的工具", "结果", "调用")
        ),
    ),
    "arguments": ("arguments", "args", "expectedarguments", "参数", "预期参数", "期望参数"),
    "model_labelled": ("modellabelled", "modellabeled", "模型标注"),
}
_YES = ("true", "yes", "1", "是")


def load_cases(source: str) -> list[Case]:
    path = Path(__file__).with_name("builtin_cases.csv") if source == BUILTIN else Path(source)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 1_000_000 + 1)
    except OSError as error:
        raise InputError(t("lab.files.unreadable", name=source, error=error.strerror)) from error
    return read_cases(data, path.name)


def read_cases(data: bytes, name: str) -> list[Case]:
    """All of the file's cases, or an `InputError` that names the file and the row."""
    try:
        if len(data) > MAX_MEGABYTES * 1_000_000:
            raise InputError(t("lab.files.too_large", megabytes=MAX_MEGABYTES))
        cases = list(islice(_cases(data, name), MAX_CASES + 1))
        if len(cases) > MAX_CASES:
            raise InputError(t("lab.cases.too_many", limit=MAX_CASES))
        if not cases:
            raise InputError(t("lab.cases.empty"))
    except InputError as error:
        if name in str(error):  # The table and YAML readers name the file themselves.
            raise
        raise InputError(t("lab.files.in_file", name=name, problem=error)) from error
    return cases


def _cases(data: bytes, name: str) -> Iterator[Case]:
    match Path(name).suffix.lower():
        case ".jsonl" | ".ndjson" | ".json":
            return _from_records(_json_records(decode_text(data, name)))
        case ".yaml" | ".yml":
            return _from_records(_yaml_records(decode_text(data, name), name))
    return _from_table(data, name)


def _from_table(data: bytes, name: str) -> Iterator[Case]:
    """The cases of every sheet that has the columns."""
    known = {
        *(cell for spellings in _HEADERS.values() for cell in spellings),
        "expected tool",
        "expected_tool",
    }
    has_header = False
    for sheet in stream_rows(data, name, known):
        # The reader numbers a repeated header, which is as ambiguous as before.
        if columns := _columns([re.sub(r"_\d+$", "", cell) for cell in sheet.header]):
            has_header = True
            for row, cells in sheet.rows:
                texts = list(map(_unguarded, cells)) if sheet.delimiter else cells
                yield _case(row, {column: texts[at] for column, at in columns.items()})
    if not has_header:
        raise InputError(t("lab.files.no_header"))


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _yaml_records(text: str, name: str) -> Iterator[tuple[int, object]]:
    import yaml

    from toolkit.tools.formats.yaml_text import yaml_documents

    records = [record for document in yaml_documents(text, name) for _, record in _listed(document or [])]
    # Where a dash is missing, YAML lets the second case overwrite the first.
    for root in yaml.compose_all(text, yaml.CSafeLoader):
        lists = [value for _, value in root.value] if isinstance(root, yaml.MappingNode) else [root]
        for node in (node for each in lists if isinstance(each, yaml.SequenceNode) for node in each.value):
            keys = [str(key.value) for key, _ in node.value] if isinstance(node, yaml.MappingNode) else []
            if len(set(keys)) < len(keys):
                raise InputError(t("lab.files.key_twice", line=node.start_mark.line + 1))
    return enumerate(records, 1)


def _json_records(text: str) -> Iterator[tuple[int, object]]:
    """One value on each line, or one for the whole file."""
    lines = [(row, line) for row, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    if len(lines) == 1 or (lines and not lines[0][1].rstrip().endswith("}")) or text.lstrip().startswith("["):
        document = _parsed(text, 1)
        yield from _listed([document] if isinstance(document, dict) and "cases" not in document else document)
    else:
        yield from ((row, _parsed(line, row)) for row, line in lines)


def _parsed(text: str, row: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(t("lab.files.bad_json", row=row + error.lineno - 1, error=error.msg)) from error
    except (RecursionError, ValueError) as error:
        raise InputError(t("lab.files.expands")) from error


def _listed(document: object) -> Iterator[tuple[int, object]]:
    records = document.get("cases") if isinstance(document, dict) else document
    if not isinstance(records, list):
        raise InputError(t("lab.files.not_a_list"))
    return enumerate(records, 1)


def _from_records(records: Iterable[tuple[int, object]]) -> Iterator[Case]:
    for row, record in records:
        columns = _columns(list(record)) if isinstance(record, dict) else {}
        if not isinstance(record, dict) or not columns:
            raise InputError(t("lab.files.not_a_case", row=row))
        values = list(record.values())
        yield _case(row, {column: values[at] for column, at in columns.items()})


def _columns(header: Sequence[str]) -> dict[str, int]:
    """Where each known column is, or nothing if this is not a header."""
    plain = ["".join(filter(str.isalnum, unicodedata.normalize("NFKC", cell).lower())) for cell in header]
    found = {}
    for column, spellings in _HEADERS.items():
        places = [at for at, cell in enumerate(plain) if cell in spellings]
        found[column] = [at for at in places if plain[at] == spellings[0]] or places
    if not (found["prompt"] and found["expected"]):
        return {}
    for column, places in found.items():
        if len(places) > 1:
            raise InputError(
                t("lab.files.twice", column=column, first=header[places[0]], second=header[places[1]])
            )
    return {column: places[0] for column, places in found.items() if places}


def _case(row: int, fields: dict[str, object]) -> Case:
    prompt, expected = fields["prompt"], fields["expected"]
    if type(prompt) is int:
        prompt = str(prompt)
    if isinstance(expected, list) and all(isinstance(name, str) for name in expected):
        expected = "+".join(expected)
    for column, value in (("prompt", prompt), ("expected", expected)):
        if not isinstance(value, str | None):
            raise InputError(t("lab.files.not_text", row=row, column=column))
    is_labelled = str(fields.get("model_labelled")).strip().lower() in _YES
    return case_from(row, str(prompt or ""), str(expected or ""), fields.get("arguments"), is_labelled)
