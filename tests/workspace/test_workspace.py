import json
import sqlite3
import threading
from dataclasses import replace

import pytest

from tests.fakes import call as fake_call
from tests.fakes import until
from tests.scripted import Scripted, call
from tests.store.old_data import files_holding
from toolkit import Decision, ToolResult
from toolkit.agent.transcript import transcript_json
from toolkit.cli import main
from toolkit.common.environment import home
from toolkit.lab.cases import Case
from toolkit.lab.replay import Variant
from toolkit.models.choice import ModelChoice
from toolkit.store import call_log
from toolkit.store.database import Database, StoreError
from toolkit.store.edits import with_saved_edits
from toolkit.tools.builtin import uploads
from toolkit.tools.toolset import Edit
from toolkit.workspace.host import Host

TOOLS = '''
from pathlib import Path
from toolkit import tool

@tool
def post(text: str) -> str:
    """Post a note."""
    with Path(__file__).with_name("posted").open("a") as notes:
        notes.write(text)
    return "posted"
'''


@pytest.fixture
def server():
    with Scripted() as scripted:
        yield scripted


@pytest.fixture
def start(server, tmp_path):
    """Starts the app's state afresh on the same data, as after a restart."""
    (tmp_path / "notes.py").write_text(TOOLS)
    (tmp_path / "posted").touch()
    hosts = []

    def start():
        hosts.append(Host(["builtin", str(tmp_path / "notes.py")], ModelChoice("test", server.url)))
        return hosts[-1].workspace()

    yield start
    for host in hosts:
        host.close()


def settled(chat):
    until(lambda: not chat.is_working)
    return chat.turns[-1]


def asked(workspace, prompt="Go", chat=None):
    chat = chat or workspace.chat()
    workspace.ask(chat, prompt)
    settled(chat)
    return chat


def approval(chat):
    return Decision(chat.turns[-1].open_steps[0].call.id, True)


def test_everything_comes_back_after_a_restart(start, server, monkeypatch):
    server.script = [call("calculate", {"expression": "6*7"}), "42."]
    workspace = start()
    workspace.toolbox.edit("calculate", Edit("Sums."))
    workspace.toolbox.edit("calculate", Edit(parameters={"expression": "The sum."}))
    workspace.toolbox.switch(["get_weather"], on=False)
    workspace.toolbox.upload("pets.csv", b"name,legs\nhen,2\n")
    workspace.toolbox.add_definitions("more.json", b'[{"name": "lookup", "description": "Look up."}]')
    chat = asked(workspace)

    monkeypatch.setattr(uploads, "_tables", None)  # A table is not parsed a second time.
    again = start()
    assert again.toolbox.uploads["pets.csv"].contents == workspace.toolbox.uploads["pets.csv"].contents
    tools = again.setup().tools
    assert tools.version == workspace.setup().tools.version
    assert ("lookup" in tools, "get_weather" in tools) == (True, False)
    assert "legs" in tools["query_data"].note
    assert (
        with_saved_edits(again.toolbox.originals())["calculate"].definition == tools["calculate"].definition
    )
    assert len(again.toolbox.edits.versions(again.toolbox.originals()["calculate"])) == 2
    [turn] = again.chat(chat.id).turns
    assert (turn.answer, turn.steps[0].result.data["result"]) == ("42.", 42)


def test_a_paused_turn_survives_a_restart_and_two_tabs_run_it_once(start, server, tmp_path):
    server.script = [call("post", {"text": "a"}), "Posted."]
    chat_id = asked(start()).id
    chat = start().chat(chat_id)
    assert chat.turns[0].status == "paused"
    decision = approval(chat)
    tabs = [threading.Thread(target=chat.decide, args=(decision,)) for _ in range(8)]
    for tab in tabs:
        tab.start()
    for tab in tabs:
        tab.join()
    assert settled(chat).answer == "Posted."
    assert (tmp_path / "posted").read_text() == "a"


def test_a_side_effect_cut_off_by_a_crash_is_unknown_and_not_run_again(start, server, tmp_path):
    server.script = [call("post", {"text": "a"}), "Posted."]
    workspace = start()
    chat = asked(workspace)
    chat.decide(approval(chat))
    settled(chat)
    workspace.database.execute(
        "DELETE FROM events WHERE id > (SELECT id FROM events WHERE kind = 'ToolStarted')"
    )
    [turn] = start().chat(chat.id).turns
    assert (turn.status, turn.steps[0].result.cause) == ("stopped", "unknown")
    assert (tmp_path / "posted").read_text() == "a"


def test_always_allow_lapses_when_the_code_changes(start, server, tmp_path):
    server.script = lambda body: (
        "Done." if body["messages"][-1]["role"] == "tool" else call("post", {"text": "a"})
    )
    workspace = start()
    chat = asked(workspace)
    workspace.always_allow(chat, "post", approval(chat))
    settled(chat)
    assert asked(workspace).turns[0].status == "done"
    (tmp_path / "notes.py").write_text(TOOLS.replace("write(text)", "write(text * 2)"))
    assert asked(start()).turns[0].status == "paused"


def test_a_replay_reuses_results_and_never_repeats_a_side_effect_unasked(start, server, tmp_path):
    same, other = call("post", {"text": "a"}), call("post", {"text": "b"})
    server.script = [same, "Posted.", same, "Again.", "No tools.", other]
    workspace = start()
    chat = asked(workspace)
    workspace.always_allow(chat, "post", approval(chat))
    turn = settled(chat)

    def replayed(variant):
        workspace.replay(chat, turn, variant)
        return settled(workspace.replay_of(chat, turn))

    assert replayed(Variant()).steps[0].result.reused
    assert replayed(Variant(with_tools=False)).answer == "No tools."
    assert "tools" not in server.requests[-1]
    assert replayed(Variant()).status == "paused"
    assert (tmp_path / "posted").read_text() == "a"
    assert [summary.id for summary in workspace.chats.summaries()] == [chat.id]
    workspace.delete_chat(chat.id)
    assert workspace.database.rows("SELECT * FROM events") == []


def test_a_full_disk_fails_the_turn_before_a_side_effect_and_the_next_turn_works(start, server, tmp_path):
    server.script = [call("post", {"text": "a"}), "Hello."]
    workspace = start()
    chat = asked(workspace)
    workspace.database.execute("PRAGMA max_page_count = 1")
    chat.decide(replace(approval(chat), arguments={"text": "long" * 50_000}))
    assert "disk is full" in settled(chat).error
    assert (tmp_path / "posted").read_text() == ""
    workspace.database.execute("PRAGMA max_page_count = 1000000")
    assert asked(workspace, chat=chat).turns[-1].answer == "Hello."


def test_an_import_that_does_not_fit_the_disk_leaves_no_half_chat(start, server):
    server.script = ["Short.", "long " * 20_000]
    workspace = start()
    chat = asked(workspace, chat=asked(workspace))
    exported = transcript_json("Copy", chat.turns)
    [(pages,)] = workspace.database.rows("PRAGMA page_count")
    workspace.database.execute(f"PRAGMA max_page_count = {pages + 5}")
    with pytest.raises(StoreError, match="disk is full"):
        workspace.import_chat("copy.json", exported)
    assert [summary.id for summary in workspace.chats.summaries()] == [chat.id]


def test_an_edit_outdates_own_turns_and_no_imported_one(start):
    workspace = start()
    own = asked(workspace).turns
    imported = workspace.chat(workspace.import_chat("a.json", transcript_json("Handed in", own))).turns
    workspace.toolbox.edit("post", Edit("Other words."))
    assert workspace.reroutes.unchecked([*imported, *own], workspace.setup()) == own


def test_past_turns_are_not_asked_again_for_tools_that_were_checked_before(start, server):
    workspace = start()
    chat = asked(workspace)
    for description in ("One.", "Two.", "One."):
        workspace.toolbox.edit("post", Edit(description))
        workspace.reroutes.follow(workspace.setup())
        workspace.reroutes.start(chat.turns, chat.turns, workspace.setup())
        until(lambda: workspace.reroutes.outcome(chat.turns[0]) == [])
    assert len(server.requests) == 3


def test_a_typed_key_stays_with_its_address_and_is_never_written(start, server):
    canary = "canary-0123456789"
    server.script = [call("calculate", {"expression": canary}), "No."]
    workspace = start()
    workspace.models.keep_key(workspace.models.choice, canary)
    asked(workspace)
    assert server.headers[0]["authorization"] == f"Bearer {canary}"
    assert canary not in (home() / "calls.jsonl").read_text()
    with Scripted() as elsewhere:
        workspace.models.choose(replace(workspace.models.choice, base_url=elsewhere.url))
        asked(workspace)
    assert "authorization" not in elsewhere.headers[0]
    assert canary not in str(workspace.database.rows("SELECT * FROM settings"))


def test_the_log_rotates_and_masks_secrets(monkeypatch):
    monkeypatch.setattr(call_log, "MAX_BYTES", 1000)
    monkeypatch.setenv("SMTP_PASSWORD", "hunter2hunter2")
    log = call_log.CallLog()
    for _ in range(30):
        made = fake_call("login", api_key="a1b2c3d4e5f6", note="use hunter2hunter2", max_tokens=5)
        log.write(made, ToolResult(True, "a1b2c3d4e5f6"))
    line = json.loads(log.path.read_text().splitlines()[0])
    assert (line["arguments"], line["data"]) == (
        {"api_key": "***", "note": "use ***", "max_tokens": 5},
        "***",
    )
    assert len(list(home().glob("calls.jsonl*"))) == 4


def test_a_newer_or_damaged_database_is_refused_and_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 99").connection.close()
    (tmp_path / "damaged").write_bytes(b"not a database" * 100)
    for name, words in [("newer", "newer Toolglass"), ("damaged", "not a database")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=words):
            Database(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_commands_use_the_browsers_edits_only_when_asked(start, tmp_path, capsys):
    start().toolbox.edit("post", Edit("Pin a note to the board."))
    export = ["export", "--tools", str(tmp_path / "notes.py"), "--format"]
    for options, wanted in [
        (["mcp"], "Post a note."),
        (["mcp", "--edits"], "Pin a note to the board."),
        (["patch", "--edits"], '+    """Pin a note to the board."""'),
    ]:
        assert main([*export, *options]) == 0
        assert wanted in capsys.readouterr().out


def test_an_mcp_address_that_may_hold_a_key_is_not_saved(start, server):
    workspace = start()
    for ending in ("/mcp", "/mcp?key=abc", f"/{'k' * 32}/mcp"):
        workspace.toolbox.add_mcp_server(server.url + ending, {})
    assert len(workspace.toolbox.added.sources) == 3
    assert workspace.settings.current.mcp_urls == [f"{server.url}/mcp"]
    assert len({source.label for source in workspace.toolbox.added.sources.values()}) == 3
    assert not any("kkkk" in source.label for source in workspace.toolbox.sources)


def test_a_log_that_cannot_be_written_is_named_and_the_turn_goes_on(start, server, caplog, capsys):
    (home() / "calls.jsonl").mkdir()
    server.script = [call("calculate", {"expression": "6*7"}), "42."]
    assert asked(start()).turns[0].answer == "42."
    assert "calls.jsonl" in caplog.text
    assert "Traceback" not in capsys.readouterr().err


def test_a_deleted_chat_is_in_no_file_and_others_keep_their_log(start, server):
    server.script = lambda body: (
        "Done."
        if body["messages"][-1]["role"] == "tool"
        else call("calculate", {"expression": body["messages"][-1]["content"]})
    )
    workspace = start()
    chat, _ = asked(workspace, "1234 + 98765"), asked(workspace, "55 + 44")
    workspace.toolbox.edit("calculate", Edit("Sums."))
    workspace.reroutes.start(chat.turns, chat.turns, workspace.setup())
    until(lambda: workspace.reroutes.outcome(chat.turns[0]))
    assert "calls.jsonl" in files_holding("1234 + 98765")
    workspace.delete_chat(chat.id)
    assert files_holding("1234 + 98765") == []
    assert "calls.jsonl" in files_holding("55 + 44")


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_deleted_upload_is_gone_from_chats_and_runs_that_never_asked_about_it(start, server, is_replaced):
    server.script = lambda body: "Hello."
    workspace = start()
    workspace.toolbox.upload("marks.csv", b"name,remark,n\nhen,private-remark,1\n")
    chat = asked(workspace, "Hello")
    assert "private-remark" in json.dumps(server.requests[-1])
    workspace.lab.run_suite("run", [Case("Hello", "none")], workspace.setup())
    until(lambda: workspace.lab.job.state == "done")
    if is_replaced:
        workspace.toolbox.upload("marks.csv", b"name,n\nhen,1\n")
    else:
        workspace.toolbox.delete_upload("marks.csv")
    assert files_holding("private-remark") == []
    assert start().chat(chat.id).turns[0].answer == "Hello."
