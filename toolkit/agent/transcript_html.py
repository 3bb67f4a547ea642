"""Turns as one HTML page that needs no network and runs no script."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from toolkit.agent.doctor import diagnose
from toolkit.agent.turn import Turn
from toolkit.i18n import current_language, t

# A heading to put before a turn and a remark to put after it, by the turn's id.
# Turns that have them are separate experiments, not one chat.
Captions = Mapping[str, tuple[str, str]]


def transcript_html(title: str, turns: Sequence[Turn], captions: Captions | None = None) -> bytes:
    import jinja2

    source = Path(__file__).with_name("transcript.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    page = template.render(
        t=t,
        pretty=lambda value: (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
        ),
        diagnose=diagnose,
        language=current_language.get(),
        title=title,
        turns=turns,
        captions=captions or {},
    )
    return page.encode(errors="replace")
