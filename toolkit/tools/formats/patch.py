"""Edits as a diff of the user's Python files, or as old and new text where no diff can make them."""

import ast
import codecs
import difflib
import io
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path

from toolkit.i18n import t
from toolkit.tools.formats.dialects import descriptions
from toolkit.tools.formats.python_edits import Rewording, Splice, escaped, quoted, splices_for
from toolkit.tools.formats.write import Exported
from toolkit.tools.tool import Tool
from toolkit.tools.toolset import Toolset

DIFF = "text/x-diff"

_Pending = list[tuple[Tool, list[Rewording]]]


def patch(original: Toolset, edited: Toolset) -> Exported:
    # A function that makes several tools has one docstring, which cannot hold the text of just one.
    sharers = Counter(_place(tool) for tool in original)
    by_file: dict[Path, _Pending] = defaultdict(list)
    by_hand: _Pending = []
    for tool in original:
        if changes := _changes(tool, edited.get(tool.name) or tool):
            place = _place(tool)
            (by_file[Path(place[0])] if place and sharers[place] == 1 else by_hand).append((tool, changes))
    diffs = [_patch_file(path, pending, by_hand) for path, pending in by_file.items()]
    listing = [_listing(tool, change) for tool, changes in by_hand for change in changes]
    dropped = [t("export.by_hand", tool=tool.name) for tool, changes in by_hand if changes]
    if not any(diffs):
        return Exported("".join(listing), dropped, "edits.txt", "text/plain")
    # `git apply` passes over whatever comes before the first diff.
    return Exported("".join([*listing, *diffs]), dropped, "tools.patch", DIFF)


def _place(tool: Tool) -> tuple[str, object] | None:
    origin = tool.extras.get("python")
    return (origin["path"], origin.get("line") or origin["name"]) if origin else None


def _changes(old: Tool, new: Tool) -> list[Rewording]:
    before, after = descriptions(old.parameters), descriptions(new.parameters)
    changes = [Rewording(None, old.description, new.description)]
    changes += [Rewording(path, before.get(path, ""), after.get(path, "")) for path in before | after]
    return [change for change in changes if change.old != change.new]


def _listing(tool: Tool, change: Rewording) -> str:
    place = tool.name if change.path is None else ".".join([tool.name, *(change.path or ["parameters"])])
    heading = f"{place} ({tool.source})" if tool.source else place
    lines = [heading, t("export.old", text=quoted(change.old)), t("export.new", text=quoted(change.new))]
    return "".join(f"# {' '.join(escaped(line).splitlines())}\n" for line in lines) + "\n"


def _patch_file(path: Path, pending: _Pending, by_hand: _Pending) -> str:
    """The file's diff. What it cannot hold is added to `by_hand`."""
    try:
        data = path.read_bytes()
        # A diff is UTF-8 text, so it cannot match the bytes of a file in another encoding.
        tree = ast.parse(data.decode("utf-8-sig"))
    except (OSError, ValueError, SyntaxError):
        by_hand.extend(pending)
        return ""
    code = data.removeprefix(codecs.BOM_UTF8)
    lines = code.splitlines(keepends=True)
    splices = []
    for tool, changes in pending:
        made, left = splices_for(tree, lines, tool.extras["python"], changes)
        splices += made
        by_hand.append((tool, left))
    return _diff(_path_from_root(path), data, data.removesuffix(code) + _spliced(lines, splices))


def _spliced(lines: list[bytes], splices: list[Splice]) -> bytes:
    offsets = [0, 0, *accumulate(map(len, lines))]
    code = bytearray(b"".join(lines))
    newline = "\r\n" if b"\r\n" in code else "\n"
    for splice in sorted(splices, key=lambda splice: splice.start, reverse=True):
        start, end = (offsets[line] + column for line, column in (splice.start, splice.end))
        code[start:end] = splice.code.replace("\n", newline).encode()
    return bytes(code)


def _path_from_root(path: Path) -> str:
    """From the root of the file's repository, or failing that from the working folder."""
    roots = [folder for folder in path.parents if (folder / ".git").exists()]
    root = next(folder for folder in [*roots, Path.cwd().resolve(), path.parent] if folder in path.parents)
    return path.relative_to(root).as_posix()


def _diff(name: str, old: bytes, new: bytes) -> str:
    before, after = ([line.decode() for line in io.BytesIO(side)] for side in (old, new))
    hunks = list(difflib.unified_diff(before, after))[2:]
    if not hunks:
        return ""
    body = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in hunks
    )
    # Git marks the end of a name that has spaces with a tab.
    end = "\t" if " " in name else ""
    return f"diff --git a/{name} b/{name}\n--- a/{name}{end}\n+++ b/{name}{end}\n{body}"
