"""Everything that a turn runs with, and the requests that follow from it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from toolkit.agent.events import Offered, RoundBegun
from toolkit.agent.history import fit
from toolkit.agent.turn import Round, Turn
from toolkit.common.stop import Stop
from toolkit.i18n import t
from toolkit.models.base import Model, ModelError, Request
from toolkit.models.embedded.meaning import encoder
from toolkit.models.events import Progress
from toolkit.models.shortlist import shortlist, takes_all
from toolkit.tools.instructions import instructed_prompt
from toolkit.tools.tool import ToolResult
from toolkit.tools.toolset import Toolset

DEFAULT_MAX_ROUNDS = 8
MAX_ROUNDS = 50
_MAX_REPLY_TOKENS = 4096


def default_system_prompt() -> str:
    return t("agent.system_prompt")


@dataclass(frozen=True)
class Setup:
    model: Model
    tools: Toolset
    system_prompt: str = field(default_factory=default_system_prompt)
    max_rounds: int = DEFAULT_MAX_ROUNDS
    # The `trust_key` of each tool that the user always allows.
    trusted: Collection[str] = frozenset()
    # Results that a replay reuses, by the call's `signature`.
    recorded: Mapping[str, ToolResult] = field(default_factory=dict)

    def prepare(self, stop: Stop) -> Iterator[Progress]:
        """Download and load what a shortlist needs, if there will be one."""
        return iter(()) if takes_all(self.tools, self.model) else encoder().prepare(stop)

    def tools_for(self, prompt: str, earlier: Sequence[Turn] = (), rounds: Sequence[Round] = ()) -> Toolset:
        """The tools to offer after these rounds: all of them, or a shortlist."""
        results = [" ".join(step.result.text for step in round_.steps if step.result) for round_ in rounds]
        return shortlist(self.tools, self.model, prompt, earlier[-1].prompt if earlier else "", results)

    def offer(self, tools: Toolset) -> Offered:
        return Offered(
            model=self.model.name,
            protocol=self.model.protocol,
            system_prompt=instructed_prompt(self.system_prompt, tools),
            definitions=tuple(tool.definition for tool in tools),
            tools_available=len(self.tools),
            toolset_version=self.tools.version,
        )

    def request(
        self, turn: Turn | None, earlier: Sequence[Turn], tools: Toolset
    ) -> tuple[Request, RoundBegun]:
        """The turn's next request, and what gave way to fit it in the model's window."""
        window = self.model.window
        room = window - min(window // 4, _MAX_REPLY_TOKENS) - sum(map(self.model.tool_tokens, tools))
        messages, begun = fit(instructed_prompt(self.system_prompt, tools), earlier, turn, room)
        return Request(messages, tools), begun

    def first_request(self, prompt: str, earlier: Sequence[Turn] = ()) -> Request:
        """What the model would be sent first if this prompt were asked now."""
        turn = Turn()
        turn.prompt = prompt
        return self.request(turn, earlier, self.tools_for(prompt, earlier))[0]

    def warm(self, earlier: Sequence[Turn] = ()) -> None:
        """Let the model get ready for the next question. With a shortlist, its tools are not known yet."""
        tools = self.tools if takes_all(self.tools, self.model) else Toolset()
        with suppress(ModelError):  # The question itself will report it.
            self.model.warm(self.request(None, earlier, tools)[0])
