"""Which rows count. `-` marks a row that is left out, and `?` one that counts but is in doubt."""

import json

import pytest

from tests.store.old_data import copy_old_home
from toolkit.store.database import OWNER, Database
from toolkit.store.uploads import UploadStore
from toolkit.tools.builtin import check_upload

TABLES = [
    "item,amount|Pens,100|Ink,200|-Total sales,300",
    "region,city,amount|N,a,10|N,b,20|-N Total,,30|S,c,5|S,d,5|-S Total,,10|-Grand Total,,40",
    "部门,姓名,金额|甲,张三,10|甲,李四,20|-小计,,30|乙,王五,5|-小计,,5|-合计,,35",
    "name,score|Ann,80|Bob,60|-Total,140|-Average,70",
    "name,score|Ann,80|Bob,61|Cy,61|-Class average,67.3",
    "item,amount|Pens,100|Ink,200|-Subtotal,300|Tax,30|-Total,330",
    "company,revenue|BP,100|Shell,200|?Total,50",
    "surname,given,score|Lee,Amy,70|Chan,Bo,80|?Sum,Ka Wai,90",
    "q1,q2|?skip,skip|4,5|3,2|5,5",
    "item,n|-Total,60|a,10|b,45|c,5",
    "item,n|-Food total,30|a,10|b,20|-Rent total,9|c,4|d,5",
    "region,city,n|N,a,7|S,c,5|S,d,6|-S Total,,11|W,e,3",
    "item,share|a,33|b,33|c,33|-Total,100",
    "item,qty,price,cost|a,2,1.5,3|b,3,2,6|-Total,5,,9",
    "id,n|1,10|2,25|-Total,35",
    "date,n|2026-01-01,10|2026-01-02,25|-Q1 total,35",
    "item,n|a,10|b,25|-,35",
    "Artikel,Betrag|a,10.55|b,25.10|-Summe,35.65",
    "item,n|Pens,100|Ink,200|?Pad,300",
    "item,n|a,10|b,25|-Grand total,99",
    "film,year,stars|Up,2009,4|Total Recall,1990,4|Jaws,1975,5",
    "year,sex,n|2025,F,4|2025,M,5|-2025,Total,9|2026,F,6|2026,M,7|-2026,Total,13",
    "-Details,,Values|region,city,n|N,a,1|S,b,5",
    "id,name,note|1,a,x|2,b,y|3,c,",
    "name,note,n,price|a,x,1,9|b,y,1,4|c,,2,8",
    "company,revenue|BP,100|Shell,200|?Total,200",
    "name,rating,n|a,Good,4|b,Poor,2|c,Average,3|d,Average,3|e,Good,5",
    "n,v|a,12|?b,<5|c,100|d,9",
    "-Sales 2026||name,kg|-,(kg)|a,1|-name,kg|b,5||-Source: the shop",
    "-Sales page 1|item,n|a,1|b,4||-Sales page 2|-item,n|c,2",
    "-Sales|item,n|a,1|b,4|-Sales (continued)|-item,n|c,2",
    "item,n|Fruit|a,1|b,4||Veg|c,2|d,9",
    "name,score|Ann,80|Bob,70|?Cy,no score|Di,60",
    "name,q1,q2|Ann,80,1|Bob,70,2|?Cy,absent,sick|Di,60,7",
    "name,town|Ann,Oslo|Bob,Rome||Cy,Bonn|Di,Bern",
    "item,n|Pens,100|Ink,200|-Total,290",
    "item,n|Pens,100|Ink,200|Pad,150|-Total,300",
    "item,n|a,120|b,80|c,95|d,300|e,41|f,77|-Total,650|-Average,108",
    "region,city,n|N,a,10|N,b,20|-N total,,31|S,c,5|S,d,7|-S total,,12|-Total,,43",
    "company,revenue|BP,100|Shell,200|?Total,250",
    "company,revenue|BP,210|Shell,320|Exxon,340|Eni,90|?Total,240",
    "company,country,revenue|BP,UK,100|Shell,UK,200|?Total,France,290",
    "item,n|a,100|b,200|-Subtotal,300|Tax,30|-Amount due,330",
    "name,score|Ann,80|Bob,60|Cy,75|-Max,80|-Min,60|-Count,3",
    "name,score|Ann,80|Bob,60|Cy,75|-Median,75",
    "name,score|Ann,80|Bob,60|Max,80",
    "shop,n|Aldi,100|Lidl,200|Total Wine,290|Spar,50",
    "item,n|a,10|b,20|-Subtotal,30|c,1|d,2|?e,3",
    "task,time|a,26:30:00|b,7:45:00|-Total,34:15:00",
    "-Bank:,ACME,|-Account:,123,||date,payee,amount|2026-01-01,x,5|2026-01-02,y,7",
    "n,score||a,9||b,absent||c,100||d,absent",
    "n,score|a,9|d,absent||b,absent|c,100",
]


def read(text, choices=None):
    return check_upload("t.csv", text.encode(), {"": choices or {}}).contents.tables


@pytest.mark.parametrize("marked", TABLES)
def test_rows_left_out_and_in_doubt(marked):
    lines = marked.split("|")
    [table] = read("\n".join(line.lstrip("-?") for line in lines))
    expected = {at: line[0] == "?" for at, line in enumerate(lines, 1) if line.startswith(("-", "?"))}
    assert {remark.line: remark.is_counted for remark in table.remarks} == expected
    assert table.row_count == sum(bool(line) and line[0] != "-" for line in lines) - 1


def test_a_title_that_is_put_back_is_the_header_and_a_table_can_be_joined():
    [table] = read("a,,\nx,y,z\nu,v,w\n", {1: "count"})
    assert (table.columns[0].name, table.row_count) == ("a", 2)
    text = "n,score\na,9\nb,7\n\nc,absent\nd,100\n"
    assert [table.row_count for table in read(text)] == [2, 1]
    assert [table.row_count for table in read(text, {5: "count"})] == [4]


@pytest.mark.parametrize(
    "between",
    [
        "|item,n",
        "|Actual|item,n",
        "|2026||item,n",
        "Actual|item,n",
        "Total,5|item,n",
        "name,salary",
        "姓名,工资",
        "Staff|who,wage",
        "item,returns",
    ],
)
def test_stacked_tables_of_one_shape_are_kept_apart(between):
    upper, lower = read(f"Budget|item,n|a,1|b,4|{between}|a,20|b,70".replace("|", "\n"))
    assert [table.first_rows(9)[1].to_pylist() for table in (upper, lower)] == [[1, 4], [20, 70]]
    assert upper.remarks[-1].reason == "next_table"


@pytest.mark.parametrize(
    "text",
    [
        "item,town,n|a,X,1|b,Y,4|who,wage|Ann,5|Bob,6",
        "item,n|a,1|b,4|who,team,wage|Ann,A,5|Bob,B,6",
        "item,2025,2026|a,1,2|b,4,9||cost,2025,2026|c,1,2|d,4,7",
        "name,town|Ann,Oslo|Bob,Rome||Cars|make,colour|VW,red|Kia,blue",
    ],
)
def test_stacked_tables_of_other_shapes_are_kept_apart(text):
    assert [table.row_count for table in read(text.replace("|", "\n"))] == [2, 2]


def test_the_user_can_join_tables_and_split_one():
    months = "January\nitem,n\na,1\nb,4\n\nFebruary\nitem,n\nc,20\n"
    [joined] = read(months, {7: "skip"})
    assert joined.first_rows(9)["n"].to_pylist() == [1, 4, 20]
    unclear = "item,n\na,1\nb,4\nwho,wage\nAnn,50\n"
    assert [table.row_count for table in read(unclear)] == [4]
    assert [table.row_count for table in read(unclear, {4: "split"})] == [2, 1]


def test_choices_are_stored_and_go_with_a_replaced_file(tmp_path):
    store, data = UploadStore(Database(tmp_path / "db"), OWNER), b"n,v\nSum,1\nb,2\nc,7\nTotal,10\n"
    store.save("t.csv", data, check_upload("t.csv", data).contents)

    def counted():
        return {remark.line: remark.is_counted for remark in store.all()["t.csv"].contents.tables[0].remarks}

    store.choose_row("t.csv", "", 5, "count")
    store.choose_row("t.csv", "", 2, "skip")
    assert counted() == {2: False, 5: True}
    store.save("t.csv", data, check_upload("t.csv", data).contents)
    assert counted() == {2: True, 5: False}


@pytest.mark.parametrize("data", [b"a,b\nx,01/02/2026\n", "城市\n北京\n".encode("gbk")])
def test_an_old_upload_that_is_now_refused_or_is_not_utf_8_opens_as_it_was_read(data):
    database = Database(copy_old_home())
    [(described,)] = database.rows("SELECT contents FROM uploads WHERE name = 'pets.csv'")
    database.execute("UPDATE uploads SET data = ? WHERE name = 'pets.csv'", [data])
    [table] = UploadStore(database, OWNER).all()["pets.csv"].contents.tables
    assert len(table.first_rows(100)) == json.loads(described)[2][0]["row_count"] > 0
    assert table.columns[1].kind == "integer"
