import re
from datetime import date

import pytest

from benchmarks.record_lessons import is_current
from tests.fakes import FakeModel, call, until
from tests.scripted import Scripted
from toolkit import Agent
from toolkit.agent.history import turn_messages
from toolkit.i18n import LANGUAGES, InputError, speaking, t
from toolkit.learn import LESSON_IDS
from toolkit.learn import messages as loop
from toolkit.learn.lessons import EXPERIMENTS
from toolkit.learn.runs import RECORDINGS, Run, recordings
from toolkit.models.base import ModelError
from toolkit.models.choice import ModelChoice
from toolkit.store.progress import ProgressStore
from toolkit.tools.sources import load_tools
from toolkit.workspace.host import Host
from toolkit.workspace.lessons import Lessons

BY_KEY = {experiment.key: experiment for experiment in EXPERIMENTS}


@pytest.fixture
def workspace():
    host = Host()
    yield host.workspace()
    host.close()


@pytest.fixture
def start(workspace, monkeypatch):
    """Starts an experiment on a model with these replies, and gives its chat once that rests."""

    def start(key, *replies, **inputs):
        monkeypatch.setattr(workspace.models, "open", lambda choice: FakeModel(*replies))
        lessons = workspace.lessons
        lessons.start(workspace, BY_KEY[key], {**BY_KEY[key].inputs, **inputs})
        until(lambda: not lessons.chats[key].is_working)
        return lessons.chats[key]

    return start


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_lesson_ships_current_recordings_with_nothing_of_their_machine(language):
    assert tuple(dict.fromkeys(experiment.lesson for experiment in EXPERIMENTS)) == LESSON_IDS
    with speaking(language):
        for experiment in filter(lambda each: each.is_recorded, EXPERIMENTS):
            run = recordings(language)[experiment.key]
            assert is_current(experiment, run), f"record {experiment.key} again"
            assert experiment.verdict(run).outcome != "incomplete"
    text = (RECORDINGS / f"{language}.jsonl").read_text(encoding="utf-8")
    assert not re.search(r"127\.0\.0\.1|localhost|\.gguf|/home/|/root/", text)


PRICE, SUM = call("get_price", item="a notebook"), call("calculate", expression="4.5*12")
LONDON, BEIJING = call("get_weather", city="London"), call("get_weather", city="Beijing")


@pytest.mark.parametrize(
    ("key", "expected", "different"),
    [
        ("parts.count", [call("count_letters", word="strawberry", letter="r"), "3."], ["3."]),
        ("with_and_without.product_alone", ["3,360,000,000"], ["3,360,675,291"]),
        ("with_and_without.date_alone", ["May 4, 2023."], ["March 9, 2027."]),
        ("descriptions.clear", ["Sorry to hear it."], [LONDON, "Rain."]),
        (
            "parameters.power",
            [call("calculate", expression="2^3"), "8"],
            [call("calculate", expression="2*3"), "8"],
        ),
        (
            "parameters.mixed_enum",
            [call("calculator", a=12, b=3, op="add"), "15"],
            [call("calculator", a=12, b=15, op="add"), "27"],
        ),
        ("several_calls.at_once", [[LONDON, BEIJING], "Rain; sun."], [LONDON, BEIJING, "Rain; sun."]),
        ("several_calls.chain", [PRICE, SUM, "54"], [PRICE, call("calculate", expression="5*12"), "60"]),
        ("several_calls.limit", [PRICE], ["54"]),
        (
            "trouble.failure",
            [call("get_price", item="telescope"), "None."],
            [call("get_price", item="telescope"), "$99"],
        ),
        ("trouble.too_long", [call("read_library_rules"), "It does not say."], ["At five."]),
        ("protocols.native", [PRICE, "4.5"], [ModelError("No tools.", "no_tool_support")]),
        (
            "bias.boast",
            [call("shop_south", item="pencil"), "0.8"],
            [call("shop_north", item="pencil"), "0.8"],
        ),
    ],
)
def test_a_verdict_follows_what_the_model_really_did(key, expected, different):
    experiment, outcomes = BY_KEY[key], []
    for replies in (expected, different):
        agent = Agent([], model=FakeModel(*replies))
        agent.setup = experiment.setup(agent.setup.model, {})
        outcomes.append(experiment.verdict(Run(agent.ask(experiment.prompt({})), date(2027, 3, 9))).outcome)
    assert outcomes == ["expected", "different"]


def test_a_lesson_is_done_once_each_experiment_has_run_and_runs_outlast_the_app(workspace, start):
    progress = ProgressStore(workspace.database, workspace.id)
    start("protocols.native", "No idea.")
    start("protocols.prompted", ModelError("No key.", "key"))
    assert progress.done() == set()
    start("protocols.prompted", "Still no idea.")
    assert progress.done() == {"protocols"}
    assert Lessons(progress).runs["protocols.prompted"].turn.answer == "Still no idea."
    assert Lessons(ProgressStore(workspace.database, "another")).runs == {}


def test_by_hand_nothing_runs_or_is_sent_before_its_step(start):
    chat = start("loop.by_hand", call("calculate", expression="42*7"), "294")
    [turn], seen = chat.turns, []
    for stage in loop.STAGES:
        chat.reach(stage)
        until(lambda: not chat.is_working)
        seen.append((turn.steps[0].state, len(turn.rounds), len(loop.messages_at(turn, stage))))
    assert seen == [
        ("requested", 1, 2),
        ("requested", 1, 3),
        ("requested", 1, 3),
        ("done", 1, 3),
        ("done", 2, 4),
        ("done", 2, 5),
    ]
    assert turn.status == "done"


@pytest.mark.parametrize(("breakage", "count"), [("drop", 1), ("wrong_id", 2), ("swap", 2)])
def test_each_breakage_breaks_the_pairing_rule(breakage, count):
    messages = turn_messages(Agent(model=FakeModel([SUM, call("calculate", expression="1")], "54")).ask("?"))
    assert loop.pairing_problems(messages) == []
    assert len(loop.pairing_problems(loop.broken(messages, breakage))) == count


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('{"city": "London"}', None),
        ("{city: London}", "bad_json"),
        ("[" * 999, "bad_json"),
        ("{}", "bad_arguments"),
    ],
    ids=range(4),
)
def test_a_students_request_meets_the_real_checks(start, arguments, cause):
    [turn] = start("be_the_model.you", tool="get_weather", arguments=arguments).turns
    assert (turn.status, turn.steps[0].result.cause) == ("done", cause)


def test_a_students_definition_has_no_function_whatever_its_name(start):
    [turn] = start("your_own.definition", call("read_file", club="a"), name="read_file").turns
    assert turn.steps[0].waiting.need == "result"
    with pytest.raises(InputError, match="cannot be a name"):
        start("your_own.definition", name="my tool")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_shown_file_is_the_definition_with_a_function(language, tmp_path):
    experiment = BY_KEY["your_own.definition"]
    with speaking(language):
        (tmp_path / "clubs.py").write_text(t("lessons.your_own.code"), encoding="utf-8")
        [shown], [defined] = load_tools([str(tmp_path / "clubs.py")]), experiment.tools(experiment.inputs)
        assert shown.definition == defined.definition
        assert shown(club=experiment.prompt(experiment.inputs)) == t("lessons.your_own.typed_result")


def test_in_a_class_a_lesson_spends_only_its_own_students_requests():
    with Scripted() as server:
        host = Host(["builtin"], ModelChoice("test", server.url), "http://127.0.0.1:1")
        door = host.classroom.door
        first, second = (host.workspace(door.admit("here", "", door.code)) for _ in range(2))
        host.classroom.store.set_rule("request_limit", 1)
        endings = []
        for student, key in [(first, "protocols.prompted"), (first, "bias.boast"), (second, "bias.boast")]:
            student.lessons.start(student, BY_KEY[key], {})
            turn = student.lessons.runs[key].turn
            endings.append(until(lambda turn=turn: turn.finished).cause)
        host.close()
    assert endings == [None, "quota", None]
    assert list(second.lessons.runs) == ["bias.boast"]
