"""A result as a line, as text and as tables."""

import json
from dataclasses import dataclass
from typing import Any

from toolkit.agent.origins import news
from toolkit.agent.turn import Step, Turn
from toolkit.common.words import clipped, one_line
from toolkit.i18n import t
from toolkit.tools.tool import to_json

MAX_SHOWN_CHARS = 20_000
_LINE_CHARS = 180
_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_CHARS = 200, 40, 300
_SMALL_ROWS, _SMALL_COLUMNS, _SMALL_CELL_CHARS = 12, 8, 120


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[str]]
    is_whole: bool

    @property
    def is_small(self) -> bool:
        """It can stand under the answer. One row says no more than the step's own line."""
        fits = all(len(cell) <= _SMALL_CELL_CHARS for row in self.rows for cell in row)
        return fits and 1 < len(self.rows) <= _SMALL_ROWS and len(self.columns) <= _SMALL_COLUMNS


def pretty(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def is_empty(step: Step) -> bool:
    """A lookup came back with no value: nothing, no rows, or only nulls."""
    is_lookup = step.state == "done" and not (step.started and not step.started.read_only)
    data = step.result.data if step.result else None
    # Beside its rows, a result may say how they were read.
    return is_lookup and _is_blank(data.get("rows", news(step) or data) if isinstance(data, dict) else data)


def line(step: Step) -> str:
    """What came back, in brief."""
    told = news(step)
    if step.result and (not step.result.success or step.result.is_cut or not told):
        told = step.result.data if step.result.success else step.result.error
    if isinstance(told, dict) and list(told) in (["result"], ["text"]):
        [told] = told.values()
    return one_line(_brief(told)[: 10 * _LINE_CHARS], _LINE_CHARS) or t("step.nothing")


def split(data: Any) -> tuple[str | None, list[Table]]:
    """The data less its tables, if there is any, and the tables."""
    fields = data if isinstance(data, dict) else {"": data}
    rest = {name: value for name, value in fields.items() if not _is_table(value)}
    tables = [_table(rows) for rows in fields.values() if _is_table(rows)]
    text = clipped(pretty(rest if tables else data), MAX_SHOWN_CHARS) if rest or not tables else None
    return text, tables


def small_tables(turn: Turn) -> list[tuple[Step, Table]]:
    """Those of the last calls, on which the answer is most likely to rest."""
    steps = next((round_.steps for round_ in reversed(turn.rounds) if round_.steps), [])
    found = [(step, split(step.result.data)[1]) for step in steps if step.result and step.result.success]
    return [(step, table) for step, tables in found for table in tables if table.is_small]


def _is_blank(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or value == ""


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        fields = (
            _brief(each)
            if isinstance(each, dict) or _is_table(each) or name == "rows"
            else f"{name}: {_brief(each)}"
            for name, each in value.items()
        )
        return " · ".join(fields)
    if _is_table(value) and len(value) > 1:
        rows = "; ".join(" ".join(map(_brief, row.values())) for row in value[:_SMALL_ROWS])
        return f"{t('step.rows', count=len(value))}: {rows}"
    if isinstance(value, list):
        return ", ".join(map(_brief, value[:_LINE_CHARS])) or t("step.rows", count=0)
    return as_text(value)


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _table(rows: list[dict[str, Any]]) -> Table:
    names = list(dict.fromkeys(name for row in rows[:_MAX_ROWS] for name in row))
    cells = [
        [
            "" if row.get(name) is None else clipped(as_text(row[name]), _MAX_CELL_CHARS)
            for name in names[:_MAX_COLUMNS]
        ]
        for row in rows[:_MAX_ROWS]
    ]
    return Table(names[:_MAX_COLUMNS], cells, len(rows) <= _MAX_ROWS and len(names) <= _MAX_COLUMNS)
