"""From a file's bytes to its tables, with a remark on each row that is left out or in doubt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]

from toolkit.i18n import InputError, t
from toolkit.tools.tables.asides import find_asides, find_odd_rows
from toolkit.tools.tables.columns import find_figures, rough_numbers, typed
from toolkit.tools.tables.grid import Grid, read_grid
from toolkit.tools.tables.header import ROWS_SEARCHED, find_header
from toolkit.tools.tables.parallel import for_each
from toolkit.tools.tables.sheets import place, read_sheets
from toolkit.tools.tables.stacks import stacked
from toolkit.tools.tables.table import Choice, Choices, Column, Findings, Kind, Remark, Table
from toolkit.tools.tables.totals import find_totals

_ROWS_A_BATCH = 65_536
_VALUES_KEPT = 12
_MAX_TEXT_CHARACTERS = 80
_KINDS: dict[pa.DataType, Kind] = {
    pa.int64(): "integer",
    pa.float64(): "real",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp",
    pa.duration("us"): "time",
    pa.bool_(): "boolean",
}


def read_tables(data: bytes, file_name: str, choices: Choices) -> tuple[Table, ...]:
    delimiter, sheets = read_sheets(data, file_name)
    tables = []
    for sheet, records in sheets:
        where, chosen = place(file_name, sheet), choices.get(sheet, {})
        if grid := read_grid(records, where):
            tables += [replace(table, title=sheet) for table in _sheet(grid, delimiter, where, chosen)]
    if not tables:
        raise InputError(t("tables.empty", name=file_name))
    return tuple(tables)


def _sheet(grid: Grid, delimiter: str, where: str, chosen: Mapping[int, Choice]) -> Iterator[Table]:
    counts = {line: choice == "count" for line, choice in chosen.items() if choice != "split"}
    for part, next_header in stacked(grid, chosen):
        rows, found = _table(part, delimiter, where, counts)
        if next_header:
            found[next_header] = ("next_table", False)
        lines = sorted(found)
        remarks = [
            Remark(
                int(line), *found[line], line in chosen, ", ".join(filter(None, cells))[:_MAX_TEXT_CHARACTERS]
            )
            for line, cells in zip(lines, grid.cells.loc[lines].to_numpy(), strict=True)
        ]
        yield packed("", rows, remarks)


def _table(grid: Grid, delimiter: str, where: str, chosen: Mapping[int, bool]) -> tuple[pa.Table, Findings]:
    top = grid.rows(slice(ROWS_SEARCHED))
    header = find_header(top, delimiter, where)
    found: Findings = {row.line: ("title", False) for row in top if row.line < header.rows[0].line}
    # A title that is put back can only be the header.
    if put_back := [index for index, row in enumerate(top) if row.line in found and chosen.get(row.line)]:
        header = find_header(top, delimiter, where, put_back[0])
        found = {line: ("title", line == header.line) for line in found if line <= header.line}

    def without(cells: pd.DataFrame, findings: Findings) -> pd.DataFrame:
        found.update({line: (why, chosen.get(line, counts)) for line, (why, counts) in findings.items()})
        left_out = [line for line in findings if not found[line][1]]
        return cells.drop(index=left_out) if left_out else cells

    cells = grid.under(header)
    cells = without(cells, find_asides(cells, header, grid.shape["follows_gap"]))
    count, figures = len(cells), find_figures(cells)
    texts = [name for name in header.names if name not in figures or figures[name].remarks]
    findings = find_odd_rows(cells, figures) | find_totals(cells, rough_numbers(cells, figures), texts)
    # Such as the header of a table that the user has joined to this one.
    others: Findings = {line: ("words", True) for line in chosen if line in cells.index and line not in found}
    cells = without(cells, others | findings)
    return typed(cells, figures if len(cells) == count else find_figures(cells), header), found


def packed(title: str, rows: pa.Table, remarks: Sequence[Remark] = ()) -> Table:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(rows.combine_chunks(), _ROWS_A_BATCH)
    columns = tuple(for_each(rows.column_names, lambda name: _column(name, rows[name])).values())
    return Table(title, len(rows), columns, tuple(remarks), sink.getvalue().to_pybytes())


def _column(name: str, values: pa.ChunkedArray) -> Column:
    kind = _KINDS.get(values.type, "text")
    if kind == "time":
        return Column(name, kind)
    if kind != "text":
        ends = pc.min_max(values).as_py().values()
        return Column(name, kind, range=tuple(str(end) for end in ends if end is not None))
    counts = pc.value_counts(values.drop_null())
    order = pc.array_sort_indices(counts.field("counts"), order="descending")[:_VALUES_KEPT]
    commonest = counts.field("values").take(order).to_pylist()
    return Column(name, kind, len(counts), tuple(value[:_MAX_TEXT_CHARACTERS] for value in commonest))
