import random

import pytest

from benchmarks.verdict_simulation import alike, verdicts
from toolkit.lab.cases import Case
from toolkit.lab.comparison import Comparison, size_warning
from toolkit.lab.results import Result
from toolkit.lab.statistics import interval, p_value, verdict


def test_known_values():
    assert p_value(5, 1) == pytest.approx(14 / 64)
    assert p_value(0, 0) == p_value(3, 3) == 1
    assert p_value(5000, 4000) < 1e-20
    assert interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert [verdict(5, 0), verdict(6, 0), verdict(0, 6)] == ["unclear", "better", "worse"]


def test_equal_toolsets_seldom_get_a_verdict():
    assert verdicts(alike(0.5), alike(0.5), 1, 1500, random.Random(1))["unclear"] >= 0.95


def test_a_gain_of_twenty_points_is_usually_found():
    assert verdicts(alike(0.4), alike(0.6), 1, 1500, random.Random(1))["better"] >= 0.8


def test_copies_of_a_case_and_failed_requests_are_no_evidence():
    cases = [Case("same", "a")] * 20 + [Case(str(n), "a") for n in range(20)]
    before = [Result(case, "missed_call" if case.prompt == "same" else "error") for case in cases]
    comparison = Comparison.of(before, [Result(case, "correct") for case in cases])
    assert (comparison.paired, len(comparison.fixed), comparison.verdict) == (1, 1, "unclear")
    assert "unclear" in size_warning(cases[:24])
    assert not size_warning(cases[:25])
