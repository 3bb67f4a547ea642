import pytest

from tests.classroom.conftest import join
from tests.fakes import until
from tests.scripted import call, error
from toolkit.i18n import LANGUAGES, InputError, speaking
from toolkit.lab.cases import Case
from toolkit.models.choice import ModelChoice
from toolkit.workspace.classroom.ready_made import ready_made


def reads_descriptions(request):
    return call("calculate") if "sums" in request["tools"][0]["function"]["description"] else "No."


@pytest.fixture
def room(host, server):
    """With a challenge that is prepared, and not started."""
    server.script, contest = reads_descriptions, host.classroom.contest
    cases = [Case(f"Add {n}", "calculate") for n in range(12)]
    contest.prepare(host.owner.setup(), cases, host.owner.models.choice)
    until(lambda: contest.challenge)
    return host.classroom


def test_a_try_that_cannot_be_scored_is_not_charged(host, room, server):
    room.contest.start()
    who, server.script = join(host).id, [error(401)]
    room.try_challenge(who)
    until(lambda: room.contest.tries[who].state == "failed")
    assert (room.contest.tries[who].results, room.store.student(who).requests) == ([], 0)
    room.store.set_rule("request_limit", 3)
    with pytest.raises(InputError, match="you have 3 left"):
        room.try_challenge(who)
    assert room.store.student(who).requests == 0


def test_nothing_of_the_teachers_uploads_is_handed_out(host, room):
    assert (note := host.owner.setup().tools["query_data"].note)
    assert note not in room.contest.challenge.tools({})["query_data"].definition["description"]


def test_the_marks_of_a_try_outlast_an_edit_a_failed_try_and_a_restart(host, room, server, start):
    contest, who = room.contest, join(host).id
    contest.start()
    contest.write(who, "calculate", "Does sums.")
    room.try_challenge(who)
    until(lambda: contest.tries[who].state == "done")
    contest.write(who, "calculate", "Adds.")
    server.script = [error(401)]
    room.try_challenge(who)
    until(lambda: contest.tries[who].state == "failed")
    right = {case.key: (True, ["calculate"]) for case in contest.challenge.visible}
    assert contest.marks(who) == start().classroom.contest.marks(who) == right


def test_ranks_go_by_hidden_accuracy_then_tokens_and_a_tie_shares_one(host, room, start):
    contest, students = room.contest, [join(host).id for _ in range(4)]
    assert contest.challenge.baseline_correct == 0
    with pytest.raises(InputError):
        contest.write(students[0], "calculate", "Too early")
    contest.start()
    for who, text in zip(students, ["", "Does sums, all kinds.", "Does sums.", "Does sums."], strict=True):
        contest.write(who, "calculate", text)
        room.submit(who)
    until(lambda: not contest.unscored())
    ranks = [(standing.rank, standing.student.number) for standing in contest.leaderboard()]
    assert ranks == [(1, 3), (1, 4), (3, 2), (4, 1)]
    with pytest.raises(InputError):
        room.submit(students[0])
    with pytest.raises(InputError, match="under way"):
        room.prepare_challenge(is_ready_made=True)
    restarted = start().classroom.contest
    assert (restarted.challenge, restarted.leaderboard()) == (contest.challenge, contest.leaderboard())


def test_one_model_is_kept_through_a_change_and_a_restart(host, room, server, start):
    room.contest.start()
    who = join(host).id
    host.owner.models.choose(ModelChoice("other", server.url))
    room.try_challenge(who)
    until(lambda: room.contest.tries[who].state == "done")
    restarted = start("third").classroom
    restarted.submit(who)
    until(restarted.contest.leaderboard)
    assert {request["model"] for request in server.requests} == {"test"}


def test_a_submission_with_no_score_is_listed_and_a_restart_scores_it(host, room, server, start):
    room.contest.start()
    who, server.script = join(host).id, [error(401)]
    room.contest.write(who, "calculate", "Does sums.")
    room.submit(who)
    until(lambda: not room.contest.is_scoring(who))
    assert ([student.workspace for student in room.contest.unscored()], room.contest.leaderboard()) == (
        [who],
        [],
    )
    server.script = reads_descriptions
    [standing] = until(start().classroom.contest.leaderboard)
    assert (standing.correct, standing.student.requests) == (len(room.contest.challenge.hidden), 0)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_ready_made_tools_differ_only_by_a_letter(language):
    with speaking(language):
        tools, cases = ready_made()
    assert len({(tool.name[:-1], tool.description, str(tool.parameters)) for tool in tools}) == 1
    assert {case.expected for case in cases} == {*tools.names, "none"}
