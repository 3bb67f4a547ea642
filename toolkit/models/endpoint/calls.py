"""Putting streamed pieces together into calls, whatever a provider does with indexes, ids and names."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from toolkit.i18n import t
from toolkit.models.base import ModelError
from toolkit.models.endpoint.offer import Offer
from toolkit.models.events import CallBegun
from toolkit.models.json_text import argument_objects
from toolkit.tools.tool import JsonObject

MAX_CALLS = 128


@dataclass
class Draft:
    """A call as the provider has written it so far."""

    index: object = None
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    extra: JsonObject = field(default_factory=dict)

    @property
    def arguments(self) -> str:
        return "".join(self.pieces).strip()

    @property
    def is_complete(self) -> bool:
        return bool(self.arguments) and argument_objects(self.arguments) is not None


class Drafts:
    def __init__(self, offer: Offer) -> None:
        self.all: list[Draft] = []
        self._offer = offer
        self._announced = 0

    def add(self, entry: JsonObject) -> None:
        """Take one entry of `delta.tool_calls`. A blank field counts as absent."""
        function = entry.get("function") or {}
        id_, name = str(entry.get("id") or "").strip(), str(function.get("name") or "")
        written = function.get("arguments")
        piece = "" if written is None else written if isinstance(written, str) else json.dumps(written)
        index = entry.get("index")
        draft = self._continued(index, id_, name, piece)
        if draft is None:
            self.all.append(draft := Draft(index))
            check_call_count(len(self.all))
        draft.id = draft.id or id_
        if name:
            draft.name = self._joined(draft.name, name)
        if piece:
            draft.pieces.append(piece)
        if isinstance(extra := entry.get("extra_content"), dict):
            draft.extra |= extra

    def begun(self) -> Iterator[CallBegun]:
        """The calls whose names have become whole since the last look, in order."""
        for draft in self.all[self._announced :]:
            has_moved_on = draft.pieces or "<|" in draft.name
            if not (self._offer.has(draft.name) and (has_moved_on or not self._offer.could_grow(draft.name))):
                return
            self._announced += 1
            yield CallBegun(self._offer.own_name(draft.name))

    def _continued(self, index: object, id_: str, name: str, piece: str) -> Draft | None:
        at_index = [draft for draft in self.all if index is None or draft.index == index]
        if not at_index:
            # Some gateways number the pieces instead of the calls.
            is_loose_piece = self.all and not name and id_ in ("", self.all[-1].id)
            return self.all[-1] if is_loose_piece and not self.all[-1].is_complete else None
        draft = next((each for each in reversed(at_index) if id_ and each.id == id_), at_index[-1])
        if id_ and id_ != draft.id:
            if draft.id:
                return draft if piece and not name and not draft.is_complete else None
            if name and draft.is_complete:
                return None
        if not name or not draft.name or name == draft.name or self._leads_to_a_tool(draft.name + name):
            return draft
        is_next = draft.is_complete or (self._offer.has(draft.name) and self._offer.has(name))
        return None if is_next and (draft.pieces or not name.startswith(draft.name)) else draft

    def _joined(self, name: str, piece: str) -> str:
        if name and not self._offer.has(name) and self._leads_to_a_tool(name + piece):
            return name + piece
        return piece if piece.startswith(name) else name + piece

    def _leads_to_a_tool(self, name: str) -> bool:
        return name in self._offer.by_wire_name or self._offer.could_grow(name)


def check_call_count(count: int) -> None:
    if count > MAX_CALLS:
        raise ModelError(t("endpoint.too_many_calls", limit=MAX_CALLS), "cut_off")
