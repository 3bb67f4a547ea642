import datetime
import io
import random
from dataclasses import replace
from itertools import chain
from pathlib import Path

import openpyxl
import pytest

from toolkit.common.text import decode_text
from toolkit.i18n import InputError
from toolkit.tools.builtin import check_upload
from toolkit.tools.tables import workbook
from toolkit.tools.tables.reader import read_tables
from toolkit.tools.tables.sheets import stream_rows

CLEAN = "id,day,name,price\n007,2026-01-06,张三,1598.8\n012,2026-01-23,李四,-5.25\n013,2026-02-01,王五,3\n"
RECORDS = [
    ["007", "2026-01-06", "张三", 1598.8],
    ["012", "2026-01-23", "李四", -5.25],
    ["013", "2026-02-01", "王五", 3],
]
EUROPEAN = CLEAN.replace(",", ";").replace("1598.8", "1.598,80").replace("5.25", "5,25")


def records(data):
    [table] = read_tables(data.encode() if isinstance(data, str) else data, "t.csv", {})
    return rows_of(table)


def rows_of(table):
    rows = table.first_rows(100).to_pylist()
    return [[str(cell) if isinstance(cell, datetime.date) else cell for cell in row.values()] for row in rows]


def read_rows(data, name, known=()):
    return [replace(sheet, rows=list(sheet.rows)) for sheet in stream_rows(data, name, known)]


def saved(name):
    return read_tables((Path(__file__).parent / "files" / name).read_bytes(), name, {})


def excel(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = "000" if title == "ids" else sheet["A2"].number_format
    book.save(file := io.BytesIO())
    return file.getvalue()


TEXTS = {
    "gbk": ["id,城市\n1,北京\n", "姓名,金额\n" + "2026,15.5\n" * 5000],
    "big5": ["姓名,城市\n王大明,台北\n林小明,高雄\n"],
    "cp1252": [
        "name,city\nJosé,São Paulo\nRenée,Zürich\n",
        "item,cost\nPrinter paper,£1.20\nTrain ticket,£30.00\n",
        "item,note\n" + "Printer paper,for the office\n" * 1000 + "Lunch,Bob’s Diner\n",
    ],
    "cp1250": ["miasto,kraj\nŁódź,Polska\nGdańsk,część Pomorza\n"],
    "cp1251": ["имя,город\nИван,Москва\n"],
    "cp932": ["名前,都市\n田中,東京\nすずき,大阪\n"],
    "cp949": ["이름,도시\n김철수,서울\n"],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_always_decodes(encoding):
    controls = ["", "a=1", "\x1b[31mred\x1b[0m", "a,b\n\x1a"]
    late = ["\x1b" + "a" * length + "é北" for length in range(90, 170)]
    for text in chain(controls, late, *TEXTS.values()):
        assert decode_text(text.encode(encoding), "f") == text


@pytest.mark.parametrize("encoding", TEXTS)
def test_the_code_pages_of_windows_are_read(encoding):
    assert [decode_text(text.encode(encoding), "f") for text in TEXTS[encoding]] == TEXTS[encoding]


def test_an_encoding_in_doubt_is_refused_with_the_fix():
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode_text("share\n½\n".encode("cp1252"), "f")


def test_every_line_end_is_read_alike():
    assert decode_text(b"a\r\nb\rc\n", "f") == "a\nb\nc\n"


def test_a_chinese_header_above_plain_rows_is_read():
    text = "提问;预期工具\n" + "What is the weather in Paris today?;sky\n" * 40
    assert decode_text(text.encode("gbk"), "f") == text


@pytest.mark.parametrize(
    ("encoding", "cell"), [("gbk", "办公用品"), ("big5", "業務部"), ("utf-16-le", "Pen")]
)
def test_a_few_telling_cells_among_english_rows_are_read(encoding, cell):
    text = "item,note\n" + "Train ticket to London,none\n" * 500 + f"Printer paper,{cell}\n"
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
        ["2026-01-06 00:00:00", 46028, 1],
        ["2026-01-23 12:00:00", 46045, 2],
        ["2026-02-01 00:00:00", 46054, 3],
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
        lambda: chance.choice(
            ['"4"', ' "5" ', '"6;"""', '"7\n8"', "9\r", "1\n", "2;", '3"', '"4"5', "6", "7"]
        ),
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
    monkeypatch.setattr("toolkit.tools.tables.columns.PLAIN_NUMBERS", ())
    monkeypatch.setattr("toolkit.tools.tables.columns.PLAIN_DATES", ())
    monkeypatch.setattr("toolkit.tools.tables.grid._all_at_once", lambda _: None)
    assert quick == list(map(outcome, tables))
    assert sum(isinstance(each, list) for each in quick) > 120


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("v", ['"CAD 1,200.50"', "CAD 300.25"], [1200.5, 300.25]),
        ("v", ["1.2万", "9000", "3万元"], [12000, 9000, 30000]),
        ("score", ["9", "absent", "100", "absent", "absent"], [9, None, 100, None, None]),
        ("v", ["12", "<5", "100", "9"], [12, None, 100, 9]),
        ("paid", ["TRUE", "false", ""], [True, False, None]),
        ("born", ["13/05/65", "20/07/30", "21/01/05"], ["1965-05-13", "1930-07-20", "2005-01-21"]),
        ("hired", ["13/05/98", "20/07/24"], ["1998-05-13", "2024-07-20"]),
        ("at", ["2026-01-01T00:30:00+02:00"], ["2026-01-01 00:30:00"]),
        (
            "at",
            ["2026-01-01T00:30+02:00", "2026-01-01T00:30Z"],
            ["2025-12-31 22:30:00", "2026-01-01 00:30:00"],
        ),
        ("phone", ["45.20", "30"], [45.2, 30]),
        ("price", ["2026.10", "15.5"], [2026.1, 15.5]),
    ],
)
def test_figures_get_their_meant_value(header, cells, values):
    text = f"n,{header}\n" + "".join(f"x,{cell}\n" for cell in cells)
    assert [row[1] for row in records(text)] == values


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("v", ["12E3", "15E2", "1001"]),
        ("v", ["+47 912 345 678", "+34 612 345 678"]),
        ("Mobile phone", ["912 345 678", "612 345 678"]),
        ("电话", ["13800138000", "13900139000"]),
        ("v", ["2026.1", "2026.10", "2026.11"]),
        ("version", ["1.1", "1.10", "1.2"]),
        ("ends", ["13/05/55", "20/07/30"]),
    ],
)
def test_codes_stay_as_typed(header, cells):
    assert [row[1] for row in records(f"n,{header}\n" + "".join(f"x,{cell}\n" for cell in cells))] == cells


def test_merged_labels_are_filled_and_merged_amounts_count_once():
    assert [row[0] for row in rows_of(*saved("merged.xlsx"))] == ["North"] * 3 + ["South"] * 2
    book = openpyxl.Workbook()
    for row in [["Orders"], [], ["order", "item", "paid"], [7, "pen", 30], [None, "ink"], [8, "pad", 5]]:
        book.active.append(row)
    for cells in ("A1:C2", "A4:A5", "C4:C5"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    assert records(file.getvalue()) == [[7, "pen", 30], [7, "ink", None], [8, "pad", 5]]


def test_a_header_of_two_rows_keeps_both():
    as_csv = read_tables(b"Name,2025,,2026,\n,Q1,Q2,Q1,Q2\na,1,2,3,4\n", "t.csv", {})
    for [table] in (saved("mergedhead.xlsx"), as_csv):
        assert [each.name for each in table.columns] == ["Name", "2025 Q1", "2025 Q2", "2026 Q1", "2026 Q2"]
        assert rows_of(table)[0] == ["a", 1, 2, 3, 4]


def test_stacked_tables_are_kept_apart():
    products, staff = saved("two.xlsx")
    assert rows_of(products) == [["Pens", 100], ["Ink", 200], ["Pad", 300]]
    assert rows_of(staff) == [["Ann", 5000], ["Bob", 6000]]
    wider = b"a,b\nx,1\ny,5\nz,2\n\nStaff\nname,team,town,pay\nAnn,A,Oslo,5\n"
    assert [table.row_count for table in read_tables(wider, "t.csv", {})] == [3, 1]


def test_hidden_sheets_are_named():
    book = openpyxl.load_workbook(io.BytesIO(excel(shown=[["a"], [1]], old=[["b"], [2]])))
    book["old"].sheet_state = "hidden"
    book.save(file := io.BytesIO())
    contents = check_upload("t.xlsx", file.getvalue()).contents
    assert ([table.title for table in contents.tables], contents.hidden_sheets) == (["shown"], ("old",))


def test_times_have_their_length():
    assert [row[1] for row in rows_of(*saved("dur.xlsx"))] == [
        datetime.timedelta(hours=26.5),
        datetime.timedelta(hours=7.75),
    ]
    assert records("Hours,lap (mm:ss),length\n3:45,3:45,3:45\n") == [
        [datetime.timedelta(hours=3.75), datetime.timedelta(minutes=3.75), "3:45"]
    ]
