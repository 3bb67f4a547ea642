"""All of one person's state. Their tabs share it, and their workers outlive any page."""

import threading
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace

from toolkit.agent.events import Decision, Event, Finished
from toolkit.agent.setup import Setup, default_system_prompt
from toolkit.agent.transcript import read_transcript
from toolkit.agent.turn import Turn
from toolkit.common.stop import spawn
from toolkit.lab.replay import Variant, replay_setup
from toolkit.store.call_log import CallLog
from toolkit.store.chats import ChatStore
from toolkit.store.database import OWNER, Database
from toolkit.store.drafts import DraftStore
from toolkit.store.progress import ProgressStore
from toolkit.store.settings import SettingsStore
from toolkit.tools.execute import execute
from toolkit.tools.sources import Source
from toolkit.tools.tool import ToolCall, ToolResult
from toolkit.workspace.chat import Chat
from toolkit.workspace.lab import Lab
from toolkit.workspace.lessons import Lessons
from toolkit.workspace.models import Models
from toolkit.workspace.reroute import IMPORTED, RerouteCheck
from toolkit.workspace.toolbox import Toolbox


class Workspace:
    def __init__(
        self,
        id: str,
        database: Database,
        log: CallLog,
        sources: Sequence[Source],
        models: Callable[[SettingsStore], Models],
    ) -> None:
        self.id = id
        self.is_student = id != OWNER
        self.database = database
        self.settings = SettingsStore(database, id)
        self.chats = ChatStore(database, id)
        self.drafts = DraftStore(database, id)
        self.toolbox = Toolbox(database, id, self.settings, sources)
        self.models = models(self.settings)
        self.lab = Lab(database, id)
        self.reroutes = RerouteCheck()
        self.lessons = Lessons(
            ProgressStore(database, id), self.models, self.toolbox, self.reroutes, self._note
        )
        self._log = log
        self._open: dict[str, Chat] = {}
        self._lock = threading.RLock()
        self._warmed: tuple[object, ...] = ()

    @property
    def system_prompt(self) -> str:
        saved = self.settings.current.system_prompt
        return default_system_prompt() if saved is None else saved

    def setup(self) -> Setup:
        """What a turn or a suite would run with now."""
        settings = self.settings.current
        return Setup(
            self.models.open(),
            self.toolbox.enabled(),
            self.system_prompt,
            settings.max_rounds,
            settings.trusted,
        )

    @property
    def is_working(self) -> bool:
        return self.lab.is_working or any(chat.is_working for chat in self._live_chats)

    def chat(self, chat_id: str | None = None) -> Chat:
        """One of this workspace's chats, or a new one when the id is not among them."""
        with self._lock:
            if chat_id in self._open:
                return self._open[chat_id]
            turns = self.chats.turns(chat_id) if chat_id else []
            return self._opened(chat_id if chat_id and turns else uuid.uuid4().hex, turns, self.setup)

    def progress(self, chat_id: str) -> list[object]:
        """Changes whenever another tab does something that a chat's page shows."""
        with self._lock:
            chats = [chat for id, chat in self._open.items() if id.partition("/")[0] == chat_id]
        shown = [chat.progress for chat in chats if chat.turns]
        return [shown, self.drafts.all(), self.settings.current, list(self.toolbox.uploads)]

    def ask(self, chat: Chat, prompt: str, files: Sequence[str] = ()) -> None:
        self.reroutes.give_way()
        chat.ask(prompt, files)

    def always_allow(self, chat: Chat, name: str, decision: Decision) -> None:
        if tool := self.toolbox.enabled().get(name):
            self.settings.change(trusted={**self.settings.current.trusted, tool.trust_key: name})
        chat.decide(decision)

    def run_by_hand(self, call: ToolCall) -> ToolResult:
        """The user's click is the approval."""
        result = execute(call, self.toolbox.edited())
        # The result may quote an upload, and there is no chat whose deletion would take it out of the log.
        self._log.write(call, replace(result, data=None, error=result.cause))
        return result

    def import_chat(self, file_name: str, data: bytes) -> str:
        """Save an exported chat as a new one, and return its id."""
        title, turns = read_transcript(data, file_name)
        id = uuid.uuid4().hex
        with self.database.transaction():
            for turn in turns:
                for event in turn.events:
                    self.chats.append(id, IMPORTED + turn.id, event)
            self.chats.rename(id, title)
        return id

    def delete_chat(self, chat_id: str) -> None:
        for id in [id for id in list(self._open) if id.partition("/")[0] == chat_id]:
            self._open.pop(id).stop()
        self._erase(chat_id)

    def replay_of(self, chat: Chat, turn: Turn, variant: Variant | None = None) -> Chat:
        """A chat that follows the same history as the turn. It is empty until a replay is started."""
        id = f"{chat.id}/{turn.id}"
        with self._lock:
            if variant is None and id in self._open:
                return self._open[id]
            turns = [] if variant else self.chats.turns(id)
            context = chat.turns[: chat.turns.index(turn)]
            return self._opened(id, turns, lambda: self._replay_setup(turn, variant or Variant()), context)

    def replay(self, chat: Chat, turn: Turn, variant: Variant) -> None:
        """Ask a turn's question again, in place of any earlier replay of it."""
        self.discard_replay(chat, turn)
        self.ask(self.replay_of(chat, turn, variant), turn.prompt, turn.files)

    def discard_replay(self, chat: Chat, turn: Turn) -> None:
        replay = self.replay_of(chat, turn)
        replay.stop()
        self._erase(replay.id)
        del self._open[replay.id]

    def warm(self, chat: Chat, setup: Setup) -> None:
        """Let the model read ahead whenever its instructions or tools have changed."""
        state = (setup.model.identity, setup.tools.version, setup.system_prompt, self.models.is_on_hand)
        if state != self._warmed and not self.is_working:
            self._warmed = state
            earlier = [turn for turn in chat.turns if turn.finished]
            spawn(lambda: setup.warm(earlier))

    def close(self) -> None:
        self.reroutes.stop()
        self.lab.stop()
        for chat in self._live_chats:
            if chat.is_working:
                chat.stop()
        self.toolbox.close()

    @property
    def _live_chats(self) -> list[Chat]:
        return [*self._open.values(), *self.lessons.chats.values()]

    def _note(self, turn: Turn, event: Event) -> None:
        self._log.note(turn, event)
        if isinstance(event, Finished):
            self.drafts.forget(turn.id)

    def _erase(self, chat_id: str) -> None:
        turn_ids = self.chats.turn_ids(chat_id)
        self._log.forget(turn_ids)
        for turn_id in turn_ids:
            self.drafts.forget(turn_id)
        self.chats.delete(chat_id)

    def _replay_setup(self, turn: Turn, variant: Variant) -> Setup:
        return replay_setup(replace(self.setup(), model=self.models.open(variant.model)), turn, variant)

    def _opened(
        self, id: str, turns: list[Turn], setup: Callable[[], Setup], context: Sequence[Turn] = ()
    ) -> Chat:
        original, is_replay, _ = id.partition("/")

        def save(turn: Turn, event: Event) -> None:
            self.chats.append(id, turn.id, event, original if is_replay else None)
            self._note(turn, event)

        self._open[id] = Chat(id, turns, setup, save, context)
        return self._open[id]
