"""`evaluate`: a suite, for Python programs and their tests."""

import os
from collections.abc import Iterable
from dataclasses import fields

from toolkit.agent.agent import Agent
from toolkit.i18n import InputError, t
from toolkit.lab.case_files import cases_from_records, load_cases
from toolkit.lab.cases import for_tools
from toolkit.lab.reports import Report
from toolkit.lab.run import Run
from toolkit.lab.runner import Runner
from toolkit.lab.suite import MAX_REPEATS, Suite
from toolkit.lab.text_report import text_report
from toolkit.models.base import ModelError
from toolkit.tools.tool import JsonObject


class _PrintableRun(Run):
    """A failed assertion shows its report."""

    def __str__(self) -> str:
        return text_report([Report(self)])

    __repr__ = __str__


def evaluate(
    cases: str | os.PathLike[str] | Iterable[JsonObject],
    agent: Agent | None = None,
    *,
    repeats: int = 1,
    concurrency: int | None = None,
) -> Run:
    """Run cases on an agent's model, tools and system prompt. No tool runs, and nothing is cached.

    A request that fails raises `ModelError`, so a test never passes on part of its cases.

    Args:
        cases: A cases file, or a dictionary for each case.
        agent: The default is `Agent()`.
        repeats: How many times to ask each case. The majority decides.
        concurrency: How many requests to send at once.
    """
    if not 1 <= repeats <= MAX_REPEATS:
        raise InputError(f"repeats: {t('cli.whole_number', least=1, most=MAX_REPEATS, value=repeats)}")
    if isinstance(cases, str | os.PathLike):
        listed = load_cases(os.fspath(cases))
    else:
        listed = list(cases_from_records(enumerate(cases, 1)))
    setup = (agent or Agent()).setup
    run = Suite(for_tools(listed, setup.tools.names), repeats).run(setup, Runner(concurrency=concurrency))
    if error := next((result.error for result in run.results if result.error), None):
        total = len(run.summary.results)
        raise ModelError(t("lab.run.most_failed", count=run.summary.errors, total=total, error=error))
    return _PrintableRun(*(getattr(run, each.name) for each in fields(run)))
