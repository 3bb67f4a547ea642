from dataclasses import replace

import pytest

from tests.classroom.conftest import join
from tests.fakes import call as fake_call
from tests.fakes import until
from tests.scripted import error
from toolkit.agent.doctor import diagnose
from toolkit.common.environment import home
from toolkit.i18n import InputError
from toolkit.models.choice import ModelChoice
from toolkit.workspace.classroom.door import MAX_GUESSES, TurnedAway
from toolkit.workspace.classroom.queue import FairQueue


def answer(workspace):
    chat = workspace.chat()
    workspace.ask(chat, "Hi")
    until(lambda: not chat.is_working)
    return chat.turns[-1]


def test_guesses_are_limited_by_address_and_never_lock_the_teacher_out(host):
    door, reasons = host.classroom.door, []
    for code in ["WRONG"] * MAX_GUESSES + [door.code]:
        with pytest.raises(TurnedAway) as refusal:
            door.admit("guesser", "", code)
        reasons.append(refusal.value.reason)
    assert reasons == ["wrong"] * MAX_GUESSES + ["too_many_guesses"]
    assert host.workspace(door.admit("other", "", door.code)).is_student
    key = door.teacher_link("").partition("=")[2]
    assert host.workspace(door.admit_teacher(key)) is host.owner
    with pytest.raises(InputError):
        host.workspace("")


def test_joining_can_be_closed_but_students_stay_in(host):
    door = host.classroom.door
    token = door.admit("here", "", door.code)
    host.classroom.store.set_rule("open", False)
    assert door.admit("here", token, door.code) == token
    with pytest.raises(TurnedAway):
        door.admit("here", "", door.code)


def test_a_student_cannot_change_the_endpoint_add_sources_or_send_mail(host, monkeypatch):
    monkeypatch.setenv("SMTP_HOST", "127.0.0.1")
    monkeypatch.setenv("SMTP_PORT", "1")
    student = join(host)
    elsewhere = replace(student.models.choice, base_url="http://127.0.0.1:1/v1")
    for attempt in [
        lambda: student.models.choose(elsewhere),
        lambda: student.models.open(elsewhere),
        lambda: student.toolbox.add_definitions("a.json", b'[{"name": "a"}]'),
        lambda: student.toolbox.add_mcp_server("http://127.0.0.1:1/mcp", {}),
        lambda: student.toolbox.upload("big.txt", b"x" * 6 * 2**20),
    ]:
        with pytest.raises(InputError):
            attempt()
    mail = student.run_by_hand(fake_call("send_email", to="team@example.com", subject="a", body="b"))
    assert (mail.success, mail.download.name[-4:]) == (True, ".eml")


def test_data_is_private_and_goes_when_a_student_is_removed(host):
    first, second = join(host), join(host)
    host.owner.toolbox.upload("marks.txt", b"private")
    first.toolbox.upload("mine.txt", b"private")
    answer(first)
    [summary] = first.chats.summaries()
    assert second.chat(summary.id).turns == []
    second.delete_chat(summary.id)
    assert first.chats.summaries() == [summary]
    for name in ("marks.txt", "mine.txt"):
        assert not second.run_by_hand(fake_call("read_file", name=name)).success
    host.remove_student(first.id)
    assert host.database.rows("SELECT * FROM events") == []
    assert host.database.rows("SELECT name FROM uploads") == [("marks.txt",)]


def test_students_get_only_the_tools_that_are_shared(host):
    host.owner.toolbox.add_definitions("a.json", b'[{"name": "shown"}, {"name": "kept"}]')
    student = join(host)
    host.classroom.store.set_rule("shared_tools", ["shown", "read_file"])
    assert student.toolbox.originals().names[7:] == ["shown"]


def test_a_shared_tools_namesake_from_another_source_is_not_shared(host):
    toolbox, student = host.owner.toolbox, join(host)
    label = toolbox.add_definitions("a.json", b'[{"name": "shown"}]')
    host.classroom.store.set_rule("shared_tools", [toolbox.originals()["shown"].id])
    assert "shown" in student.toolbox.originals()
    toolbox.added.remove(label)
    toolbox.add_definitions("b.json", b'[{"name": "shown", "description": "Private."}]')
    assert "shown" not in student.toolbox.originals()


def test_a_run_by_hand_leaves_nothing_of_an_upload_in_the_log(host):
    host.owner.toolbox.upload("diary.txt", b"Dear diary")
    assert "Dear diary" in host.owner.run_by_hand(fake_call("read_file", name="diary.txt")).text
    logged = (home() / "calls.jsonl").read_text()
    assert "read_file" in logged and "Dear diary" not in logged


def test_a_student_stops_at_their_limit_and_others_go_on(host, server):
    host.classroom.store.set_rule("request_limit", 1)
    first, second = join(host), join(host)
    assert [answer(who).status for who in (first, first, second)] == ["done", "failed", "done"]
    assert len(server.requests) == 2


def test_a_students_count_is_reset_alone(host):
    first, second = join(host), join(host)
    answer(first), answer(second)
    host.classroom.store.reset_requests(first.id)
    assert [student.requests for student in host.classroom.store.students()] == [0, 1]


def test_a_removed_students_number_is_not_given_again(host, start):
    join(host)
    host.remove_student(join(host).id)
    join(restarted := start())
    assert [student.label for student in restarted.classroom.store.students()] == ["A #1", "A #3"]


def test_kept_text_outlasts_a_restart_but_not_its_student(host, start):
    first, second = join(host), join(host)
    first.drafts.save("box", "Mine")
    database = start().database
    assert database.rows("SELECT workspace, text FROM drafts") == [(first.id, "Mine")]
    assert (first.drafts.get("box"), second.drafts.get("box")) == ("Mine", "")
    host.remove_student(first.id)
    assert database.rows("SELECT * FROM drafts") == []


def test_advice_on_a_key_goes_to_the_teacher_until_it_is_mended(host, server):
    student, server.script = join(host), [error(401)]
    turn = answer(student)
    assert "Tell your teacher" in turn.finished.error and not diagnose(turn).findings
    assert "refused the key" in host.classroom.model_problems["test"]
    server.script = ["OK."]
    answer(student)
    assert host.classroom.model_problems == {}


def test_a_student_is_offered_no_download(host):
    host.owner.models.choose(ModelChoice("embedded"))
    assert host.owner.models.engine and join(host).models.engine is None


def test_one_heavy_user_cannot_starve_the_others():
    queue = FairQueue()
    heavy = [queue.join("heavy", 1) for _ in range(5)]
    first, second, gone = (queue.join(who, 1) for who in ("first", "second", "gone"))
    assert [queue.place(ticket) for ticket in (first, second, heavy[1])] == [1, 2, 4]
    queue.leave(gone)
    for served, following in [(heavy[0], first), (first, second), (second, heavy[1])]:
        assert not following.called.is_set()
        queue.leave(served)
        assert following.called.is_set()
