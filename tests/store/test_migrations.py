import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.fakes import call, until
from tests.scripted import Scripted
from tests.store.old_data import VERSION_1, copy_old_home, files_holding
from toolkit import Decision
from toolkit.common.environment import home
from toolkit.models.choice import ModelChoice
from toolkit.store.database import SCHEMA_VERSION, Database
from toolkit.store.migrations import MIGRATIONS
from toolkit.workspace.host import Host

KILLED_BEFORE_COMMIT = """
import os, sys
from toolkit.store.database import Database
from toolkit.store.migrations import MIGRATIONS

place = int(sys.argv[1])
migration = MIGRATIONS[place]

def killed(connection):
    connection.execute("PRAGMA cache_size = 1")  # So that half-done work reaches the disk.
    migration(connection)
    connection.execute("DELETE FROM events")
    os._exit(9)

MIGRATIONS[place] = killed
Database()
"""


@pytest.fixture
def start():
    """Starts the app on the data folder, with the tools that it was made with."""
    hosts = []
    with Scripted(["Done."]) as server:

        def start():
            tools = ["builtin", str(VERSION_1 / "notes.py")]
            hosts.append(Host(tools, ModelChoice("test", server.url), "http://class.example"))
            return hosts[-1]

        yield start
        for host in hosts:
            host.close()


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0], sorted(connection.iterdump())


def check_sums_chat(turns):
    assert [turn.status for turn in turns] == ["done", "done", "done", "failed"]
    assert [turn.answer for turn in turns[:3]] == ["42.", "Six.", "Shipped."]
    assert turns[0].steps[0].call.arguments == {"expression": "6*7"}
    assert turns[0].steps[0].result.data["result"] == 42
    assert turns[2].steps[0].result.data == {"state": "shipped"}
    assert turns[0].offered.system_prompt == "Be brief."


def check_chats(owner):
    chats = {summary.title: owner.chat(summary.id) for summary in owner.chats.summaries()}
    assert list(chats) == ["Mail Ann again", "Mail Ann", "Sums"]
    check_sums_chat(chats["Sums"].turns)
    assert owner.replay_of(chats["Sums"], chats["Sums"].turns[0]).turns[0].answer == "Forty-two."
    paused = chats["Mail Ann"]
    [turn] = paused.turns
    assert turn.status == "paused"
    paused.decide(Decision(turn.open_steps[0].call.id, True))
    until(lambda: turn.finished)
    assert (turn.answer, turn.steps[0].result.success) == ("Done.", True)


def check_tools(owner):
    tools, originals = owner.setup().tools, owner.toolbox.originals()
    assert "get_current_local_time" not in tools
    assert {name: tools[name].description for name in ("calculate", "lookup", "search", "fetch_article")} == {
        "calculate": "Sums.",
        "lookup": "Look up an order.",
        "search": "Search my notes.",
        "fetch_article": "Get the news.",
    }
    assert tools["calculate"].properties["expression"]["description"] == "The sum."
    assert tools["get_weather"].description != "Rain."
    assert tools["fetch_article"].function is not None
    assert [
        len(owner.toolbox.edits.versions(tool)) for tool in originals.only(["calculate", "get_weather"])
    ] == [2, 2]
    assert owner.toolbox.groups(tools)["Mine"] == ["calculate", "search", "lookup"]
    assert list(owner.settings.current.trusted.values()) == ["send_email"]


def check_uploads(owner):
    assert list(owner.toolbox.uploads) == ["pets.csv", "menu.xlsx", "diary.txt"]
    sql = "SELECT (SELECT sum(legs) FROM pets) + (SELECT sum(price) FROM menu) AS total"
    assert "12.5" in owner.run_by_hand(call("query_data", sql=sql)).text
    assert "周一：喂鸡。" in owner.run_by_hand(call("read_file", name="diary.txt")).text


def check_settings(owner):
    settings, endpoint = owner.settings.current, ModelChoice(**owner.settings.current.endpoint)
    assert (settings.language, settings.system_prompt, settings.max_rounds) == ("en", "Be brief.", 4)
    assert (endpoint.name, endpoint.temperature, endpoint.window) == ("test", 0.5, 64_000)
    assert ModelChoice(**settings.model) == endpoint


def check_lab_and_lessons(owner):
    cases = owner.lab.cases.all()
    assert len(cases) == 20
    assert (cases[0].expected, cases[0].arguments) == ("calculate", {"expression": "6*7"})
    assert (cases[1].prompt, cases[1].model_labelled) == ("你好", True)
    [entry] = owner.lab.runs.entries()
    run = owner.lab.runs.get(entry.id)
    assert (entry.correct, run.summary.correct, len(run.results), run.model) == (10, 10, 20, "test")
    assert owner.lessons.progress.done() == {"parts"}
    assert owner.lessons.progress.runs().keys() == {"parts.count"}


def check_class(host):
    room = host.classroom
    [standing] = room.contest.leaderboard()
    assert (standing.student.name, standing.correct) == ("Student A", room.contest.challenge.baseline_correct)
    assert room.contest.entry(standing.student.workspace).descriptions == {"calculate": "Arithmetic."}
    assert (room.request_limit, room.shared_tools) == (50, ["search"])
    student = host.workspace("a student's token")
    tools = student.setup().tools
    assert tools["calculate"].description == "A student's sums."
    assert tools["search"].description == "A student's search."
    assert student.chat(student.chats.summaries()[0].id).turns[0].answer == "Hi."


def check_whole(host):
    for check in (check_chats, check_tools, check_uploads, check_settings, check_lab_and_lessons):
        check(host.owner)
    check_class(host)
    assert host.database.rows("PRAGMA user_version") == [(SCHEMA_VERSION,)]
    assert host.database.rows("PRAGMA foreign_key_check") == []


def test_a_version_1_folder_opens_whole_and_a_copy_is_kept(start):
    path = copy_old_home()
    before = contents(path)
    check_whole(start())
    assert contents(f"{path}.v1") == before


@pytest.mark.parametrize("place", range(len(MIGRATIONS)))
def test_it_opens_whole_after_a_kill_in_any_migration(start, place):
    path = copy_old_home()
    before = contents(path)
    command = [sys.executable, "-c", KILLED_BEFORE_COMMIT, str(place)]
    assert subprocess.run(command, cwd=VERSION_1.parents[2]).returncode == 9
    assert contents(path)[0] == place + 1
    check_whole(start())
    assert contents(f"{path}.v1") == before


def test_a_version_1_transcript_opens(start):
    owner = start().owner
    imported = owner.import_chat("transcript.json", (VERSION_1 / "transcript.json").read_bytes())
    check_sums_chat(owner.chat(imported).turns)


def test_a_new_file_and_one_with_few_tables_get_the_same_schema_as_a_full_one(tmp_path):
    sqlite3.connect(tmp_path / "few").execute("PRAGMA user_version = 1").connection.close()
    paths = [copy_old_home(), tmp_path / "few", tmp_path / "new"]
    schemas = [Database(path).rows("SELECT sql FROM sqlite_schema ORDER BY name") for path in paths]
    assert schemas[0] == schemas[1] == schemas[2]
    assert not list(tmp_path.glob("new.v*"))


def test_programs_that_start_together_migrate_once(start):
    path = copy_old_home()
    before = contents(path)
    with ThreadPoolExecutor() as pool:
        list(pool.map(Database, [path] * 4))
    check_whole(start())
    assert contents(f"{path}.v1") == before


def test_what_version_1_left_of_a_deleted_upload_is_wiped(start):
    copy_old_home()
    assert files_holding("erased-row")
    start()
    assert not files_holding("erased-row")


def test_a_deleted_student_is_in_no_file_and_the_copy_goes_too(start):
    copy_old_home()
    host = start()
    assert "toolglass.sqlite3.v1" in files_holding("A student's sums.")
    host.remove_student(host.workspace("a student's token").id)
    assert not files_holding("A student's sums.")
    assert not list(home().glob("*.v1"))


def test_a_deleted_upload_is_in_no_file_while_the_app_still_runs(start):
    toolbox = start().owner.toolbox
    toolbox.upload("marks.csv", b"name,remark\n" + b"hen,private-remark\n" * 5000)
    assert files_holding("private-remark")
    toolbox.delete_upload("marks.csv")
    assert not files_holding("private-remark")


def test_an_old_upload_can_be_deleted_beside_old_chats_and_runs(start):
    copy_old_home()
    owner = start().owner
    owner.toolbox.delete_upload("pets.csv")
    for table in ("events", "runs"):
        assert not Database().rows(f"SELECT id FROM {table} WHERE instr(body, 'pets(')")
    check_chats(start().owner)
