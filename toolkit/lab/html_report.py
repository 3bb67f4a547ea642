"""Reports as one HTML page that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path

from toolkit.i18n import current_language, t
from toolkit.lab import grid, sentences
from toolkit.lab.junit import xml_safe
from toolkit.lab.reports import Report, entrants

# A wider matrix cannot be read, and the list of mistakes says the same.
_MAX_MATRIX_LABELS = 30


def html_report(reports: Sequence[Report]) -> str:
    import jinja2

    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    page = template.render(
        t=t,
        say=sentences,
        language=current_language.get(),
        reports=reports,
        grid_columns=grid.COLUMNS,
        grid_rows=grid.rows(entrants(reports)) if len(reports) > 1 else [],
        max_labels=_MAX_MATRIX_LABELS,
    )
    return xml_safe(page)
