import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from toolkit import Agent
from toolkit.i18n import LANGUAGES, InputError, speaking
from toolkit.tools.builtin import BuiltinContext, builtin_tools, check_upload, query, uploads
from toolkit.tools.execute import execute
from toolkit.tools.tool import ToolCall

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def call(tool, files=None, zone=None, **arguments):
    checked = {name: check_upload(name, text.encode()) for name, text in (files or {}).items()}
    return execute(ToolCall(tool, arguments), builtin_tools(BuiltinContext(zone, checked)))


def test_trust_does_not_depend_on_language_or_uploads():
    english = builtin_tools()
    with speaking("zh"):
        chinese = builtin_tools(BuiltinContext(uploads={"a.txt": check_upload("a.txt", b"hi")}))
    assert [tool.trust_key for tool in english] == [tool.trust_key for tool in chinese]
    assert english.version != chinese.version
    assert [tool.name for tool in english if not tool.read_only] == ["send_email"]


def test_listing_tools_and_reading_csv_rows_import_nothing_heavy():
    code = (
        "import sys; from toolkit.tools.builtin import builtin_tools; builtin_tools();"
        "from toolkit.tools.tables.sheets import stream_rows; list(stream_rows(b'a,b', 'a.csv'));"
        "print({'pandas', 'httpx2', 'feedparser', 'openpyxl', 'smtplib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_note_on_file_describes_the_sample(language):
    with speaking(language):
        [table] = uploads.with_samples({})["sales.csv"].contents.tables
        assert uploads.sample_table().facts() == table.facts()


@pytest.mark.parametrize(
    ("asked", "offset"),
    [
        ("", "+05:30"),
        ("tokyo", "+09:00"),
        ("北京时间", "+08:00"),
        ("Asia/Beijing", "+08:00"),
        ("UTC-3", "-03:00"),
        ("Nepal", "+05:45"),
        ("the Philippines", "+08:00"),
        ("South Korea", "+09:00"),
        ("Argentina", "-03:00"),
        ("San Juan, Puerto Rico", "-04:00"),
        ("Kenya/Nairobi", "+03:00"),
    ],
)
def test_time_zones(asked, offset):
    data = call("get_current_local_time", zone="Asia/Kolkata", timezone=asked).data
    told = datetime.fromisoformat(f"{data['date']}T{data['time']}{offset}")
    assert data["utc_offset"] == offset
    assert abs(datetime.now(ZoneInfo("UTC")) - told).total_seconds() < 600


@pytest.mark.parametrize("name", ["Atlantis", "Australia/Eastern", "Europe/Central", "Paris, Texas", "West"])
def test_an_unknown_zone_is_not_guessed(name):
    assert "IANA" in call("get_current_local_time", timezone=name).error


@pytest.mark.parametrize("name", ["San Juan", "Samoa", "Georgia", "Australia", "United States"])
def test_a_name_with_several_times_is_a_question(name):
    assert "which one" in call("get_current_local_time", timezone=name).error


def test_queries_join_uploads_and_the_sample():
    files = {"2026 Bosses.csv": "region;Full name\nNorth;Ann\n"}
    sql = 'SELECT "Full name", SUM(revenue) total FROM sales JOIN table_2026_bosses USING (region) GROUP BY 1'
    assert call("query_data", files, sql=sql).data == {"rows": [{"Full name": "Ann", "total": 2263.8}]}


@pytest.mark.parametrize("sql", ['SELECT SUM("price") FROM sales', "SELECT * FROM orders"])
def test_a_wrong_name_lists_the_right_ones(sql):
    assert "units integer" in call("query_data", sql=sql).error


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM sales",
        "CREATE TABLE t(a INT)",
        "SET enable_external_access = true",
        "ATTACH '{}' AS a",
        "COPY sales TO '{}'",
        "SELECT * FROM read_text('{}')",
        "SELECT 1; SELECT 2",
        "",
    ],
)
def test_only_reading_is_allowed(sql, tmp_path):
    assert "read-only" in call("query_data", sql=sql.format(tmp_path / "new.db")).error
    assert not list(tmp_path.iterdir())


ORDERS = """id,Status,地区,at_time
1,Paid,华北,2026-01-31 14:00
2,paid,华南,2026-01-30 09:00
3,Due,华北,2026-02-01 09:00
"""


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("status = 'PAID'", [1, 2]),
        ("地区 = '华北' AND o.status IN ('due', 'x')", [3]),
        ('status = "due"', [3]),
        ("status LIKE 'pa%'", [1, 2]),
        ("status NOT LIKE 'pa%'", [3]),
        ("o.at_time LIKE '2026-01%'", [1, 2]),
        ("substr(at_time, 1, 7) = '2026-02'", [3]),
        ("at_time BETWEEN '2026-01-01' AND '2026-01-31'", [1, 2]),
        ("at_time = '2026-01-30'", [2]),
        ("at_time <= '2026-01-31 10:00'", [2]),
        ("id / 2 = 1.5", [3]),
    ],
)
def test_filters_mean_what_they_say(where, ids):
    result = call("query_data", {"o.csv": ORDERS}, sql=f"SELECT id FROM o WHERE {where} ORDER BY id")
    assert result.data == {"rows": [{"id": each} for each in ids]}, result.error


@pytest.mark.parametrize("selected", ["*", "SUM(units)", "COUNT(*)"])
def test_no_match_is_said_with_the_real_values(selected):
    note = call("query_data", sql=f"SELECT {selected} FROM sales WHERE product = 'Mice'").data["no_match"]
    assert note.startswith("No rows match") and "Mouse" in note and "Keyboard" in note


def test_a_result_names_the_rows_left_out_and_in_doubt():
    files = {"t.csv": "Report\n\nfirm,n\nBP,100\nSum,20\nShell,200\nTotal,320\n"}
    data = call("query_data", files, sql="SELECT SUM(n) AS n FROM t").data
    assert data["rows"] == [{"n": 320}]
    assert data["left_out"].endswith(": t.csv line 7 “Total, 320”") and "line 5 “Sum, 20”" in data["in_doubt"]


def test_a_result_says_that_another_table_follows():
    files = {"t.csv": "Budget\nitem,n\na,1\nb,4\n\nActual\nitem,n\na,2\nb,7\n"}
    data = call("query_data", files, sql="SELECT SUM(n) AS n FROM t").data
    assert data["rows"] == [{"n": 5}] and "line 7" in data["next_table"]
    assert call("query_data", files, sql="SELECT SUM(n) AS n FROM t_2").data == {"rows": [{"n": 9}]}


def test_times_are_added_and_compared_as_times():
    files = {"t.csv": "task,spent\na,26:30:00\nb,7:45:00\n"}
    sql = "SELECT SUM(spent) s, AVG(spent) a, MAX(spent) m, COUNT(*) FILTER (spent > '8:00:00') n FROM t"
    assert call("query_data", files, sql=sql).data == {
        "rows": [{"s": "34:15:00", "a": "17:07:30", "m": "26:30:00", "n": 1}]
    }


BILLS = {
    "t.csv": "Paid with,Unit price ($),销量（件）,2025 Q1,group,a b,a-b\nCard,2.5,3,4,x,1,2\nCash,1,1,1,y"
}


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT SUM(unit_price * 销量_件) + MAX(_2025_Q1) n FROM t WHERE Paid_with = 'card' AND group_ = 'x'",
        """SELECT `Unit price ($)` + "a b" + "a-b" + 6 AS n FROM t WHERE `Paid with` = 'card'""",
    ],
)
def test_a_column_can_be_named_without_quotes(sql):
    assert call("query_data", BILLS, sql=sql).data == {"rows": [{"n": 11.5}]}


def test_a_name_that_is_unclear_or_in_single_quotes_is_an_error():
    assert "a_b" in call("query_data", BILLS, sql="SELECT a_b FROM t").error
    for name in ("Paid with", "Paid_with"):
        assert (
            "not the column"
            in call("query_data", BILLS, sql=f"SELECT * FROM t WHERE '{name}' = 'Card'").error
        )


def test_a_long_sum_keeps_its_last_digits():
    files = {"t.csv": "n,v\n" + "a,0.1\n" * 100_000}
    assert call("query_data", files, sql="SELECT SUM(v) FROM t").data == {"rows": [{"sum(v)": 10_000}]}


def test_a_true_zero_is_a_match():
    assert call("query_data", sql="SELECT SUM(units * 0) AS n FROM sales").data == {"rows": [{"n": 0}]}


@pytest.mark.parametrize("sql", ["SELECT SUM(region) FROM sales", "SELECT * FROM sales WHERE region > 1"])
def test_arithmetic_on_text_is_an_error(sql):
    assert "region text" in call("query_data", sql=sql).error


def test_an_agent_takes_files(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\nx,7\n")
    for tools in (None, [], builtin_tools()):
        agent = Agent(tools, files=[path], model="word-match")
        result = agent.execute_tool_call(ToolCall("query_data", {"sql": "SELECT b / 2 AS half FROM t"}))
        assert result.data == {"rows": [{"half": 3.5}]}
    with pytest.raises(InputError, match=r"gone\.csv cannot be opened"):
        Agent(files=tmp_path / "gone.csv", model="word-match")


def test_query_limits(monkeypatch):
    data = call("query_data", sql="SELECT * FROM range(1000000000)").data
    assert len(data["rows"]) == query.MAX_ROWS and "first 200" in data["cut"]
    monkeypatch.setattr(query, "MAX_MEMORY_MB", 8)
    assert "memory" in call("query_data", sql="SELECT list(range) FROM range(100000000)").error
    assert "memory" in call("query_data", sql="SELECT length(repeat('x', 500000000))").error
    monkeypatch.setattr(query, "MAX_MEMORY_MB", 512)
    monkeypatch.setattr(query, "MAX_SECONDS", 0.1)
    assert "stopped" in call("query_data", sql=ENDLESS + "SELECT COUNT(*) FROM n").error


def test_read_file_knows_only_uploads_and_samples():
    assert "46 orders" in call("read_file", name="Daily Report").data["text"]
    assert call("read_file", {"a.csv": "x,y\n1,b\n"}, name="a.csv").data["rows"] == [{"x": 1, "y": "b"}]
    assert "a.md, daily_report.txt" in call("read_file", {"a.md": "hi"}, name=__file__).error


def test_uploads_are_checked(monkeypatch):
    for name, data, cause in [
        ("a.pdf", b"x", "Save it as"),
        ("a.xlsx", b"x", "workbook"),
        ("a.md", b"", "empty"),
    ]:
        with pytest.raises(InputError, match=cause):
            check_upload(name, data)
    monkeypatch.setattr(uploads, "MAX_UPLOAD_MB", 1)
    with pytest.raises(InputError, match="larger than 1 MB"):
        check_upload("a.csv", b"x" * 2**21)
