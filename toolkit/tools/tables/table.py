"""A table as it was read: the facts about its columns, and its rows."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Kind = Literal["text", "integer", "real", "date", "timestamp", "boolean"]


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
class Table:
    # What tells it from the file's other tables, such as the sheet's name.
    title: str
    row_count: int
    columns: tuple[Column, ...]
    # The rows, as an Arrow IPC stream.
    image: bytes = field(default=b"", repr=False)

    def facts(self) -> dict[str, Any]:
        """All but the rows, for JSON."""
        return {key: value for key, value in asdict(self).items() if key != "image"}

    @classmethod
    def from_facts(cls, facts: dict[str, Any], image: bytes = b"") -> "Table":
        columns = [
            Column(**each | {"values": tuple(each["values"]), "range": tuple(each["range"])})
            for each in facts["columns"]
        ]
        return cls(facts["title"], facts["row_count"], tuple(columns), image)
