import asyncio
from datetime import date
from typing import Annotated, Literal

import pandas as pd
import pytest
from pydantic import BaseModel, Field

from tests.fakes import call
from toolkit import tool
from toolkit.i18n import InputError
from toolkit.tools.execute import execute
from toolkit.tools.schema import argument_problems, plain_schema
from toolkit.tools.toolset import Toolset


class Guest(BaseModel):
    title: str
    age: int = 30


@tool(read_only=True)
async def book(
    guests: list[Guest],
    day: date,
    room: Literal["single", "double"] = "single",
    nights: Annotated[int, Field(ge=1, description="How long.")] = 1,
) -> dict:
    """Book a room.

    Use it for hotels.

    Args:
        guests: Who stays.
        room: The kind
            of room.

    Returns:
        The booking.
    """
    await asyncio.sleep(0)
    return {"first": guests[0].title, "weekday": day.weekday(), "room": room, "day": day}


def run(made, **arguments):
    return execute(call(made.name, **arguments), Toolset([made]))


def test_the_schema_comes_from_hints_and_docstring():
    assert book.description == "Book a room.\n\nUse it for hotels."
    assert book.parameters["required"] == ["guests", "day"]
    assert book.properties["room"]["enum"] == ["single", "double"]
    assert book.properties["room"]["default"] == "single"
    assert book.properties["nights"]["description"] == "How long."
    assert book.properties["guests"]["description"] == "Who stays."
    assert book.properties["guests"]["items"]["properties"]["title"] == {"type": "string"}


def test_arguments_become_the_annotated_types():
    result = run(book, guests=[{"title": "Dr"}], day="2027-01-04")
    assert result.data == {"first": "Dr", "weekday": 0, "room": "single", "day": "2027-01-04"}


@pytest.mark.parametrize("extra", [{"room": "suite"}, {"nights": 0}, {"nights": "two"}, {"pets": 1}])
def test_wrong_arguments_are_named(extra):
    result = run(book, guests=[], day="2027-01-04", **extra)
    assert result.cause == "bad_arguments"
    assert next(iter(extra)) in result.error


def test_a_decorated_function_stays_callable_and_needs_approval_by_default():
    @tool
    def double(x: int) -> int:
        return 2 * x

    assert double(4) == 8
    assert not double.read_only


def test_unusable_signatures_are_explained():
    with pytest.raises(InputError, match="values"):
        tool(lambda *values: 0)

    def take(lock: asyncio.Lock): ...

    with pytest.raises(InputError, match="take"):
        tool(take)


def test_data_frames_become_records():
    def table():
        return pd.DataFrame({"a": [1.5, None]})

    assert run(tool(table)).data == [{"a": 1.5}, {"a": None}]


def test_references_neither_hang_nor_fetch():
    assert "cannot be used" in argument_problems({"$ref": "#"}, {})[0]
    assert "cannot be used" in argument_problems({"$ref": "http://127.0.0.1:9/schema"}, {})[0]
    doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)}
    assert "$ref" not in str(plain_schema({"$ref": "#/$defs/d0", "$defs": doubling}))
