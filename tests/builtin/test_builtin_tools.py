import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from toolkit.i18n import LANGUAGES, InputError, speaking, t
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
        "from toolkit.tools.tables import read_rows; read_rows(b'a,b', 'a.csv');"
        "print({'pandas', 'httpx2', 'feedparser', 'openpyxl', 'smtplib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_note_on_file_describes_the_sample(language):
    with speaking(language):
        assert query.tables_note(uploads.with_samples({})) == query.tables_note({})
        assert t("builtin.query_data.sample") in builtin_tools()["query_data"].note


@pytest.mark.parametrize(
    ("asked", "offset"),
    [
        ("", "+05:30"),
        ("tokyo", "+09:00"),
        ("北京时间", "+08:00"),
        ("Asia/Beijing", "+08:00"),
        ("UTC-3", "-03:00"),
    ],
)
def test_time_zones(asked, offset):
    data = call("get_current_local_time", zone="Asia/Kolkata", timezone=asked).data
    told = datetime.fromisoformat(f"{data['date']}T{data['time']}{offset}")
    assert data["utc_offset"] == offset
    assert abs(datetime.now(ZoneInfo("UTC")) - told).total_seconds() < 600


def test_an_unknown_zone_is_not_guessed():
    assert "IANA" in call("get_current_local_time", timezone="Atlantis").error


def test_queries_join_uploads_and_the_sample():
    files = {"2026 Bosses.csv": "region;Full name\nNorth;Ann\n"}
    sql = 'SELECT "Full name", SUM(revenue) AS total FROM sales JOIN table_2026_bosses USING (region);'
    assert call("query_data", files, sql=sql).data == {"rows": [{"Full name": "Ann", "total": 2263.8}]}


@pytest.mark.parametrize("sql", ['SELECT SUM("price") FROM sales', "SELECT * FROM orders"])
def test_a_wrong_name_lists_the_right_ones(sql):
    assert "units integer" in call("query_data", sql=sql).error


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM sales",
        "CREATE TABLE t(a)",
        "PRAGMA query_only = 0",
        "ATTACH '{}' AS a",
        "VACUUM INTO '{}'",
        "",
    ],
)
def test_only_reading_is_allowed(sql, tmp_path):
    assert "read-only" in call("query_data", sql=sql.format(tmp_path / "new.db")).error
    assert not list(tmp_path.iterdir())


def test_query_limits(monkeypatch):
    data = call("query_data", sql=ENDLESS + "SELECT i FROM n").data
    assert len(data["rows"]) == query.MAX_ROWS and "first 200" in data["cut"]
    monkeypatch.setattr(query, "MAX_MEMORY_MB", 8)
    assert "memory" in call("query_data", sql=ENDLESS + "SELECT i, randomblob(9999) FROM n ORDER BY 2").error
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
