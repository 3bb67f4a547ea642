"""One tool call, as an expandable step."""

import json
from typing import Any

import streamlit as st

from toolkit.agent.turn import Round, Step
from toolkit.i18n import t
from toolkit.models.events import Routed
from toolkit.tools.tool import ToolResult, to_json
from toolkit.tools.words import clipped, estimate_tokens
from toolkit.ui.markup import code, plain
from toolkit.ui.odds import odds_bars

_LOOKS = {
    "requested": ("pending", "gray"),
    "waiting": ("front_hand", "orange"),
    "running": ("hourglass_top", "blue"),
    "done": ("check_circle", "green"),
    "failed": ("error", "red"),
}
_PREVIEW_CHARS = 60
_SIDE_BY_SIDE_CHARS = 200
_MAX_SHOWN_CHARS = 20_000
_SCROLL_AFTER_LINES = 18


def pretty(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def show_text(text: str, language: str | None = "json") -> None:
    is_long = text.count("\n") + len(text) // 100 > _SCROLL_AFTER_LINES
    st.code(text, language=language, wrap_lines=True, height=360 if is_long else "content")


def begun_step(name: str, key: str) -> None:
    with _box(name, "", "requested", key):
        st.caption(t("step.writing_arguments"))


def call_step(step: Step, round_: Round, key: str) -> None:
    call, result = step.call, step.result
    preview = ", ".join(each if isinstance(each, str) else to_json(each) for each in call.arguments.values())
    with _box(call.name, preview, step.state, key):
        edited = step.decision is not None and step.decision.arguments is not None
        is_short = result is not None and len(result.text) <= _SIDE_BY_SIDE_CHARS
        asked, answered = st.columns(2) if is_short else (st.container(), st.container())
        with asked:
            st.caption(t("step.edited_arguments" if edited else "step.arguments"))
            show_text(pretty(call.arguments) if call.unparsed is None else call.unparsed)
        if result:
            with answered:
                st.caption(t("step.result"))
                show_result(result, key)
        definition = next((each for each in round_.offered.definitions if each["name"] == call.name), None)
        if definition:
            st.caption(t("step.description"))
            st.text(definition["description"])
        probabilities(round_.routed)
        st.caption(" · ".join([*_result_facts(result), *round_facts(round_)]))


def no_call_step(round_: Round, key: str) -> None:
    with st.expander(t("step.no_call"), icon=":material/chat_bubble:", type="step", key=key):
        st.caption(t("step.no_call_detail", count=len(round_.offered.definitions)))
        probabilities(round_.routed)
        st.caption(" · ".join(round_facts(round_)))


def show_result(result: ToolResult, key: str) -> None:
    if not result.success:
        st.error(plain(clipped(result.text, _MAX_SHOWN_CHARS)))
    else:
        _show_data(result.data)
    if result.is_cut:
        st.warning(
            t("step.cut", sent=result.max_chars, total=len(result.text)), icon=":material/content_cut:"
        )
    if len(result.text) > _MAX_SHOWN_CHARS:
        label = t("step.download_whole")
        st.download_button(label, lambda: result.text, "result.txt", key=f"{key}:whole", on_click="ignore")


def result_download(result: ToolResult, key: str) -> None:
    if file := result.download:
        label, icon = t("step.download", name=plain(file.name)), ":material/download:"
        st.download_button(
            label, file.text, file.name, file.mime, f"{key}:file", on_click="ignore", icon=icon
        )


def probabilities(routed: Routed | None) -> None:
    if routed is None:
        return
    st.caption(t("step.probabilities_with_raw" if routed.raw else "step.probabilities"))
    raw = _shares(routed.raw) if routed.raw else {}
    ranked = sorted(_shares(routed).items(), key=lambda pair: -pair[1])
    odds_bars((name, share, f" ({raw[name]:.1%})" if name in raw else "") for name, share in ranked)


def round_facts(round_: Round) -> list[str]:
    facts = [plain(f"{round_.offered.model} ({round_.offered.protocol})")]
    if round_.exchanges:
        facts.append(t("step.model_time", seconds=sum(exchange.seconds for exchange in round_.exchanges)))
    if round_.reply and (usage := round_.reply.usage):
        facts.append(t("step.tokens", prompt=usage.prompt_tokens, reply=usage.completion_tokens))
    return facts


def _box(name: str, preview: str, state: str, key: str) -> Any:
    icon, colour = _LOOKS[state]
    badge = f":{colour}-badge[{t(f'step.states.{state}')}]"
    label = f"**{plain(name or '?')}** {code(clipped(preview, _PREVIEW_CHARS))} {badge}"
    return st.expander(label, icon=f":material/{icon}:", type="step", key=key)


def _shares(routed: Routed) -> dict[str, float]:
    return {**routed.probabilities, t("step.no_tool"): routed.no_tool}


def _result_facts(result: ToolResult | None) -> list[str]:
    if result is None:
        return []
    facts = [t("step.result_tokens", tokens=estimate_tokens(result.for_model()))]
    if result.reused:
        return [t("step.reused"), *facts]
    if result.attempts > 1:
        facts.append(t("step.attempts", count=result.attempts))
    return [t("step.tool_time", milliseconds=result.seconds * 1000), *facts] if result.attempts else facts


def _show_data(data: Any) -> None:
    fields = data if isinstance(data, dict) else {"": data}
    tables = {name: rows for name, rows in fields.items() if _is_table(rows)}
    rest = {name: value for name, value in fields.items() if name not in tables}
    if rest or not tables:
        shown = rest if tables else data
        text, language = (shown, None) if isinstance(shown, str) else (pretty(shown), "json")
        show_text(clipped(text, _MAX_SHOWN_CHARS), language)
    for rows in tables.values():
        # As text, since a column of mixed types or long numbers would not survive as a typed one.
        cells = [{name: _cell(value) for name, value in row.items()} for row in rows]
        st.dataframe(cells, hide_index=True, width="content")


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _cell(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else to_json(value)
