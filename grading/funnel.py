"""How many runs were recorded, captured, checked and judged, and why the rest were not."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from gradeloop.core.results import Check, Verdict
from gradeloop.core.statistics import Rate
from gradeloop.store.tallies import Tally

_CHECK_FAILURES = (Verdict.FAILED_RULES, Verdict.REJECTED_NUMBERS)


class Stage(IntEnum):
    RECORDED = 0
    CAPTURED = 1
    CHECKED = 2
    JUDGED = 3


@dataclass
class Funnel:
    reached: Counter[Stage] = field(default_factory=Counter)
    # For each stage, why runs that reached the one before did not reach it.
    lost: dict[Stage, Counter[str]] = field(default_factory=lambda: {stage: Counter() for stage in Stage})
    messages: int = 0
    failed_checks: int = 0
    # Runs that a rule failed without a message: they crashed, or their sends failed.
    failed_unsent: int = 0
    failed_judge: int = 0

    @property
    def check_failures(self) -> Rate:
        """Over the runs that code could check, so that no outage of a judge moves it and no crash hides."""
        return Rate(self.failed_checks, self.reached[Stage.CHECKED] + self.failed_unsent)

    @property
    def judge_failures(self) -> Rate:
        return Rate(self.failed_judge, self.reached[Stage.JUDGED])


def funnel_of(tallies: Iterable[Tally]) -> Funnel:
    funnel = Funnel()
    stopped_at = [0] * len(Stage)
    for tally in tallies:
        last, why = _last_stage(tally)
        stopped_at[last] += tally.runs
        if why:
            funnel.lost[Stage(last + 1)][why] += tally.runs
        funnel.messages += tally.messages
        if tally.verdict in _CHECK_FAILURES:
            funnel.failed_checks += tally.runs
            funnel.failed_unsent += 0 if tally.captured else tally.runs
        if tally.verdict is Verdict.FAIL:
            funnel.failed_judge += tally.runs
    funnel.reached.update({stage: runs for stage in Stage if (runs := sum(stopped_at[stage:]))})
    return funnel


def _last_stage(tally: Tally) -> tuple[Stage, str | None]:
    """The last stage that these runs reached, and why they went no further."""
    if tally.verdict is None:
        return Stage.RECORDED, "not graded yet"
    why = f"{tally.verdict} ({tally.reason})" if tally.reason else str(tally.verdict)
    if not tally.captured:
        causes = [check for check in (Check.RUN_FAILED, Check.SEND_FAILED) if check in tally.checks]
        return Stage.RECORDED, f"{why} ({causes[0]})" if causes else why
    if tally.verdict is Verdict.HARNESS_BROKEN:
        return Stage.CAPTURED, why
    if tally.verdict in (Verdict.PASS, Verdict.FAIL):
        return Stage.JUDGED, None
    return Stage.CHECKED, tally.reason or why
