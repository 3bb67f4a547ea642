"""A whole sheet as columns of text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from pyarrow import csv

from toolkit.i18n import InputError, t
from toolkit.tools.tables.delimited import Delimited
from toolkit.tools.tables.header import MAX_COLUMNS, Header, Row
from toolkit.tools.tables.parallel import for_each
from toolkit.tools.tables.sheets import Records

_MAX_CELLS = 50_000_000
# Few enough that the garbage collector never sees them grow old.
_ROWS_AT_ONCE = 500
# How exports keep Excel from dropping leading zeros: ="007" and '007.
_GUARDED_DIGITS = r"""^(?:="([^"]*)"|'(\d+))$"""


@dataclass(frozen=True)
class Grid:
    """Rows that are not blank, indexed by their line."""

    cells: pd.DataFrame
    # For each row, how many `cells` its record had, and whether it `follows_gap`.
    shape: pd.DataFrame

    def __len__(self) -> int:
        return len(self.cells)

    def part(self, places: slice | np.ndarray) -> "Grid":
        return Grid(self.cells.iloc[places], self.shape.iloc[places])

    def rows(self, places: slice | np.ndarray) -> list[Row]:
        part = self.part(places)
        found = zip(part.cells.index, part.cells.to_numpy().tolist(), part.shape["cells"], strict=True)
        return [Row(line, cells[:count]) for line, cells, count in found]

    def under(self, header: Header) -> pd.DataFrame:
        """The rows below the header, with its names."""
        body = self.part(slice(int((self.cells.index <= header.line).sum()), None))
        inside = body.cells.iloc[:, header.span]
        has_stray = (body.cells.drop(columns=inside.columns) != "").any(axis=1)
        for at in np.flatnonzero(has_stray)[:1]:
            header.cells_of(*body.rows(slice(at, at + 1)))
        return inside.set_axis(header.names, axis=1)


def read_grid(records: Records, where: str) -> Grid:
    table = _all_at_once(records) if isinstance(records, Delimited) else None
    frame = (table or _row_by_row(iter(records), where)).to_pandas().set_index("line")
    width = 1 + max(map(int, frame.columns.drop("cells")), default=0)
    empty = pd.Series("", frame.index, dtype="str") if len(frame.columns) <= width else None
    cells = pd.DataFrame(for_each(range(width), lambda at: _cleaned(frame.get(str(at), empty))))
    is_filled = (cells != "").any(axis=1)
    shape = pd.DataFrame(
        {"cells": frame["cells"], "follows_gap": ~is_filled.shift(fill_value=True) & (is_filled.cumsum() > 1)}
    )
    return Grid(cells, shape) if is_filled.all() else Grid(cells[is_filled], shape[is_filled])


def _all_at_once(file: Delimited) -> pa.Table | None:
    """Several times as fast, for a file in which each line is one record, all as long and plainly quoted."""
    width = len(next(iter(file), (0, []))[1])
    if not (
        file.delimiter.isascii() and 0 < width <= min(MAX_COLUMNS, _MAX_CELLS / (file.text.count(b"\n") + 1))
    ):
        return None
    mark = f"\\x{ord(file.delimiter):02x}"
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"{mark}\n]*)'
    is_plain = rf"^{cell}(?:[{mark}\n]{cell})*$"
    if b'"' in file.text and not pc.match_substring_regex(pa.scalar(file.text), is_plain).as_py():
        return None
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.py_buffer(file.text),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=file.delimiter, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    lines = np.arange(1, len(table) + 1, dtype=np.int32)
    return table.append_column("line", [lines]).append_column("cells", [np.full_like(lines, width)])


def _row_by_row(records: Iterator[tuple[int, list[str]]], where: str) -> pa.Table:
    width = count = 0
    chunks = [pa.schema({"line": pa.int64(), "cells": pa.int64()}).empty_table()]
    while chunk := list(islice(records, _ROWS_AT_ONCE)):
        lines, rows = zip(*chunk, strict=True)
        lengths = list(map(len, rows))
        if max(lengths) > MAX_COLUMNS and any(any(row[MAX_COLUMNS:]) for row in rows):
            raise InputError(t("tables.too_many_columns", name=where, limit=MAX_COLUMNS))
        columns = enumerate(islice(zip_longest(*rows, fillvalue=""), MAX_COLUMNS))
        filled = {str(at): pa.array(cells, pa.large_string()) for at, cells in columns if any(cells)}
        width, count = max(width, int(next(reversed(filled), 0)) + 1), count + len(rows)
        if width * count > _MAX_CELLS:
            raise InputError(t("tables.too_many_cells", name=where, limit=_MAX_CELLS))
        chunks.append(pa.table({"line": lines, "cells": lengths, **filled}))
    return pa.concat_tables(chunks, promote_options="default").combine_chunks()


def _cleaned(column: "pd.Series[str]") -> "pd.Series[str]":
    column = column.fillna("").str.strip()
    if column.str.startswith(("=", "'")).any():
        return column.str.replace(_GUARDED_DIGITS, r"\1\2", regex=True)
    return column
