"""A case from what the user typed or saved: each field's spellings, and how its value is read."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from toolkit.i18n import InputError, t
from toolkit.lab.answers import check_answer
from toolkit.lab.arguments import check_matchers
from toolkit.lab.canned import check_results
from toolkit.lab.cases import ANY_CALLS, FIELDS, THEN, Case, expectation, stages_of
from toolkit.lab.messages import system_of, turns_of, without_system
from toolkit.lab.recorded import case_of_turn
from toolkit.tools.formats.document import plain_json
from toolkit.tools.formats.read import read_definitions
from toolkit.tools.tool import JsonObject, to_json

MAX_PROMPT_CHARACTERS = 20_000
_YES = ("true", "yes", "1", "是")

# In lower case, and with letters and digits alone. The first is preferred where a file has two.
SPELLINGS = {
    "prompt": [
        "prompt",
        "prompts",
        "question",
        "query",
        "input",
        "提问",
        "问题",
        "提示",
        "提示词",
        "输入",
        "用户输入",
    ],
    "expected": [
        *("expected", "expectedtool", "expectedtools", "tool", "工具"),
        *(
            wish + noun
            for wish in ("预期", "期望", "期待")
            for noun in ("", "工具", "的工具", "结果", "调用")
        ),
    ],
    "arguments": ["arguments", "args", "expectedarguments", "expectedargs", "参数", "预期参数", "期望参数"],
    "model_labelled": ["modellabelled", "modellabeled", "模型标注"],
    "results": ["results", "toolresults", "返回结果"],
    "forbidden": ["forbidden", "forbiddentools", "禁用工具"],
    "answer": ["answer", "expectedanswer", "回答须包含"],
    "history": ["history", "历史", "历史消息"],
    "system": ["system", "systemprompt", "系统提示词"],
    "tools": ["tools", "functions", "工具定义"],
    "messages": ["messages"],
}


def case_from(row: int, given: Mapping[str, object]) -> Case:
    """`given` holds fields, or a logged conversation under `messages`. Raises `InputError` with the row."""
    try:
        values = {
            name: _READERS[name](value, name) for name, value in given.items() if value not in (None, "")
        }
        values = {name: value for name, value in values.items() if value or name == "expected"}
        if "messages" in values:
            values = _logged(values)
        elif "expected" not in given:
            values["expected"] = ANY_CALLS
        return _checked(Case(**{"prompt": "", **values}, row=row))
    except InputError as error:
        raise InputError(t("lab.cases.in_row", row=row, problem=error)) from error


def cells_of(case: Case) -> dict[str, str]:
    """Each field as the text of a table's cell, which `case_from` reads back."""
    record = case.record | {
        "forbidden": ", ".join(case.forbidden),
        "model_labelled": "yes" * case.model_labelled,
    }
    values = {name: record.get(name, "") for name in FIELDS}
    return {name: value if isinstance(value, str) else to_json(value) for name, value in values.items()}


def _logged(values: JsonObject) -> JsonObject:
    messages = values.pop("messages")
    if values.keys() & {"prompt", "history"}:
        raise InputError(t("lab.cases.messages_twice"))
    turns = turns_of(messages)
    if not (turns and (turns[-1].rounds or "expected" in values)):
        raise InputError(t("lab.cases.no_reply"))
    logged = case_of_turn(turns[-1], turns[:-1]).record
    if "expected" in values:
        logged.pop("arguments", None)
    return {**logged, "system": system_of(messages), **values}


def _checked(case: Case) -> Case:
    if not case.prompt:
        raise InputError(t("lab.cases.no_prompt"))
    if len(case.prompt) > MAX_PROMPT_CHARACTERS:
        raise InputError(t("lab.cases.long_prompt", limit=MAX_PROMPT_CHARACTERS))
    if not (case.stages or case.runs_to_the_end):
        raise InputError(t("lab.cases.checks_nothing"))
    count = len(case.wanted_arguments)
    if case.arguments and (count > case.most_calls or (case.is_sequence and count < case.most_calls)):
        raise InputError(t("lab.cases.argument_count", count=count, calls=case.most_calls))
    if both := set(case.forbidden) & set(case.names):
        raise InputError(t("lab.cases.expected_and_forbidden", name=min(both)))
    if not case.history:
        return case
    if any(turn.open_steps for turn in turns_of(case.history)):
        raise InputError(t("lab.cases.unanswered_call"))
    system = "\n\n".join(filter(None, dict.fromkeys([case.system, system_of(case.history)])))
    return replace(case, history=without_system(case.history), system=system)


def _text(value: object, name: str) -> str:
    if type(value) not in (str, int):
        raise InputError(t("lab.cases.not_text", name=name))
    # JSON can spell half of a surrogate pair, which cannot be saved or sent.
    return str(value).encode(errors="replace").decode().replace("\r\n", "\n").strip()


def _json(value: object, name: str, *shapes: str) -> Any:
    """An `object`, or a `list` of objects. In a table's cell it is text."""
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.strip() else None
        except (ValueError, RecursionError) as error:
            raise InputError(t(f"lab.cases.not_{shapes[0]}", name=name, error=error)) from error
    is_list = isinstance(value, list) and all(isinstance(item, dict) for item in value)
    if value is None or ("list" if is_list else "object" if isinstance(value, dict) else "") in shapes:
        return plain_json(value, name)
    raise InputError(t(f"lab.cases.not_{shapes[0]}", name=name, error=json.dumps(value, default=str)[:60]))


def _names(value: object, name: str) -> str:
    """A list of names means all of them."""
    return "+".join(_text(item, name) for item in value) if isinstance(value, list) else _text(value, name)


def _expected(value: object, name: str) -> str:
    text = unicodedata.normalize("NFKC", _names(value, name))
    if text and not all(part.strip() for part in re.split(rf"[+|]|{THEN.pattern}", text)):
        raise InputError(t("lab.cases.dangling", expected=text))
    return expectation(*stages_of(text))


def _forbidden(value: object, name: str) -> list[str]:
    return sorted(
        set(re.findall(r"""[^\s,;+|、\[\]"']+""", unicodedata.normalize("NFKC", _names(value, name))))
    )


def _arguments(value: object, name: str) -> object:
    arguments = _json(value, name, "object", "list")
    check_matchers(arguments)
    return arguments


def _results(value: object, name: str) -> object:
    results = _json(value, name, "object")
    check_results(results or {})
    return results


def _answer(value: object, name: str) -> object:
    """In a table's cell, a rule or a list is JSON. Other brackets, as in `[1]`, are text."""
    if isinstance(value, str) and re.match(r'\s*(\[\s*["{]|\{\s*"\$)', value):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError) as error:
            raise InputError(t("lab.cases.bad_answer", value=str(value)[:60])) from error
    if type(value) in (str, int, float):
        return _text(str(value), name)
    check_answer(value := plain_json(value, name))
    return value


def _messages(value: object, name: str) -> object:
    return _json(value, name, "list")


def _tools(value: object, name: str) -> list[JsonObject]:
    listed = _json(value, name, "list")
    return [tool.definition for tool in read_definitions([listed], name).tools] if listed else []


_READERS: dict[str, Callable[[object, str], Any]] = {
    "prompt": _text,
    "expected": _expected,
    "arguments": _arguments,
    "model_labelled": lambda value, _: str(value).strip().lower() in _YES,
    "results": _results,
    "forbidden": _forbidden,
    "answer": _answer,
    "history": _messages,
    "system": _text,
    "tools": _tools,
    "messages": _messages,
}
