"""A call's arguments as a form built from the schema, or as JSON. The workspace keeps what is typed."""

import json
from collections.abc import Mapping

import streamlit as st

from toolkit.i18n import InputError, t
from toolkit.tools.origins import Origin
from toolkit.tools.schema import argument_problems
from toolkit.tools.tool import JsonObject, Tool
from toolkit.ui import session
from toolkit.ui.argument_fields import Field, fields
from toolkit.ui.markup import code, plain
from toolkit.ui.step import pretty


def _parsed(text: str) -> JsonObject:
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(t("chat.bad_json", error=error)) from error
    if not isinstance(arguments, dict):
        raise InputError(t("chat.not_an_object"))
    return arguments


class ArgumentForm:
    """
    Args:
        key: Names the form in the workspace's drafts.
        asked: What the boxes hold at first.
        origins: Those of `asked`. A made-up value is marked until it is changed.
    """

    def __init__(
        self,
        key: str,
        tool: Tool,
        asked: JsonObject | None = None,
        origins: Mapping[str, Origin] | None = None,
    ) -> None:
        self._key, self._tool, self._asked, self._origins = key, tool, asked or {}, origins or {}
        self._drafts = session.workspace().drafts
        self._is_json = f"{key}:json" in self._drafts.all()
        # The boxes start from the JSON that was typed last, if any was.
        self._start = json.loads(self._drafts.get(f"{key}:start", "null")) or self._asked
        self._fields = fields(tool, self._start)

    def draw(self) -> bool:
        """True when the arguments pass every check."""
        with st.container(key=f"typed-{self._key}", gap="xsmall"):
            if self._is_json:
                st.text_area(
                    t("chat.arguments"), height="content", **session.drafted(f"{self._key}:json", "")
                )
            for field in [] if self._is_json else self._fields:
                self._box(field)
            problems = self._problems()
            # One element, so that the buttons after it keep their place.
            st.markdown("  \n".join(f":red[:material/error: {plain(each)}]" for each in problems))
        return not problems and not self._missing()

    def switch_button(self) -> None:
        label = t("chat.as_form" if self._is_json else "chat.as_json")
        st.button(label, f"{self._key}:switch", type="tertiary", on_click=session.action(self._switch))

    def arguments(self) -> JsonObject:
        """What this tab shows now, checked. For a button's callback."""
        if problems := [*self._problems(), *(t("chat.missing", name=name) for name in self._missing())]:
            raise InputError(" ".join(problems))
        return self._typed()

    def _switch(self) -> None:
        text = pretty(self._typed())
        self._drafts.forget(self._key)
        self._drafts.save(f"{self._key}:start" if self._is_json else f"{self._key}:json", text)

    def _first_text(self, field: Field) -> str:
        return field.text(self._start[field.name]) if field.name in self._start else ""

    def _text(self, field: Field) -> str:
        key = f"{self._key}:field:{field.name}"
        return str(st.session_state.get(key, self._drafts.get(key, self._first_text(field))))

    def _typed(self) -> JsonObject:
        if self._is_json:
            return _parsed(st.session_state.get(f"{self._key}:json", ""))
        typed = dict(self._start)
        for field in self._fields:
            if (text := self._text(field)) != self._first_text(field):
                typed[field.name] = field.value(text)
                if not text:
                    del typed[field.name]
        return typed

    def _missing(self) -> list[str]:
        shown = [] if self._is_json else self._fields
        return [field.name for field in shown if field.is_required and field.name not in self._typed()]

    def _problems(self) -> list[str]:
        try:
            typed = self._typed()
        except InputError as error:
            return [str(error)]
        # An empty box says that it is required by itself.
        schema = {**self._tool.parameters, "required": []} if self._missing() else self._tool.parameters
        return [
            *argument_problems(schema, typed),
            *(
                t("chat.bad_address", name=field.name, address=address)
                for field in fields(self._tool, typed)
                for address in field.bad_addresses(typed.get(field.name, ""))
            ),
        ]

    def _box(self, field: Field) -> None:
        label, text, choices = f"**{plain(field.name)}**", self._text(field), None
        if field.box == "choice":
            choices = list(dict.fromkeys([*([] if field.is_required else [""]), *field.choices, text]))
        options = session.drafted(f"{self._key}:field:{field.name}", self._first_text(field), choices)
        origin = self._origins.get(field.name)
        if origin and (invented := [each for each in origin.invented if each in text]):
            label += f" :red-badge[{t('chat.made_up', values=code(', '.join(invented)))}]"
        elif field.is_required and not text:
            label += f" :gray-badge[{t('chat.required')}]"
        options["help"] = plain(str(field.schema.get("description") or "")) or None
        hint = (
            field.text(field.schema["default"]) if field.box != "lines" and "default" in field.schema else ""
        )
        if field.box == "choice":
            st.selectbox(label, placeholder=hint, **options)
        elif field.box in ("addresses", "line", "number"):
            st.text_input(label, placeholder=hint, live=True, **options)
        else:
            hints = {"lines": t("chat.one_a_line"), "json": hint or "JSON"}
            st.text_area(label, height="content", placeholder=hints.get(field.box, hint), **options)
