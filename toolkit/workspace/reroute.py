"""Finding, in the background, which past turns would route differently now. No tool runs."""

from collections.abc import Sequence

from toolkit.agent.setup import Setup
from toolkit.agent.turn import Turn
from toolkit.common.stop import Stop, Stopped
from toolkit.common.worker import Worker
from toolkit.lab.replay import is_outdated

# An imported turn's id starts with this. Its tools were someone else's, so no edit here bears on it.
IMPORTED = "imported-"
# The tools that a first reply calls, or why there was none.
Reroute = list[str] | Exception


class RerouteCheck:
    def __init__(self) -> None:
        self._state: tuple[str, ...] = ()
        self._outcomes: dict[str, Reroute] = {}
        # In memory only, so that a deleted chat leaves nothing behind.
        self._by_state: dict[tuple[str, ...], dict[str, Reroute]] = {}
        self._worker = Worker()
        # By the user, so it waits for a click or a new edit.
        self.was_stopped = False

    @property
    def is_working(self) -> bool:
        return self._worker.is_working and not self._worker.is_stopping

    def follow(self, setup: Setup) -> None:
        """Go on from what was found for this model, tools and instructions. Failures are tried again."""
        state = (setup.model.identity, setup.tools.version, setup.system_prompt)
        if state != self._state:
            self._worker.stop()
            known = self._by_state.get(state, {}).copy()
            self._outcomes = {id: each for id, each in known.items() if isinstance(each, list)}
            self._by_state[state] = self._outcomes
            self._state, self.was_stopped = state, False

    def outcome(self, turn: Turn) -> Reroute | None:
        """The tools that the turn's first reply would call now, if that has been checked."""
        return self._outcomes.get(turn.id)

    def unchecked(self, turns: Sequence[Turn], setup: Setup) -> list[Turn]:
        own = (turn for turn in turns if not turn.id.startswith(IMPORTED))
        return [turn for turn in own if turn.id not in self._outcomes and is_outdated(turn, setup)]

    def start(self, turns: Sequence[Turn], history: Sequence[Turn], setup: Setup) -> None:
        self._worker.stop()
        outcomes, self.was_stopped = self._outcomes, False

        def work(stop: Stop) -> None:
            for turn in reversed([turn for turn in turns if turn.id not in outcomes]):
                stop.check()
                try:
                    request = setup.first_request(turn.prompt, history[: history.index(turn)])
                    route = setup.model.route(request, stop)
                    outcomes[turn.id] = [call.name for call in route.calls]
                except Stopped:
                    raise
                except Exception as error:
                    outcomes[turn.id] = error

        self._worker.start(work)

    def stop(self) -> None:
        self.was_stopped = True
        self.give_way()

    def give_way(self) -> None:
        """Free the model for now."""
        self._worker.stop()
