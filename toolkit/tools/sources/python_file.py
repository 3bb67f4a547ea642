"""Running a Python file and collecting its tools."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from toolkit.i18n import InputError
from toolkit.tools.formats.document import file_text, plain_json
from toolkit.tools.formats.message import SourceError
from toolkit.tools.formats.read import MAX_TOOLS, SCHEMA_KEYS, read_definitions, read_tool
from toolkit.tools.sources.files import LoadError, read_file
from toolkit.tools.sources.source import Contents
from toolkit.tools.tool import JsonObject, Tool, fingerprint
from toolkit.tools.toolset import Toolset

_MAX_ERROR_CHARS = 500
_DEFINITION_LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")


def python_contents(path: Path, previous: Contents) -> Contents:
    code = file_text(read_file(path), path.name)
    for name in previous.helpers:
        sys.modules.pop(name, None)
    imported_before = set(sys.modules)
    try:
        module = _run(code, path)
        tools = _tools_of(module, path)
    except SourceError:
        raise
    except (Exception, SystemExit) as error:
        located = _located(error, path)
        imported = _helpers(set(sys.modules) - imported_before, path.parent)
        located.files = [*imported.values(), *_files_behind(error, path.parent)]
        raise located from error
    finally:
        helpers = _helpers(set(sys.modules) - imported_before, path.parent)
        # Until it has loaded, the file is to import its neighbours afresh at each attempt.
        loaded = {name: sys.modules.pop(name) for name in helpers}
    functions = {
        name: value
        for name, value in vars(module).items()
        if inspect.isroutine(value) and getattr(value, "__module__", None) == module.__name__
    }
    if not tools and not functions:
        raise SourceError("no_python_tools", name=path.name)
    if len(tools) > MAX_TOOLS:
        raise SourceError("too_many", name=path.name, limit=MAX_TOOLS)
    sys.modules.update(loaded)
    revision = fingerprint([str(path), code, sorted(read_file(file).hex() for file in helpers.values())])
    stamped = (
        replace(tool, source=path.name, revision=fingerprint([revision, tool.revision])) for tool in tools
    )
    return Contents(Toolset(stamped), functions=functions, helpers=helpers, revision=revision)


def _run(code: str, path: Path) -> ModuleType:
    module = ModuleType(f"toolglass_tools_{fingerprint(str(path))}")
    module.__file__ = str(path)
    # Dataclasses and Pydantic look a class's module up by name.
    sys.modules[module.__name__] = module
    # Last, so that a neighbour named `email.py` cannot stand in for a library of ours.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    importlib.invalidate_caches()
    exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    return module


def _helpers(names: set[str], folder: Path) -> dict[str, Path]:
    """Those modules that are the user's own code beside the file."""
    found = {}
    for name in names:
        file, top = getattr(sys.modules.get(name), "__file__", None), name.partition(".")[0]
        is_python = isinstance(file, str) and file.endswith(".py") and top != "toolkit"
        if file and is_python and (Path(file) == folder / f"{top}.py" or folder / top in Path(file).parents):
            found[name] = Path(file)
    return found


def _files_behind(error: BaseException, folder: Path) -> list[Path]:
    """The neighbours that failed to import, or that an import did not find."""
    files = [Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        files.append(Path(error.filename))
    if isinstance(error, ImportError) and error.name:
        module = folder.joinpath(*error.name.split("."))
        files += [module.with_suffix(".py"), module / "__init__.py"]
    return [file for file in files if folder in file.parents]


def _located(error: BaseException, path: Path) -> LoadError:
    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in reversed(frames) if frame.filename == str(path)), None)
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == str(path):
        line, cause = error.lineno, f"{type(error).__name__}: {error.msg}"
    key = "python_error" if line else "python_error_no_line"
    return LoadError(key, name=path.name, line=line, error=cause[:_MAX_ERROR_CHARS])


def _tools_of(module: ModuleType, path: Path) -> list[Tool]:
    values = list({id(value): value for value in _public_values(module)}.values())
    tools: dict[str, Tool] = {}
    for value in values:
        if tool := _coded_tool(value, path):
            if tool.name in tools:
                raise SourceError("duplicate", name=path.name, tool=tool.name)
            tools[tool.name] = tool
    if schemas := [plain_json(value, path.name) for value in values if _is_definition(value)]:
        for tool in read_definitions(schemas, path.name).tools:
            origin = {"style": "schema", "path": str(path), "name": tool.name}
            function = _function_named(tool.name, module)
            bound = replace(tool, function=function, extras={**tool.extras, "python": origin})
            tools.setdefault(tool.name, bound)
    return list(tools.values())


def _public_values(module: ModuleType) -> Iterator[Any]:
    """Each public variable, and each item of those that are lists of tools."""
    for name, value in list(vars(module).items()):
        if name.startswith("_"):
            continue
        if isinstance(value, dict) and not _is_definition(value):
            value = next((value[key] for key in _DEFINITION_LISTS if key in value), list(value.values()))
        yield from value if isinstance(value, list | tuple | Toolset) else [value]


def _is_definition(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if value.get("type") == "function":
        # A recorded call has the same wrapping, with `arguments` inside.
        inner = value.get("function", value)
        return isinstance(inner, dict) and "arguments" not in inner
    has_schema = any(isinstance(value.get(key), dict) and "type" in value[key] for key in SCHEMA_KEYS)
    return (has_schema and "name" in value) or any(key in value for key in _DEFINITION_LISTS[2:])


def _function_named(name: str, module: ModuleType) -> Callable[..., Any] | None:
    """From a table such as `available_functions`, or else the variable of that name."""
    variables = vars(module)
    tables = [value for key, value in variables.items() if isinstance(value, dict) and key != "__builtins__"]
    return next((table[name] for table in [*tables, variables] if callable(table.get(name))), None)


def _coded_tool(value: Any, path: Path) -> Tool | None:
    if isinstance(value, Tool):
        return _with_origin(value, value.function, "decorator", path)
    # If the file has not imported LangChain, it holds no LangChain tool.
    langchain = sys.modules.get("langchain_core.tools.base")
    if langchain is None or not isinstance(value, langchain.BaseTool):
        return None
    converters = importlib.import_module("langchain_core.utils.function_calling")
    entry = plain_json(converters.convert_to_openai_tool(value)["function"], path.name)
    plain, coroutine = getattr(value, "func", None), getattr(value, "coroutine", None)

    def invoke(**arguments: Any) -> Any:
        return value.ainvoke(arguments) if coroutine and not plain else value.invoke(arguments)

    tool = replace(read_tool(entry, "openai", path.name), function=invoke, extras={})
    return _with_origin(tool, plain or coroutine, "langchain", path)


def _with_origin(tool: Tool, function: Callable[..., Any] | None, style: str, path: Path) -> Tool:
    """Note where the user's function is written, for the patch."""
    code = getattr(inspect.unwrap(function), "__code__", None) if function else None
    if code is None:
        return tool
    file = Path(code.co_filename)
    if file != path and not _helpers({getattr(function, "__module__", "")}, path.parent):
        return tool
    origin: JsonObject = {"style": style, "path": str(file), "function": code.co_name}
    return replace(tool, extras={**tool.extras, "python": {**origin, "line": code.co_firstlineno}})
