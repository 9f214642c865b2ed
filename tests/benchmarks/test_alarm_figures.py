"""A quick version of benchmarks/alarms.py."""

from pathlib import Path
from runpy import run_path
from statistics import fmean
from types import SimpleNamespace

import pytest

benchmark = SimpleNamespace(**run_path(str(Path(__file__).parents[2] / "benchmarks" / "alarms.py")))


def test_a_rise_from_five_to_fifteen_percent_alarms_within_sixty_runs_on_average():
    assert fmean(benchmark.delays(0.05, 0.15, history=1000, tries=200)) < 60


@pytest.mark.parametrize("chance", [0.01, 0.05, 0.5])
def test_steady_runs_raise_at_most_one_false_alarm_in_a_thousand(chance):
    assert 0.2 < benchmark.false_alarms(chance, runs=2000, assistants=75).value <= 1


def test_a_version_with_three_times_the_failures_is_nearly_always_called_worse():
    assert len(benchmark.runs_to_notice(0.05, 0.15, old=1000, new=300, tries=40, each=10)) >= 38
