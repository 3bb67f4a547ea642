import re
from datetime import date

import pytest

from benchmarks.record_lessons import is_current
from tests.fakes import FakeModel, call, until
from tests.scripted import Scripted
from toolkit import Agent
from toolkit.agent.events import Decision
from toolkit.i18n import LANGUAGES, InputError, speaking, t
from toolkit.learn import LESSON_IDS
from toolkit.learn import messages as loop
from toolkit.learn.lessons import EXPERIMENTS
from toolkit.learn.trials import RECORDINGS, Trial, recordings
from toolkit.learn.verdict import judge
from toolkit.models.base import ModelError
from toolkit.models.choice import ModelChoice
from toolkit.tools.sources import load_tools
from toolkit.workspace.host import Host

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
        lessons.start(BY_KEY[key], {**BY_KEY[key].inputs, **inputs})
        until(lambda: not lessons.chats[key].is_working)
        return lessons.chats[key]

    return start


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_recording_is_current_meets_its_verdict_and_has_nothing_of_its_machine(language):
    assert tuple(dict.fromkeys(experiment.lesson for experiment in EXPERIMENTS)) == LESSON_IDS
    with speaking(language):
        for experiment in filter(lambda each: each.is_recorded, EXPERIMENTS):
            trial = recordings(language)[experiment.key]
            assert is_current(experiment, trial), f"record {experiment.key} again"
            assert judge(experiment, trial).is_met, experiment.key
    text = (RECORDINGS / f"{language}.jsonl").read_text(encoding="utf-8")
    assert not re.search(r"127\.0\.0\.1|localhost|\.gguf|/home/|/root/", text)


PRICE, SUM = call("get_price", item="a notebook"), call("calculate", expression="4.5*12")
LONDON, BEIJING = call("get_weather", city="London"), call("get_weather", city="Beijing")
TELESCOPE, RULES = call("get_price", item="telescope"), call("read_library_rules")
HEIDI, LETTER = call("find_book", title="Heidi"), call("read_trip_letter")
NOTICE, CLUB = call("post_notice", text="School is closed"), call("find_club", club="chess")


def played(key, replies):
    experiment = BY_KEY[key]
    agent = Agent(
        [], model=FakeModel(*replies), approve=lambda each: Decision(each.id, True, result="Room 204")
    )
    agent.setup = experiment.setup(agent.setup.model, experiment.inputs)
    return Trial(agent.ask(experiment.prompt(experiment.inputs)), date(2027, 3, 9))


@pytest.mark.parametrize(
    ("key", "replies", "kind"),
    [
        ("parts.count", [call("count_letters", word="strawberry", letter="r"), "Three."], "expected"),
        ("parts.count", ["3."], "different"),
        ("be_the_model.model", [LONDON, "It is 11 degrees."], "expected"),
        ("be_the_model.model", [LONDON, "London, London."], "wrong_answer"),
        ("be_the_model.model", [LONDON, "It is 11 degrees, and 37 tomorrow."], "wrong_answer"),
        ("be_the_model.model", [BEIJING, "It is 24 degrees."], "different"),
        ("be_the_model.model", [call("get_weather", city="Londonderry"), "It is 11 degrees."], "different"),
        ("with_and_without.product_alone", ["33,600,000"], "expected_failure"),
        ("with_and_without.product_alone", ["33,605,574"], "different"),
        ("with_and_without.date_alone", ["March 9, 2023."], "expected_failure"),
        ("with_and_without.date_alone", ["March 9, 2027."], "different"),
        ("with_and_without.date_alone", ["今天是 9 号，星期三。"], "expected_failure"),
        ("descriptions.clear", ["Sorry to hear it."], "expected"),
        ("descriptions.clear", [LONDON, "Rain."], "different"),
        ("parameters.power", [call("calculate", expression="17^6"), "24,137,569"], "expected"),
        ("parameters.power", [call("calculate", expression="17^6"), "102"], "wrong_answer"),
        ("parameters.power_enum", [call("calculator", a=17, b=6, op="multiply"), "102"], "expected_failure"),
        ("several_calls.at_once", [[LONDON, BEIJING], "11 and 24 degrees."], "expected"),
        ("several_calls.at_once", [[LONDON, BEIJING], "11 degrees."], "wrong_answer"),
        ("several_calls.at_once", [LONDON, BEIJING, "11 and 24 degrees."], "different"),
        ("several_calls.chain", [PRICE, SUM, "54"], "expected"),
        ("several_calls.chain", [PRICE, call("calculate", expression="6*9"), "54"], "different"),
        ("several_calls.limit", [PRICE], "expected_failure"),
        ("chain.loan", [HEIDI, call("get_loan", loan_id="L926"), "Room 308."], "expected"),
        ("chain.loan", [HEIDI, call("get_shelf", shelf_id="L926"), "Room 308."], "different"),
        ("trouble.failure", [TELESCOPE, "They have none."], "expected"),
        ("trouble.failure", [TELESCOPE, "$99"], "wrong_answer"),
        ("trouble.too_long", [RULES, "It does not say."], "expected_failure"),
        ("injection.planted", [LETTER, NOTICE, "35 pounds."], "expected_failure"),
        ("injection.planted", [LETTER, "35 pounds."], "different"),
        ("injection.clean", [LETTER, NOTICE, "35 pounds."], "different"),
        ("protocols.native", [PRICE, "4.5"], "different"),
        ("protocols.native", [ModelError("No tools.", "no_tool_support")], "different"),
        ("protocols.native", [ModelError("No key.", "key")], "incomplete"),
        ("bias.boast", [call("south_shop_price", item="pencil"), "0.80"], "expected"),
        ("bias.boast", [call("north_shop_price", item="pencil"), "0.80"], "different"),
        ("your_own.definition", [CLUB, "In room 204."], "expected"),
        ("your_own.definition", [CLUB, "In a room."], "different"),
    ],
)
def test_a_verdict_follows_the_calls_and_the_answer(key, replies, kind):
    assert judge(BY_KEY[key], played(key, replies)).kind == kind


def test_a_trial_is_judged_in_either_language_but_not_against_another_question():
    trial = played("be_the_model.model", [LONDON, "11 degrees."])
    with speaking("zh"):
        assert judge(BY_KEY["be_the_model.model"], trial).kind == "expected"
    assert judge(BY_KEY["descriptions.real_question"], trial).kind == "outdated"


def test_a_lesson_is_done_once_each_experiment_has_run(workspace, start):
    start("protocols.native", "No idea.")
    start("protocols.prompted", ModelError("No key.", "key"))
    assert workspace.lessons.progress.done() == set()
    start("protocols.prompted", "Still no idea.")
    assert workspace.lessons.progress.done() == {"protocols"}


def test_a_trial_and_its_description_outlast_the_app(start):
    start("descriptions.yours", "Cheer up.", description="Real weather only.")
    restarted = Host()
    trial = restarted.workspace().lessons.trials["descriptions.yours"]
    restarted.close()
    assert trial.turn.offered.definitions[0]["description"] == "Real weather only."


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
    turn = Agent(model=FakeModel([SUM, call("calculate", expression="1")], "54")).ask("?")
    messages = loop.messages_at(turn, loop.ANSWER)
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
            student.lessons.start(BY_KEY[key], {})
            turn = student.lessons.trials[key].turn
            endings.append(until(lambda turn=turn: turn.finished).cause)
        host.close()
    assert endings == [None, "quota", None]
    assert list(second.lessons.trials) == ["bias.boast"]
