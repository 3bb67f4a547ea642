import ast
import re
from graphlib import TopologicalSorter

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


def imports():
    """Pairs of a module and one that it imports, at its top or later."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "toolkit").rglob("*.py")
    }
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module in paths:
                named = (f"{node.module}.{alias.name}" for alias in node.names)
                yield from ((module, name if name in paths else node.module) for name in named)


def where_they_part(importer, imported):
    """The two neighbours in one package that hold them, unless one holds the other."""
    ours, theirs = importer.split("."), imported.split(".")
    for depth in range(1, min(len(ours), len(theirs)) + 1):
        if ours[:depth] != theirs[:depth]:
            return ".".join(ours[:depth]), ".".join(theirs[:depth])
    return None


def test_no_modules_and_no_packages_import_each_other():
    modules = set(imports())
    for pairs in (modules, filter(None, (where_they_part(*pair) for pair in modules))):
        graph = TopologicalSorter()
        for pair in pairs:
            graph.add(*pair)
        # It raises on a cycle, and names it.
        assert "toolkit.i18n" in graph.static_order()
