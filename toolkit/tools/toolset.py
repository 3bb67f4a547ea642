"""An immutable set of tools, and the edits that make a new one."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from toolkit.i18n import InputError, t
from toolkit.tools.schema import described_places
from toolkit.tools.tool import Tool, fingerprint


@dataclass(frozen=True)
class Edit:
    """New text for one tool. Whatever is not given stays as its source has it."""

    description: str | None = None
    # By the names of `described_places`: a top-level parameter's is its own.
    parameters: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def text_of(cls, tool: Tool) -> "Edit":
        """All of a tool's editable text."""
        places = described_places(tool.parameters)
        return cls(
            tool.description, {name: str(each.get("description", "")) for name, each in places.items()}
        )

    def __bool__(self) -> bool:
        return self.description is not None or bool(self.parameters)

    def __or__(self, other: "Edit") -> "Edit":
        """Both edits. Where both give a text, the other's wins."""
        description = self.description if other.description is None else other.description
        return Edit(description, {**self.parameters, **other.parameters})

    def only(self, other: "Edit") -> "Edit":
        """This edit's texts for the places where the other has one."""
        parameters = {name: text for name, text in self.parameters.items() if name in other.parameters}
        return Edit(None if other.description is None else self.description, parameters)

    def without(self, other: "Edit") -> "Edit":
        parameters = {name: text for name, text in self.parameters.items() if name not in other.parameters}
        return Edit(self.description if other.description is None else None, parameters)

    def beyond(self, tool: Tool) -> "Edit":
        """The part of this edit that changes the tool."""
        own = Edit.text_of(tool)
        return Edit(
            None if self.description == own.description else self.description,
            {name: text for name, text in self.parameters.items() if own.parameters.get(name, text) != text},
        )

    def apply(self, tool: Tool) -> Tool:
        description = tool.description if self.description is None else self.description
        parameters = tool.parameters
        if self.parameters:
            # Unlike `deepcopy`, this parts two parameters that were built from one object.
            parameters = json.loads(json.dumps(parameters))
            for name, place in described_places(parameters).items():
                if name in self.parameters:
                    place["description"] = self.parameters[name]
        return replace(tool, description=description, parameters=parameters)


class Toolset:
    """Tools in the order in which a model is shown them."""

    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        listed = list(tools)
        self._by_name = {tool.name: tool for tool in listed}
        if len(self._by_name) < len(listed):
            [(name, _)] = Counter(tool.name for tool in listed).most_common(1)
            raise InputError(t("tools.duplicate_name", name=name))

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Tool:
        return self._by_name[name]

    def get(self, name: str) -> Tool | None:
        return self._by_name.get(name)

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    @cached_property
    def version(self) -> str:
        """Equal for toolsets that read the same to a model."""
        instructions = dict.fromkeys(tool.instructions for tool in self if tool.instructions)
        return fingerprint([*(tool.definition for tool in self), *instructions])

    def only(self, names: Collection[str]) -> "Toolset":
        return Toolset(tool for tool in self if tool.name in names)

    def without(self, names: Collection[str]) -> "Toolset":
        return Toolset(tool for tool in self if tool.name not in names)

    def edited(self, edits: Mapping[str, Edit]) -> "Toolset":
        return Toolset(edits[tool.name].apply(tool) if tool.name in edits else tool for tool in self)
