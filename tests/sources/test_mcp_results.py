import pytest

from toolkit.tools.sources.mcp_result import read_result
from toolkit.tools.tool import Image, ToolError

ITEMS = {"items": ["a", "b"], "more": False}


def result(*texts, **fields):
    return {"content": [{"type": "text", "text": text} for text in texts], **fields}


@pytest.mark.parametrize(
    ("texts", "structured", "data"),
    [
        (["2 items"], ITEMS, {"text": "2 items", "structured": ITEMS}),
        (['{"more": false, "items": ["a", "b"]}'], ITEMS, ITEMS),
        (
            ["2 items", '{"more": false, "items": ["a", "b"]}'],
            ITEMS,
            {"text": "2 items", "structured": ITEMS},
        ),
        ([], ITEMS, ITEMS),
        (["Buy milk"], {"content": "Buy milk"}, "Buy milk"),
        (["Buy milk"], {"text": "Buy milk", "lines": 1}, {"text": "Buy milk", "lines": 1}),
        (["1", "2"], {"result": [1, 2]}, [1, 2]),
        (['{"count": 2}'], {"count": 2}, {"count": 2}),
        (["007"], None, "007"),
    ],
)
def test_all_of_a_result_reaches_the_model_once(texts, structured, data):
    assert read_result(result(*texts, structuredContent=structured), "s") == data


def test_an_error_keeps_its_details():
    with pytest.raises(ToolError, match=r"No such row.*retry"):
        read_result(result("No such row", structuredContent={"retry": False, "row": 7}, isError=True), "s")


def test_only_plain_pictures_are_shown_and_none_is_sent_as_text():
    blocks = [{"type": "image", "mimeType": mime, "data": "QUJD"} for mime in ("image/png", "image/svg+xml")]
    read = read_result({"content": blocks, "structuredContent": {"content": blocks}}, "s")
    assert read.images == (Image("image/png", "QUJD"),)
    assert read.data == "[image image/png]\n[image image/svg+xml]"
