import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from toolkit.i18n import InputError
from toolkit.lab.case_export import WRITERS
from toolkit.lab.case_fields import case_from
from toolkit.lab.case_files import load_cases, read_cases
from toolkit.lab.cases import Case, for_tools
from toolkit.tools.builtin import builtin_tools

CLEAN = [Case("北京，明天会下雨吗？", "weather"), Case("Hi, you; there", "none"), Case("007", "a|b")]
ROWS = [["北京，明天会下雨吗？", "weather"], ["Hi, you; there", ""], ["007", "a | b"]]


def table(header=("prompt", "expected"), separator=",", above="", between="\n"):
    lines = [separator.join(header), *(f'"{prompt}"{separator}{name}' for prompt, name in ROWS)]
    return above + between.join(lines) + "\n"


@pytest.mark.parametrize(
    "data",
    [
        table().encode("utf-8-sig"),
        table(("提问", "预期工具")).encode("gbk"),
        table(separator="\t").encode("utf-16"),
        table((" Prompt", "EXPECTED "), ";", between="\r\n").encode(),
        table(above="My routing cases\n\n", between="\n,\n\n").encode(),
        table(("Question", "Expected tool"), above="Cases,\n").encode(),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(data):
    assert read_cases(data, "cases.csv") == CLEAN


def test_a_workbook_gives_the_cases_of_each_sheet_that_has_some():
    book, file = Workbook(), io.BytesIO()
    book.active.append(["Notes for the class"])
    for rows in (ROWS[:1], ROWS[1:]):
        sheet = book.create_sheet()
        for row in (["Title"], [], ["问题", "期望工具"], *rows):
            sheet.append(row)
    book.save(file)
    assert read_cases(file.getvalue(), "cases.xlsx") == CLEAN


def test_merged_labels_are_filled():
    cases = load_cases(str(Path(__file__).with_name("cases_merged.xlsx")))
    assert "none" not in {case.expected for case in cases}


def test_what_is_not_used_is_named():
    book, file, notes = Workbook(), io.BytesIO(), []
    for row in (["prompt", "expected", "expected_args", "notes"], ["hi", "a", '{"x": 1}', "mine"]):
        book.active.append(row)
    book.create_sheet("More").append(["ask", "label"])
    book.create_sheet("Old").sheet_state = "hidden"
    book.save(file)
    assert read_cases(file.getvalue(), "c.xlsx", notes.append) == [Case("hi", "a", {"x": 1})]
    assert [note.split("“")[1].split("”")[0] for note in notes] == ["notes", "More", "Old"]


def test_yaml_keeps_text_as_written():
    text = (
        "- {prompt: no, expected: }\n- {prompt: '007', expected: [a, b], arguments: {day: 2027-01-02, n: 2}}"
    )
    assert read_cases(text.encode(), "c.yaml") == [
        Case("no"),
        Case("007", "a+b", {"day": "2027-01-02", "n": 2}),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.csv", "a,b\n1,2\n", "prompt and expected"),
        ("c.csv", "prompt,expected\n", "no cases"),
        ("c.csv", "prompt,expected,expected\nhi,a,b\n", "Two columns"),
        ("c.csv", "prompt,expected\nhi,a\n,a\n", "Row 3"),
        ("c.csv", "prompt,expected\nhi, you,a\n", "c.csv"),
        ("c.csv", "prompt,expected\nhi,a+\n", "name is missing"),
        ("c.csv", "prompt,expected,arguments\nhi,a,city=Rome\n", "JSON object"),
        ("c.csv", 'prompt,expected,arguments\nhi,none,"{""a"": 1}"\n', "more calls"),
        ("c.csv", f"prompt,expected\n{'x' * 20_001},a\n", "limit"),
        ("c.jsonl", '{"prompt": "a", "expected": ""}\n{"prompt": ', "Row 2"),
        ("c.jsonl", '{"prompt": "a", "expcted": "b"}', "Row 1"),
        ("c.csv", "prompt,expected,argumnets\nhi,a,{}\n", "misspelling of “arguments”"),
        ("c.csv", "prompt,expected,expected_output\nhi,a,x\n", "misspelling"),
        ("c.jsonl", '{"prompt": "a", "expected": "b", "forbiden": "c"}', "misspelling of “forbidden”"),
        ("c.yaml", "system: Be brief\ncases: [{prompt: a, expected: b}]", "each case"),
        ("c.json", "[" * 100_000, "nested"),
        ("c.yaml", "- prompt: a\n  expected: b\n  prompt: c\n  expected: d\n", "dash"),
        ("c.yaml", "- prompt: [a\n", "c.yaml"),
        ("c.yaml", "&a [*a]", "c.yaml"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_cases(text.encode(), name)


def test_an_unknown_name_gets_its_row_and_the_nearest_name():
    cases = read_cases(b"prompt,expected\nhi,NONE\n\nrain?,get_wether\n", "c.csv")
    with pytest.raises(InputError, match=r"Row 4 .*get_wether.*get_weather"):
        for_tools(cases, ["calculate", "get_weather"])
    assert for_tools([Case("rain?", "Get_Weather|无")], ["get_weather"])[0].expected == "get_weather|none"


PROMPTS = st.text("ab0 ,;|\t\n\"'=+-@#:{[天气\\", min_size=1, max_size=12).filter(str.strip)
ARGUMENTS = st.none() | st.dictionaries(st.sampled_from("xy"), st.integers(0, 9) | PROMPTS, max_size=2)
FIELDS = {"prompt": PROMPTS, "expected": st.sampled_from(["a", "a+b", "a|none"]), "arguments": ARGUMENTS}
CASES = st.builds(case_from, st.just(1), st.fixed_dictionaries({**FIELDS, "model_labelled": st.booleans()}))


@pytest.mark.parametrize("suffix", WRITERS)
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(cases=st.lists(CASES, min_size=1, max_size=4))
def test_cases_survive_a_round_trip(suffix, cases):
    assert read_cases(WRITERS[suffix](cases), f"cases.{suffix}") == cases


@pytest.mark.parametrize("prompt", ["1e3", "007", "1.50", "true", "~", "12:30", "a\u2028b"])
@pytest.mark.parametrize("suffix", WRITERS)
def test_a_prompt_that_looks_like_a_value_stays_text(suffix, prompt):
    assert read_cases(WRITERS[suffix]([Case(prompt)]), f"cases.{suffix}") == [Case(prompt)]


def test_a_spreadsheet_sees_no_formula():
    cases = [Case("=1+1"), Case("bell\a")]
    assert '"\'=1+1"' in WRITERS["csv"](cases).decode()
    cell = load_workbook(io.BytesIO(WRITERS["xlsx"](cases))).active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("suffix", ["jsonl", "yaml"])
def test_a_code_fence_is_passed_over(suffix):
    cases = [Case("Fix this:\n```\nx\n```", "a"), Case("two")]
    fenced = b"```%s\r\n%s```\r\n" % (suffix.encode(), WRITERS[suffix](cases))
    assert read_cases(fenced, f"c.{suffix}") == cases


def test_a_json_array_reads_like_json_lines():
    records = [{"prompt": prompt, "expected": name} for prompt, name in ROWS]
    assert read_cases(json.dumps(records, indent=2).encode(), "c.json") == CLEAN


def test_the_shipped_suite_covers_every_built_in_tool():
    names = [tool.name for tool in builtin_tools()]
    assert {case.expected for case in for_tools(load_cases("builtin"), names)} == {*names, "none"}
