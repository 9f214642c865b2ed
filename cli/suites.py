"""`suites`: the guards' cases."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

from gradeloop.cli.terminal import say
from gradeloop.suites.built_in import KINDS, built_in_suites
from gradeloop.suites.runner import Outcome, run_case

Names = Annotated[str, Parameter(help=f"Only these suites: {', '.join(KINDS)}.")]


def suites(*names: Names) -> int:
    """Needs no settings, model or store. Exits with 1 if a case fails or a suite is empty."""
    chosen = built_in_suites(names)
    width = max(len(suite.name) for suite in chosen)
    everything: list[Outcome] = []
    for suite in chosen:
        outcomes = [run_case(filed) for filed in suite.cases]
        failures = [outcome for outcome in outcomes if not outcome.passed]
        say(f"{suite.name:{width}}  ", (_tally(outcomes), "red" if failures else "green"))
        for failure in failures:
            say(("  FAILED ", "red"), f"{failure.path}: {failure.name}")
            for line in failure.explanation():
                say(f"    {line}")
        everything += outcomes
    say(_tally(everything))
    return int(not all(outcome.passed for outcome in everything))


def _tally(outcomes: Sequence[Outcome]) -> str:
    passed = sum(outcome.passed for outcome in outcomes)
    return f"{passed} passed, {len(outcomes) - passed} failed"
