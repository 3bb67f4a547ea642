"""Who may come in. Rights come from a link's secret, never from where a visitor connects from."""

import secrets
import socket
import time
import unicodedata
from collections import deque
from contextlib import suppress
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from toolkit.store.classroom import ClassStore
from toolkit.store.database import OWNER

MAX_STUDENTS = 100
MAX_GUESSES = 10
_GUESS_WINDOW_SECONDS = 60
# No 0, O, 1, I or L: the code is read off a projector. No vowel, 3 or 4, so that it spells no word.
_CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ256789"
_CODE_LENGTH = 8
_TEACHER_MARK = "teacher."

Reason = Literal["wrong", "too_many_guesses", "closed"]


class TurnedAway(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Door:
    """The code and the teacher's key are new at each launch. Students who have joined stay in."""

    def __init__(self, store: ClassStore, url: str) -> None:
        self.url = url.rstrip("/")
        self.code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
        self._teacher_key = secrets.token_urlsafe(24)
        self._teacher_token = _TEACHER_MARK + self._teacher_key
        self._store = store
        self._wrong_guesses: deque[tuple[float, str]] = deque()

    @property
    def join_link(self) -> str:
        return f"{self.url}/join?code={self.code}"

    def teacher_link(self, url: str) -> str:
        return f"{url}/join?teacher={self._teacher_key}"

    def answers_to(self, host_name: str) -> bool:
        """Any address, but only known names: another name may be a site that has rebound its DNS."""
        with suppress(ValueError):
            return bool(ip_address(host_name))
        own = socket.gethostname().lower()
        return host_name in (own, f"{own}.local", urlsplit(self.url).hostname)

    def workspace_of(self, token: str) -> str | None:
        return OWNER if _matches(token, self._teacher_token) else self._store.workspace_of(token)

    def admit_teacher(self, key: str) -> str | None:
        """The key is too long to guess, so wrong ones are not counted and cannot lock the teacher out."""
        return self._teacher_token if _matches(key, self._teacher_key) else None

    def admit(self, address: str, held: str, code: str, name: str = "") -> str:
        """The token for a visitor who gave the code. A token that they hold stays theirs."""
        now = time.monotonic()
        while self._wrong_guesses and self._wrong_guesses[0][0] < now - _GUESS_WINDOW_SECONDS:
            self._wrong_guesses.popleft()
        if self.workspace_of(held):
            return held
        if sum(guesser == address for _, guesser in self._wrong_guesses) >= MAX_GUESSES:
            raise TurnedAway("too_many_guesses")
        # A Chinese keyboard may type full-width letters.
        letters = filter(str.isalnum, unicodedata.normalize("NFKC", code).upper())
        if not _matches("".join(letters), self.code):
            self._wrong_guesses.append((now, address))
            raise TurnedAway("wrong")
        if not self._store.rule("open", True) or len(self._store.students()) >= MAX_STUDENTS:
            raise TurnedAway("closed")
        return self._store.enrol(name)


def is_teacher_token(token: str) -> bool:
    """By its look alone, so also one from an earlier launch. It gives no rights."""
    return token.startswith(_TEACHER_MARK)


def _matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
