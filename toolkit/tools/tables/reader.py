"""From a file's bytes to its tables."""

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]

from toolkit.tools.tables.frames import read_frames
from toolkit.tools.tables.table import Column, Kind, Table

_VALUES_KEPT = 12
_MAX_VALUE_CHARACTERS = 80
_KINDS: dict[pa.DataType, Kind] = {
    pa.int64(): "integer",
    pa.float64(): "real",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp",
    pa.bool_(): "boolean",
}


def read_tables(data: bytes, file_name: str) -> tuple[Table, ...]:
    tables = []
    for frame in read_frames(data, file_name):
        columns = {name: pa.array(frame.data[name]) for name in frame.kinds}
        for name, kind in frame.kinds.items():
            if kind == "date":
                local = pc.replace_substring_regex(columns[name], r"(Z|[-+]\d\d:?\d\d)$", "")
                has_time = pc.any(pc.match_substring(local, ":")).as_py()
                columns[name] = local.cast(pa.timestamp("us") if has_time else pa.date32())
        tables.append(packed(frame.sheet_name, pa.table(columns)))
    return tuple(tables)


def packed(title: str, rows: pa.Table) -> Table:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(rows)
    columns = tuple(_column(name, rows[name]) for name in rows.column_names)
    return Table(title, len(rows), columns, sink.getvalue().to_pybytes())


def _column(name: str, values: pa.ChunkedArray) -> Column:
    kind = _KINDS.get(values.type, "text")
    if kind != "text":
        ends = pc.min_max(values).as_py().values()
        return Column(name, kind, range=tuple(str(end) for end in ends if end is not None))
    counts = pc.value_counts(values.drop_null())
    order = pc.array_sort_indices(counts.field("counts"), order="descending")[:_VALUES_KEPT]
    commonest = counts.field("values").take(order).to_pylist()
    return Column(name, kind, len(counts), tuple(value[:_MAX_VALUE_CHARACTERS] for value in commonest))
