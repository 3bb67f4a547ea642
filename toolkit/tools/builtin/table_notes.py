"""What a model is told of the tables: in the tool's note, after an error, and when no row matches."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

from toolkit.i18n import entry, t
from toolkit.tools.builtin.table_names import NamedTable, bare_name, bare_names, named_tables
from toolkit.tools.builtin.uploads import Upload, sample_table
from toolkit.tools.tables.table import Column
from toolkit.tools.tool import to_json

_NOTE_CHARACTERS = 1200
_ERROR_CHARACTERS = 3000
_VALUE_CHARACTERS = 100
_TABLES_WITH_EXAMPLES = 2
# One for each of the translated requests.
_QUERIES = (
    "SELECT AVG({number}) FROM {table} WHERE month({day}) = 4",
    "SELECT * FROM {table} WHERE {number} < 5",
    "SELECT {group}, SUM({number}) FROM {table} GROUP BY {group} ORDER BY 2 DESC",
    "SELECT {item}, SUM({quantity}) FROM {table} GROUP BY {item} ORDER BY 2 DESC",
    "SELECT * FROM {table} ORDER BY {number} DESC LIMIT 1",
    "SELECT COUNT(*) FROM {table} WHERE {group} = {group_literal}",
    "SELECT SUM({quantity}) FROM {table} WHERE {item} = {item_literal}",
    "SELECT SUM({number}) FROM {table} WHERE {group} = {group_literal}",
    "SELECT SUM({number}) FROM {table}",
)


def tables_note(uploads: Mapping[str, Upload]) -> str:
    """The user's own tables, or else the sample. Worked queries follow the first paragraph.

    It gives no range of dates or numbers, since a small model copies one into a filter.
    """
    tables = named_tables(uploads) or [NamedTable("sales", "sales.csv", sample_table())]
    lines = [t("builtin.query_data.note", tables=_listed(tables, _NOTE_CHARACTERS))]
    lines += [line for named in tables for line in _values(named)]
    lines += [hint for named in tables[:_TABLES_WITH_EXAMPLES] for hint in _hints(named)]
    examples = [line for named in tables[:_TABLES_WITH_EXAMPLES] for line in _examples(named)]
    return "\n\n".join(["\n".join(lines)[: 2 * _NOTE_CHARACTERS], *examples])


def tables_after_error(tables: Sequence[NamedTable]) -> str:
    return _listed(tables, _ERROR_CHARACTERS, with_kinds=True)


def no_match_note(tables: Sequence[NamedTable], real_values: Mapping[str, list[str]], sql: str) -> str:
    """Says what the columns in the query do hold. `real_values` has those of text, the likeliest first."""
    held = {name: ", ".join(values) for name, values in real_values.items()}
    for named in tables:
        for column in named.table.columns:
            if (
                column.kind in ("date", "timestamp")
                and column.range
                and bare_name(column.name).lower() in sql.lower()
            ):
                held[column.name] = "..".join(column.range)
    facts = [t("builtin.query_data.holds", column=name, values=values) for name, values in held.items()]
    return " ".join([t("builtin.query_data.no_match"), *facts])


def _listed(tables: Sequence[NamedTable], room: int, *, with_kinds: bool = False) -> str:
    lines = []
    for named in tables:
        spelt = bare_names(named.table)
        columns = ", ".join(spelt[each.name] + f" {each.kind}" * with_kinds for each in named.table.columns)
        if len(columns) > (share := max(room // len(tables), 40)):
            columns = ", ".join([*columns[:share].split(", ")[:-1], "…"])
        lines.append(f"{named.name}({columns})")
    return "; ".join(lines)[: 2 * room]


def _values(named: NamedTable) -> Iterator[str]:
    for column in named.table.columns:
        if column.kind == "text" and (values := _short_values(column)):
            more = ", …" if len(values) < column.distinct_count else ""
            yield t(
                "builtin.query_data.values",
                column=bare_names(named.table)[column.name],
                values=", ".join(values) + more,
            )


def _hints(named: NamedTable) -> Iterator[str]:
    """Before an amount with decimals, a lone column of whole numbers is likely to be a quantity."""
    kinds = [column.kind for column in named.table.columns]
    if kinds.count("integer") == 1 and "real" in kinds[kinds.index("integer") :] and kinds[0] != "integer":
        quantity = bare_names(named.table)[named.table.columns[kinds.index("integer")].name]
        yield t("builtin.query_data.quantity", column=quantity)


def _short_values(column: Column) -> list[str]:
    literals = ["'" + value.replace("'", "''") + "'" for value in column.values if value.isprintable()]
    lengths = accumulate(map(len, literals))
    return [literal for literal, length in zip(literals, lengths, strict=True) if length <= _VALUE_CHARACTERS]


def _examples(named: NamedTable) -> Iterator[str]:
    """The everyday kinds of question, on this table's own columns."""
    columns = named.table.columns
    numbers = [column for column in columns if column.kind in ("integer", "real")]
    texts = [column for column in columns if column.kind == "text" and _short_values(column)]
    days = [column for column in columns if column.kind in ("date", "timestamp") and column.range]
    spelt = bare_names(named.table)
    names = {"table": named.name}
    if numbers:
        names["number"] = spelt[numbers[-1].name]
    if quantities := [column for column in numbers[:-1] if column.kind == "integer"]:
        names["quantity"] = spelt[quantities[-1].name]
    texts.sort(key=lambda column: column.distinct_count)
    for key, column in zip(["group", "item"], texts[:1] + texts[1:][-1:], strict=False):
        literal = _short_values(column)[0]
        names |= {key: spelt[column.name], f"{key}_literal": literal, f"{key}_value": literal[1:-1]}
    if days:
        names["day"] = spelt[days[0].name]
    for request, sql in zip(entry("builtin.query_data.requests"), _QUERIES, strict=True):
        with suppress(KeyError):  # The table has no column of that kind.
            yield f"Request: {request.format_map(names)}\nJSON: {to_json({'sql': sql.format_map(names)})}"
