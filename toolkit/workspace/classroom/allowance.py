"""How many model requests a student may make."""

from dataclasses import dataclass

from toolkit.i18n import InputError, t
from toolkit.models.base import ModelError
from toolkit.store.classroom import ClassStore

_DEFAULT_LIMIT = 300


def request_limit(store: ClassStore) -> int:
    """Model requests for each student, until the teacher resets the count."""
    return int(store.rule("request_limit", _DEFAULT_LIMIT))


@dataclass(frozen=True)
class Allowance:
    store: ClassStore
    who: str

    def spend(self) -> None:
        limit = request_limit(self.store)
        if not self.store.spend(self.who, limit):
            raise ModelError(t("classroom.limit_reached", limit=limit), "quota")

    def refund(self) -> None:
        self.store.refund(self.who)

    def require(self, requests: int) -> None:
        """Work that would run out halfway is refused before any of it is charged."""
        student = self.store.student(self.who)
        left = max(0, request_limit(self.store) - (student.requests if student else 0))
        if left < requests:
            raise InputError(t("classroom.too_few_left", needed=requests, left=left))
