import re

from tests.app_driver import ROOT

LAYERS = [
    "i18n",
    "common",
    "tools",
    "models",
    "agent",
    "lab",
    "learn",
    "store",
    "workspace",
    "ui",
    "commands",
]


def test_imports_point_up_the_layers_and_only_the_ui_imports_streamlit():
    wrong = [
        (str(path.relative_to(ROOT)), imported)
        for place, layer in enumerate(LAYERS)
        for path in (ROOT / "toolkit" / layer).rglob("*.py")
        for imported in re.findall(r"^\s*(?:from|import) (?:toolkit\.)?(\w+)", path.read_text("utf-8"), re.M)
        if imported in LAYERS[place + 1 :] or (imported == "streamlit" and layer != "ui")
    ]
    assert wrong == []
