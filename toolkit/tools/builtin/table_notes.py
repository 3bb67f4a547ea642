"""What a model is told of the tables: in the tool's note, after an error, and when no row matches."""

from collections.abc import Mapping, Sequence

from toolkit.i18n import t
from toolkit.tools.builtin.table_names import NamedTable, named_tables, sql_name
from toolkit.tools.builtin.uploads import Upload, sample_table
from toolkit.tools.tables.table import Column

_NOTE_CHARACTERS = 1200
_ERROR_CHARACTERS = 3000
_MAX_VALUES = 5
_MAX_VALUE_CHARACTERS = 24


def tables_note(uploads: Mapping[str, Upload]) -> str:
    """The user's own tables, or else the sample."""
    tables = named_tables(uploads) or [NamedTable("sales", "sales.csv", sample_table())]
    return t("builtin.query_data.note", tables=_described(tables, _NOTE_CHARACTERS))


def tables_after_error(tables: Sequence[NamedTable]) -> str:
    return _described(tables, _ERROR_CHARACTERS)


def no_match_note(tables: Sequence[NamedTable], real_values: Mapping[str, list[str]], sql: str) -> str:
    """Says what the columns in the query do hold. `real_values` has those of text, the likeliest first."""
    held = {name: ", ".join(values) for name, values in real_values.items()}
    for named in tables:
        for column in named.table.columns:
            if column.kind in ("date", "timestamp") and column.range and column.name.lower() in sql.lower():
                held[column.name] = "..".join(column.range)
    facts = [t("builtin.query_data.holds", column=name, values=values) for name, values in held.items()]
    return " ".join([t("builtin.query_data.no_match"), *facts])


def _described(tables: Sequence[NamedTable], room: int) -> str:
    lines = []
    for named in tables:
        columns = ", ".join(_column(column, named.table.row_count) for column in named.table.columns)
        if len(columns) > (share := max(room // len(tables), 40)):
            columns = ", ".join([*columns[:share].split(", ")[:-1], "…"])
        lines.append(f"{named.name}({columns})")
    return "; ".join(lines)[: 2 * room]


def _column(column: Column, row_count: int) -> str:
    described = f"{sql_name(column.name)} {column.kind}"
    if column.kind in ("date", "timestamp") and column.range:
        return f"{described} {'..'.join(column.range)}"
    are_short = all(len(value) <= _MAX_VALUE_CHARACTERS and value.isprintable() for value in column.values)
    if are_short and 0 < column.distinct_count <= min(_MAX_VALUES, row_count - 1):
        return f"{described} [{'|'.join(column.values)}]"
    return described
