import json
import subprocess

import pytest

from tests.store.old_data import VERSION_1, copy_old_home, files_holding
from toolkit.cli import main
from toolkit.i18n import speaking
from toolkit.models.choice import ModelChoice
from toolkit.tools.toolset import Edit
from toolkit.workspace.host import Host

SEARCH = (VERSION_1 / "notes.py").read_text()
WEATHER = {
    "name": "get_weather",
    "description": "Get the temperature.",
    "parameters": {"type": "object", "properties": {"location": {"type": "string"}}},
}


@pytest.fixture
def start():
    hosts = []

    def start(*sources):
        hosts.append(Host(list(map(str, sources)), ModelChoice("word-match")))
        return hosts[-1].owner.toolbox

    yield start
    for host in hosts:
        host.close()


@pytest.fixture
def project(tmp_path):
    def project(name, description="Search."):
        path = tmp_path / name / "tools.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(SEARCH.replace("Search.", description))
        return path

    return project


def add(toolbox, *definitions, name="tools.json"):
    return toolbox.add_definitions(name, json.dumps(definitions).encode())


def patch_of(path, capsys):
    assert main(["export", "--format", "patch", "--edits", "--tools", str(path)]) == 0
    return capsys.readouterr().out


def test_edits_switches_and_groups_stay_in_their_project(start, project, capsys):
    a, b = project("a"), project("b")
    toolbox = start(a)
    toolbox.edit("search", Edit("Search A."))
    toolbox.switch(["search"], on=False)
    toolbox.set_group("Mine", ["search"])
    assert "Search A." in patch_of(a, capsys)
    assert patch_of(b, capsys) == ""
    other = start(b)
    assert (other.enabled()["search"].description, other.groups(other.edited())) == ("Search.", {})
    assert other.edits.from_elsewhere(other.originals()["search"]) == Edit("Search A.")
    both = start(b, a)
    assert [tool.description for tool in both.edited()] == ["Search.", "Search A."]
    assert (both.switched_off(), both.groups(both.edited())["Mine"]) == ({"tools_search"}, ["tools_search"])


@pytest.mark.parametrize("is_seen_between", [True, False])
def test_a_docstring_changed_after_a_patch_is_not_hidden_or_reverted(start, project, capsys, is_seen_between):
    path = project("a")
    start(path).edit("search", Edit("Patched."))
    subprocess.run(["git", "apply"], cwd=path.parent, input=patch_of(path, capsys).encode(), check=True)
    if is_seen_between:
        assert start(path).badges() == {}
    toolbox = start(project("a", "Newer."))
    assert toolbox.edited()["search"].description == "Newer."
    assert patch_of(path, capsys) == ""
    assert toolbox.badges() == ({} if is_seen_between else {"search": "toolspage.edit_held"})


@pytest.mark.parametrize("chosen", ["Mine.", "Newer."])
def test_only_the_text_that_moved_on_waits_for_a_choice(start, project, chosen):
    start(project("a")).edit("search", Edit("Mine.", {"query": "My words."}))
    toolbox = start(project("a", "Newer."))
    original = toolbox.originals()["search"]
    assert Edit.text_of(toolbox.edited()["search"]) == Edit("Newer.", {"query": "My words."})
    toolbox.edit("search", Edit(parameters={"query": "Other words."}))
    assert toolbox.edits.held(original) == Edit("Mine.")
    toolbox.edit("search", Edit(chosen))
    assert not toolbox.edits.held(original)
    assert Edit.text_of(toolbox.edited()["search"]) == Edit(chosen, {"query": "Other words."})


def test_an_exported_file_that_agrees_ends_no_edit(start, project, tmp_path):
    path, layer = project("a"), tmp_path / "better.yaml"
    start(path).edit("search", Edit("Mine."))
    layer.write_text("{name: search, description: Mine.}")
    assert start(path, layer).badges() == {}
    assert start(path).edited()["search"].description == "Mine."


def test_an_edit_made_in_english_holds_in_chinese(start):
    toolbox = start()
    toolbox.edit("calculate", Edit("Sums."))
    with speaking("zh"):
        assert toolbox.badges() == {"calculate": "sidebar.edited"}
        assert toolbox.edited()["calculate"].description == "Sums."


def test_a_version_1_edit_goes_to_the_first_tool_with_its_name_and_text(start, project):
    copy_old_home()
    for path, wanted in [
        (project("b", "B."), "B."),
        (project("a"), "Search my notes."),
        (project("c"), "Search."),
    ]:
        assert start(path).edited()["search"].description == wanted


@pytest.mark.parametrize(
    ("answer", "parameters", "is_reworded", "extra"),
    [
        ("replace", ["location"], True, ["other"]),
        ("both", ["city", "days"], False, ["my_get_weather", "other"]),
        ("text", ["city", "days"], True, ["other"]),
        ("cancel", ["city", "days"], False, []),
    ],
)
def test_a_clash_changes_nothing_until_it_is_answered(start, answer, parameters, is_reworded, extra):
    toolbox = start()
    before = toolbox.edited()
    label = add(toolbox, WEATHER, {"name": "other"})
    assert toolbox.edited().version == before.version
    toolbox.added.answer(label, answer)
    toolbox.added.answer(label, "replace")
    tools = start().edited()
    weather = tools["get_weather"]
    assert (list(weather.properties), weather.function is None) == (parameters, answer == "replace")
    assert (weather.description == WEATHER["description"]) == is_reworded
    assert tools.names == before.names + extra


def test_taking_only_the_text_reaches_nested_parameters(start, tmp_path):
    def ship(stop, **rest):
        return {
            "name": "ship",
            "parameters": {"properties": {"stops": {"type": "array", "items": stop}}, **rest},
        }

    stop = {"type": "object", "properties": {"city": {"type": "string"}}}
    source = tmp_path / "ship.json"
    source.write_text(json.dumps(ship({"$ref": "#/$defs/Stop"}, **{"$defs": {"Stop": stop}})))
    toolbox = start(source)
    toolbox.added.answer(add(toolbox, ship({"properties": {"city": {"description": "In English."}}})), "text")
    city = start(source).edited()["ship"].parameters["$defs"]["Stop"]["properties"]["city"]
    assert city == {"type": "string", "description": "In English."}
    assert toolbox.originals()["ship"].parameters["$defs"]["Stop"] == stop


def test_replacing_one_tool_never_hides_another_projects(start, project):
    toolbox = start(project("a"))
    toolbox.added.answer(add(toolbox, {"name": "search"}), "replace")
    assert start(project("b")).originals().names == ["search", "my_search"]
    toolbox.added.remove("tools.json")
    assert toolbox.originals()["search"].function is not None


def test_two_files_of_one_name_are_both_kept_and_the_same_file_once(start):
    toolbox = start()
    assert [add(toolbox, {"name": name}) for name in "ab"] == ["tools.json", "tools (2).json"]
    assert add(toolbox, {"name": "b"}) == "tools (2).json"
    assert start().originals().names[-2:] == ["a", "b"]


def test_removing_erases_a_tool_with_its_edits_and_can_be_undone(start):
    toolbox = start()
    label = add(toolbox, {"name": "roll", "description": "First text."})
    toolbox.edit("roll", Edit("Edited text."))
    toolbox.added.remove(label)
    assert files_holding("First text.") == files_holding("Edited text.") == []
    toolbox.added.undo(label)
    assert start().edited()["roll"].description == "Edited text."
    toolbox.added.remove(label)
    add(toolbox, {"name": "roll", "description": "Second text."})
    assert (toolbox.edited()["roll"].description, toolbox.badges()) == ("Second text.", {})


def test_reopened_definitions_ask_only_about_new_names(start):
    toolbox = start()
    label = add(toolbox, WEATHER)
    toolbox.added.answer(label, "replace")
    toolbox.added.rewrite(label, json.dumps([{**WEATHER, "description": "Changed."}]))
    assert toolbox.edited()["get_weather"].description == "Changed."
    toolbox.added.rewrite(label, json.dumps([WEATHER, {"name": "calculate"}]))
    assert toolbox.added.clashes[label].in_use.names == ["calculate"]


def test_a_group_outlives_its_source_and_can_be_deleted_and_brought_back(start, project):
    start("builtin", project("a")).set_group("Mine", ["search"])
    toolbox = start()
    assert toolbox.named_groups(toolbox.edited()) == {"Mine": []}
    toolbox.delete_group("Mine")
    assert toolbox.named_groups(toolbox.edited()) == {}
    toolbox.restore_group("Mine")
    toolbox.set_group("Mine", ["calculate"])
    again = start("builtin", project("a"))
    assert again.named_groups(again.edited()) == {"Mine": ["calculate", "search"]}
