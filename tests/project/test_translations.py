import re
from pathlib import Path
from string import Formatter

import pytest

from toolkit.i18n import LANGUAGES, catalogue, entry

ROOT = Path(__file__).parents[2]
AREAS = sorted({path.stem for path in (ROOT / "toolkit/i18n").glob("*/*.toml")})


def placeholders(node, key=""):
    if isinstance(node, dict):
        return {k: v for name, child in node.items() for k, v in placeholders(child, f"{key}.{name}").items()}
    try:
        return {key: {field for _, field, _, _ in Formatter().parse(node) if field and field.isidentifier()}}
    except (TypeError, ValueError):  # Lists, and text that is never formatted.
        return {key: set()}


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"en"}))
def test_every_text_is_translated_with_the_same_placeholders(language, area):
    assert placeholders(catalogue(language, area)) == placeholders(catalogue("en", area))


def test_every_key_in_the_source_exists():
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("toolkit/**/*.py")]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    keys = set(re.findall(r'\b(?:t|entry)\(\s*"([\w.]+)"', text))
    assert len(keys) > 100
    for key in keys:
        assert entry(key) is not None
