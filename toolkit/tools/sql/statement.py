"""A query's syntax tree: what it filters on, and the slips in it that can mean only one thing."""

import json
import re
from collections.abc import Iterator
from typing import Any

import duckdb

Node = dict[str, Any]

_LIKE = ("~~", "!~~")
_TEXT_FUNCTIONS = (*_LIKE, "~~*", "!~~*", "substr", "substring", "left", "starts_with")
_EQUALITY = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN", *_LIKE)
_UP_TO = ("COMPARE_LESSTHANOREQUALTO", "COMPARE_BETWEEN")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Statement:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, sql: str, kinds: dict[str, dict[str, str]]
    ) -> None:
        """`kinds` has the type of each column of each table."""
        self._connection, self._sql, self._kinds = connection, sql.encode(), kinds
        self._nodes = list(_walk(self._tree(sql)))

    def lenient(self) -> str:
        """The query, with text compared in any case, dates usable as text, and a date as its whole day."""
        edits: list[tuple[Node, str]] = []
        for operator, column, operands in self._operations():
            kinds = {kind for _, _, kind in self._columns(column)}
            texts = [text for node in operands if (text := self._text(node)) is not None]
            if kinds == {"text"} and operator in _EQUALITY and len(texts) == len(operands):
                for node, text in zip(operands, texts, strict=True):
                    edits.append((node, "'" + text.replace("'", "''") + "' COLLATE nocase"))
            elif kinds & {"date", "timestamp", "time"} and operator in _TEXT_FUNCTIONS:
                edits.append((column, f"{self._source(column)}::VARCHAR"))
            elif kinds == {"timestamp"} and operator in _EQUALITY + _UP_TO and _are_days(texts, operands):
                edits.append((column, f"{self._source(column)}::DATE"))
        for node in self._nodes:
            summed = self._kinds_summed(node)
            # DuckDB cannot add up times, and a plain sum of a million amounts is wrong in its last digits.
            if prefix := "time_" if summed & {"time", "timestamp"} else "f" * ("real" in summed):
                edits.append(({**node, "query_location_length": 0}, prefix))
        sql = self._sql
        for node, text in sorted(edits, key=lambda edit: -edit[0]["query_location"]):
            sql = sql[: _span(node).start] + text.encode() + sql[_span(node).stop :]
        return sql.decode()

    def column_as_text(self) -> str | None:
        """A column's name in single quotes, as in 'Paid with' = 'Card', which would match nothing."""
        for _, first, others in self._operations("CONSTANT"):
            text = self._text(first) or ""
            if all(other["class"] == "CONSTANT" for other in others) and self._named(text):
                return text
        return None

    def text_filters(self) -> Iterator[tuple[str, str, str]]:
        """Each table and text column that is compared with a text, and that text."""
        for _, column, operands in self._operations():
            for table, name, kind in self._columns(column):
                if kind == "text":
                    yield table, name, (self._text(operands[0]) if operands else None) or ""

    def rows_read(self) -> str:
        """A query for the rows that pass this one's filter, before they are aggregated."""
        tree, bare = self._tree(self.lenient()), self._tree("SELECT 1")
        for statement in tree.get("statements", []):
            kept = {key: statement["node"].get(key) for key in ("cte_map", "from_table", "where_clause")}
            bare["statements"][0]["node"] |= kept if kept["from_table"] else {}
        return self._call("json_deserialize_sql", json.dumps(bare))

    def _tree(self, sql: str) -> Node:
        tree: Node = json.loads(self._call("json_serialize_sql", sql))
        return tree

    def _call(self, function: str, text: str) -> str:
        # Binding a parameter would import pandas.
        literal = text.replace("'", "''")
        return str(self._connection.execute(f"SELECT {function}('{literal}')").fetchall()[0][0])

    def _operations(self, first: str = "COLUMN_REF") -> Iterator[tuple[str, Node, list[Node]]]:
        """Each comparison or function whose first operand is of this class, with its other operands."""
        for node in self._nodes:
            operands = [node[key] for key in ("left", "right", "input", "lower", "upper") if key in node]
            operands += node.get("children") or [each["expression"] for each in node.get("arguments", [])]
            if len(operands) > 1 and operands[0].get("class") == first:
                yield node.get("function_name") or node["type"], operands[0], operands[1:]

    def _columns(self, node: Node) -> list[tuple[str, str, str]]:
        """The table, name and type of each column that a reference may stand for."""
        return self._named(node["column_names"][-1])

    def _named(self, asked: str) -> list[tuple[str, str, str]]:
        return [
            (table, name, kind)
            for table, kinds in self._kinds.items()
            for name, kind in kinds.items()
            if name.lower() == asked.lower()
        ]

    def _kinds_summed(self, node: Node) -> set[str]:
        """The types of the columns in a SUM of plain arithmetic."""
        if node.get("function_name") != "sum" or node["class"] != "FUNCTION":
            return set()
        inside = list(_walk(node["arguments"]))
        columns = [
            column for each in inside if each.get("class") == "COLUMN_REF" for column in self._columns(each)
        ]
        is_arithmetic = all(
            each.get("class") in ("COLUMN_REF", "CONSTANT") or each.get("is_operator") for each in inside
        )
        is_named_plainly = self._source(node)[:3].lower() == "sum"
        return {kind for _, _, kind in columns if is_arithmetic and is_named_plainly}

    def _text(self, node: Node) -> str | None:
        """The value of 'North', and of "North" where nothing has that name."""
        if node["class"] == "CONSTANT" and node["literal"]["kind"] == "STRING":
            return str(node["literal"]["text"])
        if node["class"] == "COLUMN_REF" and not self._columns(node):
            name: str = node["column_names"][-1]
            is_alias = any(other.get("alias", "").lower() == name.lower() for other in self._nodes)
            return name if self._source(node) == quoted(name) and not is_alias else None
        return None

    def _source(self, node: Node) -> str:
        return self._sql[_span(node)].decode()


def _are_days(texts: list[str], operands: list[Node]) -> bool:
    return len(texts) == len(operands) and all(map(_DAY.fullmatch, texts))


def _span(node: Node) -> slice:
    return slice(node["query_location"], node["query_location"] + node["query_location_length"])


def _walk(tree: object) -> Iterator[Node]:
    if isinstance(tree, dict) and ("class" in tree or "table_name" in tree):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _walk(child)
