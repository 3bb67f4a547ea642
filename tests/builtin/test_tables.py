import datetime
import io
import random

import openpyxl
import pytest

from toolkit.i18n import InputError
from toolkit.tools.tables import read_rows, workbook
from toolkit.tools.tables.frames import read_frames
from toolkit.tools.text import decode_text

CLEAN = "id,day,name,price\n007,2026-01-06,张三,1598.8\n012,2026-01-23,李四,-5.25\n013,2026-02-01,王五,3\n"
RECORDS = [
    ["007", "2026-01-06", "张三", 1598.8],
    ["012", "2026-01-23", "李四", -5.25],
    ["013", "2026-02-01", "王五", 3],
]
EUROPEAN = CLEAN.replace(",", ";").replace("1598.8", "1.598,80").replace("5.25", "5,25")


def records(data):
    [frame] = read_frames(data.encode() if isinstance(data, str) else data, "t.csv")
    return frame.data.astype(object).where(frame.data.notna(), None).to_numpy().tolist()


def excel(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = "000" if title == "ids" else sheet["A2"].number_format
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "cp1252"])
def test_short_texts_decode(encoding):
    chinese = ["你好", "id,城市\n1,北京\n", "# 密钥\nKEY=abc\n", "a,b\n" * 100_000 + "问题,工具\n"]
    western = ["t\n20°C\n", "it’s ok\n", "Müller,Köln\n"]
    for text in ["", "a=1", *chinese * (encoding != "cp1252"), *western * (encoding != "gbk")]:
        assert decode_text(text.encode(encoding), "f") == text


def test_a_picture_is_not_text():
    with pytest.raises(InputError, match="not a text file"):
        decode_text(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "f")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("gbk"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        EUROPEAN,
        "sep=;\n" + EUROPEAN,
        "Sales, 2026\nPrinted:;2026-03-01\n\n" + EUROPEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("price\n", "price\n,,,(EUR)\n"),
        CLEAN + "合计,,,1596.55\n\nSource: the shop\n",
        CLEAN.replace("1598.8", '"$1,598.80"').replace("-5.25", "($5.25)").replace("007", '="007"'),
        CLEAN.replace("2026-01-06", "1/6/2026").replace("2026-01-23", "1/23/2026"),
        CLEAN.replace("2026-01-06", "2026年1月6日"),
    ],
)
def test_saved_forms_read_the_same(data):
    assert records(data) == RECORDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\nx;1.234\n", "line 2.*“1.234”.*thousands"),
        ("a,b\nx,01/02/2026\n", "line 2.*“01/02/2026”.*year-month-day"),
        ("a;b\nx;1.5\ny;2,5\n", "line 3.*decimal comma"),
        ("a,b\nx,$1\ny,€2\n", "line 3.*currencies"),
        ("a,b\nx,1.5\ny,2\nz,3 kg\n", "line 4.*“3 kg”"),
        ("a,b\nx,1\ny,1,200\n", "line 3.*“200”"),
        ('a,b\n"x,1\ny,2\n', "line 2.*quotation"),
        ("x,15\ny,20\n", "line 1.*column names"),
        ("\n\n", "empty"),
    ],
)
def test_ambiguity_is_named(text, message):
    with pytest.raises(InputError, match=message):
        records(text)


def test_remarks_among_numbers_are_kept_beside_them():
    assert records("n,score\nNA,90\nb,absent\nc,100\nd,N/A\n") == [
        ["NA", 90, None],
        ["b", None, "absent"],
        ["c", 100, None],
        ["d", None, None],
    ]


def test_rows_keep_their_lines_and_get_distinct_headers():
    [sheet] = read_rows(b'Title\n\na,A,,b\n"two\nlines",1,2,3\n\nx\n', "t.csv")
    assert (sheet.header, sheet.header_line) == (["a", "A_2", "column_3", "b"], 3)
    assert sheet.rows == [(4, ["two\nlines", "1", "2", "3"]), (7, ["x", "", "", ""])]


def test_known_headers_settle_the_header():
    [sheet] = read_rows(b"My cases,draft\nPrompt,Expected\nhi,\n", "t.csv", ["prompt"])
    assert sheet.header == ["Prompt", "Expected"]


def test_workbook_sheets():
    data = excel(
        ids=[["id", "day"], [7, datetime.date(2026, 1, 6)]], more=[["Title"], ["a", "b"], [1.5, "x"]]
    )
    assert [(sheet.name, sheet.rows) for sheet in read_rows(data, "t.xlsx")] == [
        ("ids", [(2, ["007", "2026-01-06"])]),
        ("more", [(3, ["1.5", "x"])]),
    ]


def test_unusable_workbooks(monkeypatch):
    data = excel(s=[["a", "b"], [1, "=A2*2"]])
    with pytest.raises(InputError, match="s!B2 has no saved result"):
        read_rows(data, "t.xlsx")
    with pytest.raises(InputError, match="not a readable"):
        read_rows(data[:200], "t.xlsx")
    monkeypatch.setattr(workbook, "MAX_UNPACKED_MB", 0.001)
    with pytest.raises(InputError, match="unpacks"):
        read_rows(data, "t.xlsx")


def test_excel_day_counts_are_dates_only_under_a_date_header():
    text = "Order date,sales_to_date,n\n46028,46028,1\n46045.5,46045,2\n2026-02-01,46054,3\n"
    assert records(text) == [
        ["2026-01-06", 46028, 1],
        ["2026-01-23 12:00:00", 46045, 2],
        ["2026-02-01", 46054, 3],
    ]


def test_cells_converted_at_once_read_as_they_do_one_by_one(monkeypatch):
    chance = random.Random(1)
    forms = [
        lambda: str(chance.randint(-(10**15), 10**15)),
        lambda: str(chance.randint(0, 99)),
        lambda: f"{chance.uniform(-2000, 2000):.{chance.randint(1, 18)}f}",
        lambda: f"2024-{chance.randint(1, 12):02}-{chance.randint(25, 31):02}",
        lambda: f"2025-02-{chance.randint(20, 29)} 00:{chance.randint(10, 59)}:00",
        lambda: chance.choice(["", "N/A", "absent", "007", "1.200", "2,5", "$3", "-0.0", "A17", "3/4/2025"]),
    ]
    tables = []
    for _ in range(300):
        mix = chance.choices(forms, k=2)
        tables.append("a;b\n" + "".join(f"x;{chance.choices(mix, [5, 1])[0]()}\n" for _ in range(8)))

    def outcome(table):
        try:
            return records(table)
        except InputError as error:
            return str(error)

    quick = list(map(outcome, tables))
    monkeypatch.setattr("toolkit.tools.tables.frames.PLAIN_NUMBERS", ())
    monkeypatch.setattr("toolkit.tools.tables.frames.PLAIN_DATES", ())
    assert quick == list(map(outcome, tables))
    assert sum(isinstance(each, list) for each in quick) > 150
