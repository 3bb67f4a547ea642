"""One experiment: what the model reads, a form, and the student's run or the recorded one."""

import streamlit as st

from toolkit.i18n import current_language, t
from toolkit.learn.experiment import Experiment
from toolkit.learn.runs import Run, recordings
from toolkit.learn.tools import MAX_INPUT_CHARS
from toolkit.tools.tool import to_json
from toolkit.ui import session
from toolkit.ui.doctor import doctor_panel
from toolkit.ui.learn.stepper import stepper
from toolkit.ui.live import live_trace
from toolkit.ui.markup import code, plain
from toolkit.ui.step import show_text
from toolkit.ui.trace import exchanges, trace
from toolkit.workspace.lessons import Lessons, SteppedChat
from toolkit.workspace.workspace import Workspace

_MAX_TOOLS_LISTED = 3
_VERDICT_LOOKS = {
    "expected": (st.success, "check_circle"),
    "different": (st.warning, "alt_route"),
    "incomplete": (st.info, "block"),
}


class Card:
    def __init__(self, workspace: Workspace, lessons: Lessons, experiment: Experiment) -> None:
        self._workspace, self._lessons, self._experiment = workspace, lessons, experiment
        self._key = experiment.key.replace(".", "-")
        self._chat = lessons.chats.get(experiment.key)
        self._was_working = self._chat is not None and self._chat.is_working
        self._own = lessons.runs.get(experiment.key)
        self._recording = recordings(current_language.get()).get(experiment.key)
        # The run to hand in.
        self.run = self._own or self._recording

    def captions(self, run: Run) -> tuple[str, str]:
        return f"{self._experiment.title} · {self._label(run)}", self._experiment.verdict(run).text

    def draw(self) -> None:
        with st.container(border=True, key=f"experiment-{self._key}"):
            st.markdown(f"#### {self._experiment.title}", anchors=False)
            self._reading()
            fields = self._form()
            run = self._controls(fields)
            if run:
                self._show(run)

    def _reading(self) -> None:
        experiment = self._experiment
        if "prompt" in experiment.inputs:
            return  # The form is all that there is to read.
        st.chat_message("user", avatar=":material/person:").text(experiment.prompt({}))
        if experiment.inputs:
            return
        tools, is_student = experiment.tools({}), experiment.player == "student"
        if len(tools) <= _MAX_TOOLS_LISTED:
            lines = [f"{code(tool.name)} {plain(tool.description)}" for tool in tools]
            st.markdown("  \n".join(lines) or t("learn.no_tools"))
        label = t("learn.reads", count=len(tools))
        with st.expander(label, is_student, key=f"{self._key}:reads", type="compact"):
            st.caption(t("learn.system_prompt"))
            st.text(t("lessons.system_prompt"))
            st.caption(t("learn.tools"))
            show_text("\n\n".join(to_json(tool.definition) for tool in tools) or "[]")

    def _form(self) -> dict[str, str]:
        """The key of each field's widget."""
        starting = dict(self._experiment.inputs)
        keys = {}
        if self._experiment.player == "student":
            starting["arguments"], keys["tool"] = "{}", f"{self._key}:tool"
            names, none = [*self._experiment.tools({}).names, ""], t("step.no_tool")
            st.radio(
                t("learn.inputs.tool"),
                names,
                key=keys["tool"],
                format_func=lambda name: code(name) or none,
                horizontal=True,
            )
        for name, value in starting.items():
            keys[name] = f"{self._key}:{name}:{current_language.get()}"
            st.text_input(
                t(f"learn.inputs.{name}"), value, MAX_INPUT_CHARS, keys[name], persist_state="session"
            )
        return keys

    def _controls(self, fields: dict[str, str]) -> Run | None:
        """The run to show."""
        shown = f"{self._key}:shown"

        def start() -> None:
            inputs = {name: st.session_state[key] for name, key in fields.items()}
            self._lessons.start(self._workspace, self._experiment, inputs)
            st.session_state[shown] = "yours"

        with st.container(horizontal=True, vertical_alignment="center"):
            if self._chat and self._chat.is_open:
                st.button(
                    t("chat.stop"),
                    f"{self._key}:stop",
                    icon=":material/stop:",
                    on_click=session.action(self._chat.stop),
                )
                return self._own
            label = t("learn.run_again" if self._own else "learn.run")
            st.button(
                label,
                f"{self._key}:run",
                type="primary",
                icon=":material/play_arrow:",
                on_click=session.action(start),
            )
            if not (self._own and self._recording):
                return self.run
            labels = {name: t(f"learn.{name}") for name in ("yours", "recording")}
            st.session_state.setdefault(shown, "yours")
            chosen = st.segmented_control(
                t("learn.shown"),
                labels,
                format_func=labels.__getitem__,
                key=shown,
                required=True,
                label_visibility="collapsed",
            )
            return self._recording if chosen == "recording" else self._own

    def _show(self, run: Run) -> None:
        turn, chat = run.turn, self._chat if run is self._own else None
        icon = "play_circle" if run is self._own else "videocam"
        st.caption(f":material/{icon}: {plain(self._label(run))}")
        if "prompt" in self._experiment.inputs:
            st.chat_message("user", avatar=":material/person:").text(turn.prompt)
        if self._experiment.is_stepped:
            stepped = chat if isinstance(chat, SteppedChat) else None
            if not stepper(turn, self._experiment.tools({}), stepped, was_working=self._was_working):
                return
        elif chat:
            live_trace(self._workspace, chat, turn, was_working=self._was_working)
        else:
            trace(turn)
        if turn.finished:
            self._conclusion(run)

    def _conclusion(self, run: Run) -> None:
        if self._experiment.player == "model":
            doctor_panel(run.turn)
        verdict = self._experiment.verdict(run)
        show, icon = _VERDICT_LOOKS[verdict.outcome]
        show(plain(verdict.text), icon=f":material/{icon}:")
        if any(round_.exchanges for round_ in run.turn.rounds):
            box = st.expander(
                t("chat.show_requests"), key=f"{self._key}:wire", type="compact", on_change="rerun"
            )
            if box.open:
                with box:
                    exchanges(run.turn)

    def _label(self, run: Run) -> str:
        offered = run.turn.offered
        if offered is None:
            return t("learn.yours")
        source = "yours" if run is self._own else "recording"
        return t(f"learn.label.{source}", model=offered.model, protocol=offered.protocol, day=run.day)
