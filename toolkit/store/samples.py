"""The lab's cache: models' replies, by a digest of the whole request."""

import json
import time
from collections.abc import Iterable

from toolkit.agent.events import decode, encode
from toolkit.lab.runner import Detail, Sample
from toolkit.models.events import Reply, Routed
from toolkit.store.database import Database

# A provider may change the model behind a name, so old replies lapse.
_KEPT_SECONDS = 30 * 24 * 3600


class SampleStore:
    def __init__(self, database: Database, workspace: str) -> None:
        database.execute("DELETE FROM samples WHERE received < ?", [time.time() - _KEPT_SECONDS])
        self._database = database
        self._workspace = workspace

    def get(self, key: str) -> Sample | None:
        sql = "SELECT body, received FROM samples WHERE workspace = ? AND key = ? AND received >= ?"
        for body, received in self._database.rows(sql, [self._workspace, key, time.time() - _KEPT_SECONDS]):
            saved = json.loads(body)
            reply, scores = decode(saved["reply"]), saved["scores"] and decode(saved["scores"])
            assert isinstance(reply, Reply) and isinstance(scores, Routed | None)
            return Sample(reply, scores, Detail(saved["detail"]), saved["seconds"], received)
        return None

    def put(self, key: str, sample: Sample) -> None:
        events = {"reply": encode(sample.reply), "scores": sample.scores and encode(sample.scores)}
        body = json.dumps({**events, "detail": sample.detail, "seconds": sample.seconds})
        sql = "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?)"
        self._database.execute(sql, [self._workspace, key, body, sample.received])

    def forget(self, prompt_digests: Iterable[str]) -> None:
        """A key begins with the digest of its prompt."""
        sql = "DELETE FROM samples WHERE workspace = ? AND key BETWEEN ? AND ?"
        for digest in prompt_digests:
            self._database.execute(sql, [self._workspace, digest, f"{digest}~"])

    def clear(self) -> None:
        self._database.execute("DELETE FROM samples WHERE workspace = ?", [self._workspace])
