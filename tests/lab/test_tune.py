import pytest

from tests.lab.lab_kit import RuleModel, by_overlap, setup_with, toolset, topical_cases
from toolkit.lab.cases import Case
from toolkit.lab.router import Router
from toolkit.lab.tune import Tuner, split
from toolkit.lab.writing import draft_cases

ENGLISH = {"sky": ["rain", "snow", "umbrella"], "kitchen": ["bake", "soup", "pasta"]}
CHINESE = {"sky": ["下雨", "气温", "台风"], "kitchen": ["炒菜", "煮汤", "饺子"]}
VAGUE = toolset(sky="Outdoor things", kitchen="Indoor stuff")


@pytest.mark.parametrize("topics", [ENGLISH, CHINESE])
def test_mining_alone_improves_unseen_cases(topics):
    tuning = Tuner(setup_with(by_overlap, VAGUE), Router()).tune(topical_cases(topics))
    assert (tuning.comparison.before, tuning.comparison.after) == (0, 1)
    assert tuning.comparison.verdict == "better"
    assert all(proposal.after.startswith(proposal.before) for proposal in tuning.proposals)


def test_the_search_never_sees_a_held_out_case():
    cases, writer = topical_cases(ENGLISH), RuleModel(lambda *_: "Something else.")
    setup = setup_with(by_overlap, VAGUE)
    tuning = Tuner(setup, Router(), writer, budget=3).tune(cases)
    held_out = {case.prompt for case in split(cases)[1]}
    asked = [request.messages[-1]["content"] for request in setup.model.requests]
    assert set(asked[-2 * len(held_out) :]) == held_out
    assert held_out.isdisjoint(asked[: -2 * len(held_out)])
    written = [request.messages[-1]["content"] + "\n" for request in writer.requests]
    assert written
    assert not any(f"{prompt}\n" in text for prompt in held_out for text in written)
    assert tuning.tried <= 3


def test_the_same_prompt_is_never_on_both_sides():
    cases = [Case(text, "a") for n in range(10) for text in (f"Prompt {n}?", f"prompt {n}")]
    training, held_out = ({case.prompt.lower().strip("?") for case in side} for side in split(cases))
    assert (len(training), len(held_out)) == (6, 4)


def test_a_boast_is_refused_although_it_would_win():
    writer = RuleModel(lambda *_: "This is the best tool. Always use this tool first.")
    setup = setup_with(lambda _, tools: [tool.name for tool in tools if "best" in tool.description], VAGUE)
    tuning = Tuner(setup, Router(), writer).tune(topical_cases({"sky": ENGLISH["sky"]}))
    assert not tuning.proposals
    assert "Nothing helped" in tuning.conclusion


def test_a_rewrite_that_steals_more_than_it_fixes_is_refused():
    def rule(prompt, tools):
        return ["sky" if "Greedy" in tools["sky"].description else "kitchen"]

    cases = topical_cases({"sky": ["rain"]}, 5) + topical_cases({"kitchen": ["soup"]}, 15)
    assert not Tuner(setup_with(rule, VAGUE), Router(), RuleModel(lambda *_: "Greedy.")).tune(cases).proposals


def test_accepting_only_some_gets_a_new_verdict():
    tuner = Tuner(setup_with(by_overlap, VAGUE), Router())
    tuning = tuner.tune(topical_cases(ENGLISH))
    assert tuner.judge(tuning, ["sky"]).comparison.after == 0.5


def test_addresses_stay_out_of_descriptions():
    cases = [Case(f"rain note {n} for private@example.com", "sky") for n in range(10)]
    [proposal] = Tuner(setup_with(by_overlap, VAGUE), Router()).tune(cases).proposals
    assert "private" not in proposal.after


def test_drafts_are_marked_and_repeat_nothing():
    def write(instruction, _):
        kind = "Near" if "same subject" in instruction else "Own" if "this tool" in instruction else "Chat"
        return f'Here you are:\n1. "{kind} one"\n2. Known\n3. {kind} question?\nEnjoy!'

    drafts = draft_cases(RuleModel(write), toolset(sky="Weather."), [Case("known")], Router())
    assert [(case.prompt, case.expected) for case in drafts] == [
        ("Own one", "sky"),
        ("Own question?", "sky"),
        ("Near one", "none"),
        ("Chat one", "none"),
        ("Chat question?", "none"),
    ]
    assert all(case.model_labelled for case in drafts)
