"""Where models sent requests, by a digest of the whole request."""

import json
import time
from dataclasses import asdict

from toolkit.models.base import Route
from toolkit.models.events import Routed
from toolkit.store.database import Database
from toolkit.tools.tool import JsonObject, ToolCall

# A provider may change the model behind a name, so old replies lapse.
_KEPT_SECONDS = 30 * 24 * 3600
_TABLES = """
CREATE TABLE IF NOT EXISTS routes (
    workspace TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL, saved REAL NOT NULL,
    PRIMARY KEY (workspace, key));
CREATE INDEX IF NOT EXISTS routes_by_age ON routes (saved);
"""


class RouteStore:
    def __init__(self, database: Database, workspace: str) -> None:
        database.declare(_TABLES)
        database.execute("DELETE FROM routes WHERE saved < ?", [time.time() - _KEPT_SECONDS])
        self._database = database
        self._workspace = workspace

    def get(self, key: str, since: float = 0.0) -> Route | None:
        sql = "SELECT body FROM routes WHERE workspace = ? AND key = ? AND saved >= ?"
        for (body,) in self._database.rows(sql, [self._workspace, key, since]):
            calls, scores = json.loads(body)
            return Route(tuple(ToolCall(**call) for call in calls), _scores(scores))
        return None

    def put(self, key: str, route: Route) -> None:
        body = json.dumps([list(map(asdict, route.calls)), route.scores and asdict(route.scores)])
        sql = "INSERT OR REPLACE INTO routes VALUES (?, ?, ?, ?)"
        self._database.execute(sql, [self._workspace, key, body, time.time()])


def _scores(saved: JsonObject | None) -> Routed | None:
    return Routed(saved["probabilities"], saved["no_tool"], _scores(saved["raw"])) if saved else None
