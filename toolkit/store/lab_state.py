"""What the user has set and left on the Lab page. A widget would forget it as soon as its tab is left."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from toolkit.lab.cases import Case
from toolkit.lab.explain import DEFAULT_SAMPLES
from toolkit.lab.suite import SHUFFLED_REPEATS, Suite
from toolkit.lab.tune import DEFAULT_BUDGET
from toolkit.models.choice import ModelChoice
from toolkit.store.database import Database
from toolkit.store.drafts import DraftStore

_KEY = "lab"


class GridPlace(NamedTuple):
    model: ModelChoice
    toolset: str


@dataclass(frozen=True)
class LabState:
    """Each field is stored under its own name. None stands for the page's default."""

    repeats: int = 1
    shuffled: bool = False
    fresh: bool = False
    prompt: str | None = None
    explained_tool: str | None = None
    samples: int = DEFAULT_SAMPLES
    # The label of the model that rewrites.
    writer: str | None = None
    budget: int = DEFAULT_BUDGET
    grid_models: list[ModelChoice] | None = None
    grid_toolsets: list[str] | None = None
    # By the key of its box.
    prices: dict[str, float | None] = field(default_factory=dict)
    # The id of each finished run of the latest grid.
    grid: list[tuple[GridPlace, int]] = field(default_factory=list)
    drafts: list[Case] = field(default_factory=list)
    # The keys of drafts, and the tools of rewrites, that the user has unticked.
    unticked: frozenset[str] = frozenset()

    def suite(self, cases: Sequence[Case]) -> Suite:
        return Suite(
            cases, SHUFFLED_REPEATS if self.shuffled and self.repeats == 1 else self.repeats, self.shuffled
        )


_ADAPTER = TypeAdapter(LabState)


class LabStateStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._drafts = DraftStore(database, workspace)
        self.current = _ADAPTER.validate_json(self._drafts.get(_KEY, "{}"))

    def change(self, **changes: Any) -> None:
        with self._database.transaction():
            changed = replace(self.current, **changes)
            self._drafts.save(_KEY, _ADAPTER.dump_json(changed, exclude_defaults=True).decode())
            self.current = changed
