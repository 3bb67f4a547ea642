"""One experiment: what the model reads, a form, and the student's trial or the recorded one."""

import streamlit as st

from toolkit.agent.turn import Turn
from toolkit.i18n import current_language, t
from toolkit.learn.experiment import Experiment
from toolkit.learn.tools import MAX_INPUT_CHARS
from toolkit.learn.trials import Trial, recordings
from toolkit.learn.verdict import judge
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
    "expected_failure": (st.info, "school"),
    "wrong_answer": (st.warning, "error"),
    "different": (st.warning, "alt_route"),
    "incomplete": (st.info, "block"),
    "outdated": (st.info, "history"),
}


class Card:
    def __init__(self, workspace: Workspace, lessons: Lessons, experiment: Experiment) -> None:
        self._workspace, self._lessons, self._experiment = workspace, lessons, experiment
        self._key = experiment.key.replace(".", "-")
        self._chat = lessons.chats.get(experiment.key)
        self._was_working = self._chat is not None and self._chat.is_working
        self._own = lessons.trials.get(experiment.key)
        self._recording = recordings(current_language.get()).get(experiment.key)
        self._trial = self._own or self._recording

    def handed_in(self) -> tuple[Turn, tuple[str, str]] | None:
        """The student's own turn, or else the recorded one marked as such; and its heading and verdict."""
        if (trial := self._trial) is None:
            return None
        label = self._label(trial)
        turn = trial.turn if trial is self._own else trial.noted(label)
        return turn, (f"{self._experiment.title} · {label}", judge(self._experiment, trial).text)

    def draw(self) -> None:
        with st.container(border=True, key=f"experiment-{self._key}"):
            badge = f":orange-badge[{t('learn.shows_failure')}]" * self._experiment.shows_failure
            st.markdown(f"#### {self._experiment.title} {badge}", anchors=False)
            self._reading()
            fields = self._form()
            trial = self._controls(fields)
            if trial:
                self._show(trial)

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
        experiment, keys = self._experiment, {}
        is_student = experiment.player == "student"
        tool_names = [*experiment.tools({}).names, ""] if is_student else []
        starting = {"tool": tool_names[0], "arguments": "{}"} if is_student else experiment.inputs
        for name, value in starting.items():
            keys[name], label = f"{self._key}:{name}:{current_language.get()}", t(f"learn.inputs.{name}")
            options = session.drafted(keys[name], value, tool_names if name == "tool" else None)
            if name == "tool":
                labels = {each: code(each) or t("step.no_tool") for each in tool_names}
                st.radio(label, format_func=labels.__getitem__, horizontal=True, **options)
            else:
                st.text_input(label, max_chars=MAX_INPUT_CHARS, live=True, **options)
        return keys

    def _controls(self, fields: dict[str, str]) -> Trial | None:
        """The trial to show."""
        shown = f"{self._key}:shown"

        def start() -> None:
            inputs = {name: st.session_state[key] for name, key in fields.items()}
            self._lessons.start(self._experiment, inputs)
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
                return self._trial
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

    def _show(self, trial: Trial) -> None:
        turn, chat = trial.turn, self._chat if trial is self._own else None
        icon = "play_circle" if trial is self._own else "videocam"
        st.caption(f":material/{icon}: {plain(self._label(trial))}")
        if "description" in self._experiment.inputs and turn.offered:
            used = turn.offered.definitions[0]["description"]
            st.caption(t("learn.run_with", description=plain(used)))
        if "prompt" in self._experiment.inputs or turn.prompt != self._experiment.prompt({}):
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
            self._conclusion(trial)

    def _conclusion(self, trial: Trial) -> None:
        _decisions(trial.turn)
        if self._experiment.player == "model":
            doctor_panel(trial.turn)
        verdict = judge(self._experiment, trial)
        show, icon = _VERDICT_LOOKS[verdict.kind]
        show(plain(verdict.text), icon=f":material/{icon}:")
        if any(round_.exchanges for round_ in trial.turn.rounds):
            box = st.expander(
                t("chat.show_requests"), key=f"{self._key}:wire", type="compact", on_change="rerun"
            )
            if box.open:
                with box:
                    exchanges(trial.turn)

    def _label(self, trial: Trial) -> str:
        offered = trial.turn.offered
        if offered is None:
            return t("learn.yours")
        source = "yours" if trial is self._own else "recording"
        return t(f"learn.label.{source}", model=offered.model, protocol=offered.protocol, day=trial.day)


def _decisions(turn: Turn) -> None:
    """A finished turn has no approval form, so this says where there was one and what came of it."""
    for step in turn.steps:
        if step.waiting and step.waiting.need == "approval" and step.decision:
            call = code(f"{step.call.name} {to_json(step.call.arguments)}")
            decided = t("learn.approval.approved" if step.decision.approved else "learn.approval.denied")
            with st.container(border=True):
                st.markdown(f":material/front_hand: {t('learn.approval.asked', call=call)} {decided}")
