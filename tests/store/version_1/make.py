"""Made `home/` and `transcript.json`. It runs only on commit 829fdef: put a checkout of it on PYTHONPATH."""

import io
import os
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from openpyxl import Workbook

from tests.fakes import until
from tests.scripted import Scripted, call, error, text
from toolkit.agent.events import Decision
from toolkit.agent.transcript import transcript_json
from toolkit.lab.cases import Case
from toolkit.lab.replay import Variant
from toolkit.lab.suite import Suite
from toolkit.learn.lessons import experiments_of
from toolkit.models.choice import ModelChoice
from toolkit.tools.toolset import Edit
from toolkit.workspace.host import Host

HERE = Path(__file__).parent
MAIL = {"to": "ann@example.org", "subject": "Hens", "body": "Two legs."}
CASES = [
    Case("What is 6*7?", "calculate", {"expression": "6*7"}),
    Case("你好", "none", model_labelled=True),
    *(Case(f"Work out {n} + {n}", "calculate") for n in range(9)),
    *(Case(f"Weather in town {n}?", "get_weather|fetch_article") for n in range(9)),
]


def settled(chat):
    until(lambda: not chat.is_working)
    return chat


def asked(workspace, prompt, *replies, chat=None):
    server.requests, server.script = [], list(replies)
    chat = chat or workspace.chat()
    workspace.ask(chat, prompt)
    return settled(chat)


def approval(chat, **fields):
    return Decision(chat.turns[-1].open_steps[0].call.id, True, **fields)


def workbook():
    book, saved = Workbook(), io.BytesIO()
    for row in [("item", "price"), ("tea", 2.5), ("bun", 4)]:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def fill_toolbox(toolbox):
    toolbox.upload("pets.csv", b"name,legs\nhen,2\ncat,4\n")
    toolbox.upload("menu.xlsx", workbook())
    toolbox.upload("diary.txt", "周一：喂鸡。".encode())
    toolbox.add_definitions("tools.json", b'[{"name": "lookup", "description": "Look up."}]')
    toolbox.add_definitions("news.json", b'[{"name": "fetch_article", "description": "Get the news."}]')
    toolbox.edit("calculate", Edit("Sums."))
    toolbox.edit("calculate", Edit(parameters={"expression": "The sum."}))
    toolbox.edit("lookup", Edit("Look up an order."))
    toolbox.edit("search", Edit("Search my notes."))
    toolbox.edit("get_weather", Edit("Rain."))
    toolbox.restore("get_weather", Edit())
    toolbox.switch(["get_current_local_time"], on=False)
    toolbox.set_group("Mine", ["calculate", "lookup", "search"])


def fill_chats(owner):
    sums = asked(owner, "What is 6*7?", call("calculate", {"expression": "6*7"}), text("42.", usage=(9, 2)))
    asked(owner, "Legs?", call("query_data", {"sql": "SELECT sum(legs) FROM pets"}), "Six.", chat=sums)
    asked(owner, "Order 7?", call("lookup"), "Shipped.", chat=sums)
    sums.decide(approval(sums, result={"state": "shipped"}))
    asked(owner, "And now?", error(401), chat=settled(sums))
    server.requests, server.script = [], ["Forty-two."]
    owner.replay(sums, sums.turns[0], Variant(with_tools=False))
    settled(owner.replay_of(sums, sums.turns[0]))
    owner.chats.rename(sums.id, "Sums")
    (HERE / "transcript.json").write_bytes(transcript_json("Sums", sums.turns))
    asked(owner, "Mail Ann", call("send_email", MAIL))
    trusted = asked(owner, "Mail Ann again", call("send_email", MAIL), "Drafted.")
    owner.always_allow(trusted, "send_email", approval(trusted))
    settled(trusted)


def fill_lab_and_lessons(owner):
    server.script = [call("calculate", {"expression": "6*7"})]
    owner.lab.cases.add(*CASES)
    owner.lab.run_suite(Suite(CASES), owner.setup())
    until(lambda: not owner.lab.is_working)
    [experiment] = experiments_of("parts")
    server.requests, server.script = [], [call("count_letters", {"word": "strawberry", "letter": "r"}), "3."]
    owner.lessons.start(owner, experiment, experiment.inputs)
    settled(owner.lessons.chats[experiment.key])


def fill_class(host):
    room = host.classroom
    room.store.set_rule("request_limit", 50)
    room.store.set_rule("shared_tools", ["search"])
    with patch("secrets.token_urlsafe", return_value="a student's token"):
        student = host.workspace(room.store.enrol())
    room.store.rename(student.id, "Student A")
    student.toolbox.edit("calculate", Edit("A student's sums."))
    student.toolbox.edit("search", Edit("A student's search."))
    asked(student, "Hello", "Hi.")
    server.script = [call("calculate", {"expression": "6*7"})]
    room.contest.prepare(host.owner.setup(), CASES)
    until(lambda: room.contest.challenge)
    room.contest.start()
    room.contest.write(student.id, "calculate", "Arithmetic.")
    room.contest.submit(student.id, room.model_for(student.id))
    until(room.contest.leaderboard)


os.environ["TOOLGLASS_HOME"] = str(HERE / "home")
with Scripted() as server:
    host = Host(["builtin", str(HERE / "notes.py")], class_url="http://class.example")
    owner = host.owner
    owner.models.choose(replace(ModelChoice("test", server.url), temperature=0.5, window=64_000))
    owner.settings.change(language="en", system_prompt="Be brief.", max_rounds=4)
    fill_toolbox(owner.toolbox)
    fill_chats(owner)
    fill_lab_and_lessons(owner)
    fill_class(host)
    owner.toolbox.upload("deleted.csv", b"name,secret\n" + b"hen,erased-row\n" * 2000)
    owner.toolbox.delete_upload("deleted.csv")
    host.close()
    host.database.close()
