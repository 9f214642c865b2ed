"""Stores trials: the plan and the bars first, then each replay as it comes, then the counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import bindparam, delete, func, insert, update
from sqlmodel import Session, col, select

from gradeloop.records.instructions import Version
from gradeloop.records.model_calls import PromptTurn, Usage
from gradeloop.records.results import FailureReason, Result
from gradeloop.records.runs import Run
from gradeloop.records.trials import Bar, TrialTally
from gradeloop.store.tables import HAS_TEXT, NEWEST_FIRST, EntryRow, ReplayRow, RunRow, TrialRow

# The arm of the active instructions. Every other arm has its candidate's number.
ACTIVE = 0
_NOTHING = Usage()


@dataclass(frozen=True, slots=True)
class TrialPlan:
    # Draws the runs, and the order of the arms on each.
    seed: int
    # The model or the function that replays.
    through: str
    # A hash of the settings that replays and their grading depend on.
    setup: str
    # What a reader should know about the drawn runs.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Trial:
    key: int
    assistant: str
    base: int
    plan: TrialPlan
    started_at: datetime
    finished_at: datetime | None
    # By candidate. The tallies come when the trial finishes.
    bars: dict[int, Bar]
    tallies: dict[int, TrialTally]


@dataclass(frozen=True, slots=True)
class ReplayState:
    """How far one replay has come."""

    # The model's turns so far, each of which is paid for once.
    steps: tuple[PromptTurn, ...] = ()
    replayed: Run | None = None
    # Why the instructions could not be filled, so that nothing was replayed.
    unfilled: str | None = None
    result: Result | None = None
    error: str | None = None
    # Set where the error is a model's.
    reason: FailureReason | None = None
    # How often an error that may be this run's own has come.
    tries: int = 0
    spent: Usage = _NOTHING
    # A function's replay that should have reached a stub and did not, so that it may really have sent.
    missed_stub: bool = False

    @property
    def settled(self) -> bool:
        return self.unfilled is not None or self.result is not None


@dataclass(frozen=True, slots=True)
class Replay:
    """One arm on one recorded run. Replays are made in the order of their places."""

    trial: int
    place: int
    run: int
    run_id: str
    arm: int
    # How many readers the recorded run wrote to. None where it says that no message was due.
    owed: int | None
    outcome: ReplayState


_PLAN, _BAR, _TALLY, _OUTCOME = (
    TypeAdapter(TrialPlan),
    TypeAdapter(Bar),
    TypeAdapter(TrialTally),
    TypeAdapter(ReplayState),
)
# Built once: a page asks for it several times for each candidate.
_ENTERED = select(EntryRow.trial).where(col(EntryRow.candidate).in_(bindparam("candidates", expanding=True)))
_TRIALS_OF = select(TrialRow).where(col(TrialRow.key).in_(_ENTERED)).order_by(col(TrialRow.key))


def add_trial(
    session: Session,
    base: Version,
    plan: TrialPlan,
    bars: Mapping[int, Bar],
    order: Sequence[tuple[int, int]],
    owed: Mapping[int, int | None],
    now: datetime,
) -> Trial:
    """Stores a planned trial. `order` has a run's key and an arm for each replay, and `owed` is by run."""
    row = TrialRow(assistant=base.assistant, base=base.number, plan=_PLAN.dump_python(plan), started_at=now)
    session.add(row)
    session.flush()
    entries = [{"candidate": number, "bar": _BAR.dump_python(bar)} for number, bar in bars.items()]
    if entries:
        session.connection().execute(insert(EntryRow).values(trial=row.key), entries)
    add_replays(session, row.key, order, owed)
    return _trial(session, row)


def add_replays(
    session: Session, trial: int, order: Sequence[tuple[int, int]], owed: Mapping[int, int | None]
) -> None:
    """Adds replays to be made, after those that the trial has."""
    last = session.exec(select(func.max(ReplayRow.place)).where(ReplayRow.trial == trial)).one()
    places = enumerate(order, start=0 if last is None else last + 1)
    if rows := [{"place": place, "run": run, "arm": arm, "owed": owed[run]} for place, (run, arm) in places]:
        session.connection().execute(insert(ReplayRow).values(trial=trial, outcome={}), rows)


def drop_trial(session: Session, trial: int) -> None:
    session.exec(delete(ReplayRow).where(col(ReplayRow.trial) == trial))
    session.exec(delete(EntryRow).where(col(EntryRow.trial) == trial))
    session.exec(delete(TrialRow).where(col(TrialRow.key) == trial))


def finish_trial(session: Session, trial: int, tallies: Mapping[int, TrialTally], now: datetime) -> None:
    session.exec(update(TrialRow).where(col(TrialRow.key) == trial).values(finished_at=now))
    for number, tally in tallies.items():
        entry = update(EntryRow).where(col(EntryRow.trial) == trial, col(EntryRow.candidate) == number)
        session.exec(entry.values(tally=_TALLY.dump_python(tally)))


def trials_of(session: Session, *candidates: int) -> list[Trial]:
    """Returns the trials that any of the candidates was in, oldest first."""
    rows = session.exec(_TRIALS_OF, params={"candidates": candidates}).all() if candidates else []
    return [_trial(session, row) for row in rows]


def replays_in(session: Session, trial: int) -> list[Replay]:
    query = select(ReplayRow, RunRow.id).join(RunRow).where(ReplayRow.trial == trial)
    return [
        Replay(trial, row.place, row.run, run_id, row.arm, row.owed, _OUTCOME.validate_python(row.outcome))
        for row, run_id in session.exec(query.order_by(col(ReplayRow.place)))
    ]


def save_outcome(session: Session, replay: Replay, outcome: ReplayState) -> None:
    row = update(ReplayRow).where(col(ReplayRow.trial) == replay.trial, col(ReplayRow.place) == replay.place)
    content = _OUTCOME.dump_python(outcome, exclude={"replayed"})
    content["replayed"] = outcome.replayed and outcome.replayed.content()
    session.exec(row.values(outcome=content))


def newest_run_keys(session: Session, assistant: str, limit: int) -> list[int]:
    query = select(RunRow.key).where(RunRow.assistant == assistant, HAS_TEXT).order_by(*NEWEST_FIRST)
    return list(session.exec(query.limit(limit)))


def _trial(session: Session, row: TrialRow) -> Trial:
    query = select(EntryRow).where(EntryRow.trial == row.key).order_by(col(EntryRow.candidate))
    entries = session.exec(query).all()
    return Trial(
        row.key,
        row.assistant,
        row.base,
        _PLAN.validate_python(row.plan),
        row.started_at,
        row.finished_at,
        {entry.candidate: _BAR.validate_python(entry.bar) for entry in entries},
        {entry.candidate: _TALLY.validate_python(entry.tally) for entry in entries if entry.tally},
    )
