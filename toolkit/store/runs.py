"""Finished runs of a suite."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields

from toolkit.agent.events import decode, encode
from toolkit.i18n import t
from toolkit.lab.cases import Case, prompt_digest, suite_version
from toolkit.lab.results import Choice, Metrics, Mistake, Result
from toolkit.lab.run import Run
from toolkit.store.database import Database
from toolkit.tools.tool import JsonObject, fingerprint

_GONE = "…"


@dataclass(frozen=True)
class RunEntry:
    id: int
    finished: float
    model: str
    protocol: str
    # `Run.version`, and that of its cases.
    version: str
    suite: str
    correct: int
    answered: int
    errors: int
    # Equal for runs that ask one model in the same way.
    series: str


class RunStore:
    def __init__(self, database: Database, workspace: str) -> None:
        self._database = database
        self._workspace = workspace

    def entries(self) -> list[RunEntry]:
        """The oldest first."""
        sql = (
            f"SELECT {', '.join(f.name for f in fields(RunEntry))} FROM runs WHERE workspace = ? ORDER BY id"
        )
        return [RunEntry(*row) for row in self._database.rows(sql, [self._workspace])]

    def get(self, run_id: int) -> Run:
        saved = self._body(run_id)
        return Run(**{**saved, "results": [_result(result) for result in saved["results"]]})

    def save(self, run: Run) -> int:
        saved = {each.name: getattr(run, each.name) for each in fields(run)}
        body, summary = json.dumps({**saved, "results": list(map(_saved, run.results))}), run.summary
        labels = [
            run.finished,
            run.model,
            run.protocol,
            run.version,
            suite_version(r.case for r in run.results),
        ]
        series = fingerprint([run.model_identity, run.repeats, run.shuffled])
        return self._database.execute(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [self._workspace, *labels, summary.correct, summary.answered, summary.errors, series, body],
        )

    def blank(self, prompt_digests: Collection[str], kept: Iterable[Case]) -> None:
        """Take the text out of every result for these prompts, unless its case is still kept."""
        kept_keys = {case.key for case in kept}
        for entry in self.entries():
            saved = self._body(entry.id)
            quoting = [r for r in saved["results"] if prompt_digest(r["case"]["prompt"]) in prompt_digests]
            for result in quoting:
                if (case := Case(**result["case"])).key not in kept_keys:
                    result |= _blank(case, result)
            if quoting:
                self._database.execute("UPDATE runs SET body = ? WHERE id = ?", [json.dumps(saved), entry.id])

    def clear(self) -> None:
        self._database.execute("DELETE FROM runs WHERE workspace = ?", [self._workspace])

    def _body(self, run_id: int) -> JsonObject:
        sql = "SELECT body FROM runs WHERE workspace = ? AND id = ?"
        [(body,)] = self._database.rows(sql, [self._workspace, run_id])
        return dict(json.loads(body))


def _blank(case: Case, result: JsonObject) -> JsonObject:
    """It stays the same kind of case, and the mark in its prompt still pairs it across runs."""
    stand_in = Case(
        t("lab.cases.deleted", mark=case.key[:8]),
        case.expected,
        case.arguments and {_GONE: _GONE},
        case.model_labelled,
        forbidden=case.forbidden,
        answer=case.answer and _GONE,
    )
    arguments: list[JsonObject] = [{} for _ in result.get("arguments", ())]
    return {"case": stand_in.record, "arguments": arguments, "events": [], "mistake": None, "error": ""}


def _saved(result: Result) -> JsonObject:
    return {
        **vars(result),
        "case": result.case.record,
        "mistake": result.mistake and vars(result.mistake),
        "events": list(map(encode, result.events)),
        "metrics": vars(result.metrics),
    }


def _result(saved: JsonObject) -> Result:
    read: JsonObject = {
        **{name: tuple(saved.get(name, ())) for name in ("routed", "arguments", "shortlist")},
        "case": Case(**saved["case"]),
        "choices": tuple(Choice(tuple(aim), tuple(routed)) for aim, routed in saved["choices"]),
        "mistake": Mistake(**saved["mistake"]) if saved.get("mistake") else None,
        "events": tuple(map(decode, saved.get("events", ()))),
        "metrics": Metrics(**saved.get("metrics", {})),
    }
    return Result(**(saved | read))
