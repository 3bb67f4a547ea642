"""A table as it was read: the facts about its columns, and its rows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, Literal

Kind = Literal["text", "integer", "real", "date", "timestamp", "time", "boolean"]
Reason = Literal["title", "header", "units", "note", "total", "next_table", "like_total", "words", "bound"]
# By line: why the row is remarked on, and whether it counts.
Findings = dict[int, tuple[Reason, bool]]
# What the user wants of a row: that it counts, that it does not, or that it is another table's header.
Choice = Literal["count", "skip", "split"]
# By sheet and line.
Choices = Mapping[str, Mapping[int, Choice]]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    # Of text: how many different values it has, and the commonest few.
    distinct_count: int = 0
    values: tuple[str, ...] = ()
    # Of numbers and dates: the least and the greatest.
    range: tuple[str, ...] = ()


@dataclass(frozen=True)
class Remark:
    """A row that is left out, or that counts though it is in doubt."""

    line: int
    reason: Reason
    is_counted: bool
    # Whether the user has said so.
    is_chosen: bool
    text: str


@dataclass(frozen=True)
class Table:
    # The name of its sheet. Empty for a CSV file.
    title: str
    row_count: int
    columns: tuple[Column, ...]
    remarks: tuple[Remark, ...] = ()
    # The rows, as an Arrow IPC stream.
    image: bytes = field(default=b"", repr=False)

    def first_rows(self, count: int) -> Any:
        """As a pyarrow table."""
        import pyarrow as pa  # type: ignore[import-untyped]

        stream = pa.ipc.open_stream(self.image)
        return pa.Table.from_batches(islice(stream, 1), stream.schema)[:count]

    def facts(self) -> dict[str, Any]:
        """All but the rows, for JSON."""
        return {key: value for key, value in asdict(self).items() if key != "image"}

    @classmethod
    def from_facts(cls, facts: dict[str, Any], image: bytes = b"") -> "Table":
        columns = [
            Column(**each | {"values": tuple(each["values"]), "range": tuple(each["range"])})
            for each in facts["columns"]
        ]
        remarks = tuple(Remark(**each) for each in facts["remarks"])
        return cls(facts["title"], facts["row_count"], tuple(columns), remarks, image)
