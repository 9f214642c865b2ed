"""Erases recorded text from rows, and records each erasure. Ids, hashes and counts stay."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from gradeloop.core.recipients import recipients_of
from gradeloop.records.erased import ERASED, erased_result, erased_run, without_texts
from gradeloop.records.false_alarms import markables
from gradeloop.records.instructions import CandidateStatus, Source
from gradeloop.records.mentions import Mentions
from gradeloop.records.results import Message, Result
from gradeloop.store.db.bulk import update_rows
from gradeloop.store.db.engine import Store
from gradeloop.store.instructions.trials import ReplayState, replays_in, save_outcome
from gradeloop.store.runs.counts import recounting
from gradeloop.store.runs.facets import add_facets, drop_facets, result_facets, tag_facets
from gradeloop.store.runs.feedback import erase_feedback
from gradeloop.store.runs.masked_ids import forget_masked_ids
from gradeloop.store.runs.records import RESULT, runs_by_key
from gradeloop.store.tables import (
    CandidateRow,
    ContentRow,
    DiagnosisRow,
    ErasureRow,
    ExchangeRow,
    FalseAlarmRow,
    FeedbackRow,
    FitRow,
    GradingRow,
    LabelRow,
    RepairRow,
    ReplayRow,
    RunRow,
    TraceRow,
    TrialRow,
    every_table,
)

# The keys of a repair's record under which a run's text may stand.
_REPAIR_TEXT_KEYS = ("traceback", "output", "messages", "reason", "why", "diff")


@dataclass(frozen=True)
class Eraser:
    """Erases rows of each kind: for `forget` if it has a recipient, and for `prune` if not."""

    session: Session
    recipient: Mentions
    # Those of its spellings that are looked for in any text.
    unmistakable: Mentions
    now: datetime

    def runs(self, keys: Sequence[int]) -> None:
        """Erases runs with their gradings, false alarms, feedback and facets.

        `forget` leaves the other recipients, and `prune` leaves the tags.
        """
        connection, gradings = self.session.connection(), gradings_of(self.session, keys)
        contents, results, rows, facets = [], [], [], []
        for stored in runs_by_key(self.session, keys):
            run, current = erased_run(stored.run, keep_tags=not self.recipient), None
            for key, result in gradings[stored.key].items():
                if key == stored.grading:
                    erased = current = erased_result(result, self._other_recipients)
                else:
                    erased = erased_result(result, _unnamed)
                dumped = RESULT.dump_python(erased, exclude_defaults=True)
                results.append({"key": key, "result": dumped | self._capture_gaps_in(dumped)})
            gaps = current.blind_spots if current else ()
            gap = self.unmistakable.erased_from(gaps[0].detail) if gaps else None
            rows.append({"key": stored.key, "blind_spot": gap, "erased_at": stored.erased_at or self.now})
            contents.append({"run": stored.key, "content": run.content()})
            named = {(name, value) for name, value in result_facets(current) if value != ERASED}
            facets.append((stored.key, stored.started_at, named | tag_facets(run.tags)))
        update_rows(connection, ContentRow, contents, by=["run"])
        update_rows(connection, GradingRow, results, by=["key"])
        with recounting(connection, keys):
            update_rows(connection, RunRow, rows, by=["key"])
        drop_facets(connection, keys)
        add_facets(connection, facets)
        self._false_alarms(gradings)
        # Someone may have labelled one of the runs since the erasure was planned.
        labelled = update(LabelRow).where(col(LabelRow.run).in_(keys), col(LabelRow.erased_at).is_(None))
        connection.execute(labelled.values(content={}, erased_at=self.now))
        self._traces_where(col(TraceRow.run).in_(keys))
        run_ids = select(RunRow.id).where(col(RunRow.key).in_(keys))
        erase_feedback(self.session, col(FeedbackRow.run_id).in_(run_ids), self.now)
        if self.recipient:
            forget_masked_ids(self.session, keys)

    def feedback(self, keys: Sequence[int]) -> None:
        erase_feedback(self.session, col(FeedbackRow.key).in_(keys), self.now)

    def traces(self, ids: Sequence[str]) -> None:
        self._traces_where(col(TraceRow.id).in_(ids))

    def exchanges(self, keys: Sequence[int]) -> None:
        erased = {"prompt": {"system": ERASED, "user": ERASED, "schema": {}}, "reply": None, "detail": None}
        query = update(ExchangeRow).where(col(ExchangeRow.key).in_(keys))
        self.session.connection().execute(query.values(erased | {"erased_at": self.now}))

    def labels(self, keys: Sequence[tuple[str, str]]) -> None:
        for assistant, hash in keys:
            row = self.session.get_one(LabelRow, (assistant, hash))
            row.content, row.erased_at = {}, self.now

    def fits(self, keys: Sequence[tuple[str, str]]) -> None:
        for key in keys:
            row = self.session.get_one(FitRow, key)
            row.content, row.erased_at = {}, self.now

    def replays(self, pairs: Sequence[tuple[int, int]]) -> None:
        """Erases the replays of each (trial, run). A trial that is not finished goes on without the run."""
        for trial in sorted({trial for trial, _ in pairs}):
            runs = {run for number, run in pairs if number == trial}
            if self.session.get_one(TrialRow, trial).finished_at is None:
                of_trial = delete(ReplayRow).where(col(ReplayRow.trial) == trial)
                self.session.exec(of_trial.where(col(ReplayRow.run).in_(runs)))
            for replay in replays_in(self.session, trial):
                if replay.run in runs:
                    save_outcome(self.session, replay, erased_outcome(replay.outcome))

    def drafts(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            row = self.session.get_one(CandidateRow, number)
            row.draft = erased_draft(row, self.unmistakable)

    def diagnoses(self, numbers: Sequence[int]) -> None:
        self.session.exec(
            update(DiagnosisRow).where(col(DiagnosisRow.number).in_(numbers)).values(why=ERASED)
        )

    def repairs(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            row = self.session.get_one(RepairRow, number)
            row.record = erased_repair(row.record)

    def _other_recipients(self, message: Message) -> tuple[str, ...]:
        if not self.recipient or message.blocked:
            return _unnamed(message)
        return tuple(
            sorted({ERASED if self.recipient.are_in(name) else name for name in recipients_of(message.to)})
        )

    def _capture_gaps_in(self, result: dict[str, Any]) -> dict[str, Any]:
        """Erases the recipient from capture gaps. They name arguments, and a name can be an address."""
        names = result.keys() & {"detail", "blind_spots"}
        return {name: self.unmistakable.erased_from(result[name]) for name in sorted(names)}

    def _false_alarms(self, gradings: dict[int, dict[int, Result]]) -> None:
        """Erases false alarms' text, and gives each the fingerprint that its erased finding has."""
        rows = self.session.exec(select(FalseAlarmRow).where(col(FalseAlarmRow.run).in_(gradings))).all()
        taken = {(row.run, row.fingerprint) for row in rows}
        for row in rows:
            moved = {
                old.fingerprint: new.fingerprint
                for result in gradings[row.run].values()
                for old, new in zip(
                    markables(result), markables(erased_result(result, _unnamed)), strict=True
                )
            }
            fingerprint = moved.get(row.fingerprint, row.fingerprint)
            if (row.run, fingerprint) not in taken:
                taken.add((row.run, fingerprint))
                row.fingerprint = fingerprint
            row.quote, row.reason = "", row.reason and ERASED

    def _traces_where(self, condition: Any) -> None:
        query = update(TraceRow).where(condition, col(TraceRow.erased_at).is_(None))
        self.session.connection().execute(query.values(spans=[], marks=None, erased_at=self.now))


def gradings_of(session: Session, runs: Collection[int]) -> dict[int, dict[int, Result]]:
    """Returns every result of these runs, by run and then by the grading's key."""
    query = select(GradingRow.run, GradingRow.key, GradingRow.result).where(col(GradingRow.run).in_(runs))
    gradings: dict[int, dict[int, Result]] = defaultdict(dict)
    for run, key, result in session.exec(query):
        gradings[run][key] = RESULT.validate_python(result)
    return gradings


def erased_outcome(outcome: ReplayState) -> ReplayState:
    """Returns a replay without its text. Recipients become numbers, since a trial compares their count."""
    numbers: dict[str, int] = {}

    def numbered(message: Message) -> tuple[str, ...]:
        readers = sorted(recipients_of(message.to))
        return tuple(f"{ERASED} {numbers.setdefault(reader, len(numbers) + 1)}" for reader in readers)

    run = outcome.replayed
    return replace(
        outcome,
        steps=(),
        replayed=run and erased_run(run, keep_tags=False).model_copy(update={"reply": run.reply and ERASED}),
        unfilled=outcome.unfilled and ERASED,
        result=outcome.result and erased_result(outcome.result, numbered),
        error=outcome.error and ERASED,
    )


def erased_draft(row: CandidateRow, recipient: Mentions) -> dict[str, Any]:
    """Returns a draft without what a model or a guard may have quoted.

    One that could be promoted keeps its words.
    """
    is_refused = row.status == CandidateStatus.REFUSED
    erased_whole, without_recipient = (
        [],
        ["objections", "overridden", "override_reason", "title", "description"],
    )
    if is_refused:
        erased_whole += ["detail"]
        without_recipient += ["text", "contradictions"]
    if Source(row.source).may_quote_runs:
        erased_whole += ["why", "text", "find", "replace", "added"] if is_refused else ["why"]
    draft: dict[str, Any] = without_texts(row.draft, erased_whole)
    if draft.get("search"):
        draft["search"] = without_texts(draft["search"], ["find", "replace", "detail", "why_unscreened"])
    for key in draft.keys() & without_recipient:
        draft[key] = recipient.erased_from(draft[key])
    return draft


def erased_repair(record: dict[str, Any]) -> dict[str, Any]:
    erased: dict[str, Any] = without_texts(record, _REPAIR_TEXT_KEYS)
    return erased


def _unnamed(message: Message) -> tuple[str, ...]:
    return (ERASED,) if message.to else ()


@dataclass(frozen=True, slots=True)
class Request:
    kind: str
    assistant: str | None = None
    before: datetime | None = None


_UNFINISHED = col(ErasureRow.finished_at).is_(None)


def start_erasure(
    session: Session, request: Request, by: str, counts: Mapping[str, int], now: datetime
) -> None:
    session.add(
        ErasureRow(
            kind=request.kind,
            by=by,
            assistant=request.assistant,
            before=request.before,
            counts=dict(counts),
            started_at=now,
        )
    )


def has_unfinished_erasure(session: Session) -> bool:
    return session.exec(select(ErasureRow.key).where(_UNFINISHED).limit(1)).first() is not None


def finish_erasures(session: Session, now: datetime) -> None:
    session.exec(update(ErasureRow).where(_UNFINISHED).values(finished_at=now))


def clear_files(store: Store) -> bool:
    """Purges old copies of rows from logs, free space and statistics.

    Returns False if a reader still holds some.
    """
    if store.engine.dialect.name == "postgresql":
        autocommit = store.engine.execution_options(isolation_level="AUTOCOMMIT")
        with store.translate_errors(), autocommit.connect() as connection:
            connection.exec_driver_sql(f"VACUUM (ANALYZE) {', '.join(every_table())}")
        return True
    bare = store.engine.execution_options(bare=True)
    with store.translate_errors(), store.writers_turn(), bare.connect() as connection:
        connection.exec_driver_sql("VACUUM")
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
