"""Imports runs and spans into the store. Every source of runs comes through here."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlmodel import Session

from gradeloop.core.batching import batches_by_size
from gradeloop.core.text import digest, pluralize
from gradeloop.core.workers import Workers
from gradeloop.formats.items import BadRecord, ParsedRun, ParseWarning
from gradeloop.formats.traces.spans import LocatedSpans
from gradeloop.ingest.blocked_sends import completed
from gradeloop.ingest.earlier_imports import (
    is_earlier_reading,
    without_collapsed_repeats,
    without_traces_read_as_runs,
)
from gradeloop.ingest.feedback import mask_early_feedback
from gradeloop.ingest.masking import masked_runs, masker_for, with_masked_ids, without_sources
from gradeloop.ingest.traces import ImportOutcome, add_traces
from gradeloop.records.runs import EncodedRun, Run, tool_names
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.operations.masking_key import key_in
from gradeloop.store.runs.clock_skew import count_ahead_among_newest
from gradeloop.store.runs.records import (
    ImportStatus,
    StoredRun,
    add_runs,
    is_stored_as,
    note_tools,
    replace_run,
    run_by_id,
)

BATCH_RUNS = 500
_BATCH_SPAN_RECORDS = 5000
BATCH_BYTES = 32_000_000
CLOCK_ADVICE = (
    "Check the clocks of both machines, and that `started_at` has its time zone: without one it is UTC."
)

Record = ParsedRun | LocatedSpans | BadRecord | ParseWarning

# Of all that one import did to a trace, the last in this list is what it reports.
_BY_IMPORTANCE = (None, ImportStatus.KNOWN, ImportStatus.GROWN, ImportStatus.NEW)


@dataclass
class ImportSummary:
    new: int = 0
    known: int = 0
    refused: int = 0
    # Runs that more spans changed.
    grown: int = 0
    # Traces with no call of a model or a tool.
    idle: int = 0
    # Of the known runs, those that were stored before masking was turned on.
    unmasked: int = 0
    # Of the new runs, those whose `started_at` was in the future.
    dated_ahead: int = 0

    def __str__(self) -> str:
        parts = [f"Imported {pluralize(self.new, 'run')}"]
        if self.dated_ahead:
            parts.append(f"{self.dated_ahead:,} dated in the future")
        if self.grown:
            parts.append(f"{self.grown:,} grew and will be graded again")
        if self.known:
            parts.append(f"{self.known:,} already recorded")
        if self.unmasked:
            parts.append(f"{self.unmasked:,} of those predate masking and stay unmasked")
        if self.idle:
            parts.append(f"{pluralize(self.idle, 'trace')} had no call of a model or a tool")
        if self.refused:
            parts.append(f"{self.refused:,} refused")
        return "; ".join(parts) + "."


def import_runs(
    settings: Settings,
    store: Store,
    records: Iterable[Record],
    log: Callable[[str], None],
    *,
    only: str | None = None,
    workers: Workers | None = None,
    after_each: Callable[[], None] = lambda: None,
) -> ImportSummary:
    """Stores the good runs and spans, and logs each record that is not stored.

    With `only`, spans may make or change the runs of no other assistant. `workers` share the masking.
    """
    refusals = 0

    def refuse(bad: BadRecord) -> None:
        nonlocal refusals
        refusals += 1
        log(str(bad))

    # One time for the whole import, so that runs without their own are not ordered by their place in a file.
    began = datetime.now(UTC)
    statuses: Counter[ImportStatus | None] = Counter()
    traces: dict[str, ImportStatus | None] = {}
    masker, unmasked, ahead = masker_for(settings, store), 0, 0
    for runs, spans in _batches(records if masker else without_sources(records), refuse, log):
        if masker:
            arrived = len(runs)
            runs, masked_ids = masked_runs(masker, store, runs, workers)
            unmasked += arrived - len(runs)
            spans = with_masked_ids(masker, store, spans)
        with store.writing() as session:
            run_outcomes = _add_runs(session, settings, runs, began)
            new_spans, known_traces = without_traces_read_as_runs(session, spans)
            trace_outcomes = add_traces(session, settings, new_spans, datetime.now(UTC), only, masker)
            if masker:
                run_ids = [*(located.content.id for located in runs), *trace_outcomes]
                mask_early_feedback(session, masker, run_ids, masked_ids)
            trace_outcomes |= dict.fromkeys(known_traces, ImportStatus.KNOWN)
            ahead += count_ahead_among_newest(
                session, [*run_outcomes, *trace_outcomes.values()].count(ImportStatus.NEW)
            )
        for _ in (*runs, *spans):
            after_each()
        for outcome in run_outcomes:
            if isinstance(outcome, BadRecord):
                refuse(outcome)
            else:
                statuses[outcome] += 1
        for trace, outcome in trace_outcomes.items():
            if isinstance(outcome, BadRecord):
                refuse(outcome)
            else:
                traces[trace] = max(outcome, traces.get(trace), key=_BY_IMPORTANCE.index)
    statuses.update(traces.values())
    known = statuses[ImportStatus.KNOWN] + unmasked
    return ImportSummary(
        statuses[ImportStatus.NEW],
        known,
        refusals,
        statuses[ImportStatus.GROWN],
        statuses[None],
        unmasked,
        ahead,
    )


def _add_runs(
    session: Session, settings: Settings, batch: list[ParsedRun], began: datetime
) -> list[ImportOutcome]:
    size = len(batch)
    batch = without_collapsed_repeats(session, batch)
    known: list[ImportOutcome] = [ImportStatus.KNOWN] * (size - len(batch))
    runs = [located.content for located in batch]
    statuses = list(zip(batch, add_runs(session, runs, datetime.now(UTC), import_began=began), strict=True))
    statuses = [
        _add_again(session, settings, located, began)
        if status is ImportStatus.CONFLICT
        else (located, status)
        for located, status in statuses
    ]
    new = [located.content for located, status in statuses if status is ImportStatus.NEW]
    note_tools(session, {(run.assistant, tool) for run in new for tool in _tools_of(run)})
    return known + [
        _conflict(session, located) if status is ImportStatus.CONFLICT else status
        for located, status in statuses
    ]


def _tools_of(run: Run | EncodedRun) -> set[str]:
    return run.tools if isinstance(run, EncodedRun) else tool_names(run)


def _add_again(
    session: Session, settings: Settings, located: ParsedRun, began: datetime
) -> tuple[ParsedRun, ImportStatus]:
    """Stores a run whose id is taken, if that is by the guard's record of it, or by another attempt."""
    run = located.run
    stored = run_by_id(session, run.id)
    if not stored or stored.run.assistant != run.assistant:
        return located, ImportStatus.CONFLICT
    # An earlier line of this batch may have replaced the guard's record.
    if is_stored_as(run, stored.content_hash):
        return located, ImportStatus.KNOWN
    if stored.run.is_guard_only:
        replace_run(session, stored.key, completed(run, stored, settings), arrived_as=run)
        return located, ImportStatus.NEW
    return _add_retry(session, located, stored, began)


def _add_retry(
    session: Session, located: ParsedRun, stored: StoredRun, began: datetime
) -> tuple[ParsedRun, ImportStatus]:
    """Stores a run under a longer id where it shares its own with another, and one of them is unfinished.

    A job that was killed is often run again under the same id, and both attempts may have sent messages.
    """
    run = located.run
    if run.is_unfinished and run.started_at == stored.run.started_at:
        return located, ImportStatus.KNOWN
    if not (run.is_unfinished or stored.run.is_unfinished):
        return located, ImportStatus.CONFLICT
    retry = run.model_copy(update={"id": f"{run.id}~{digest(run.content())[:8]}"})
    [status] = add_runs(session, [retry], datetime.now(UTC), import_began=began)
    return replace(located, content=retry), status


def _conflict(session: Session, located: ParsedRun) -> ImportOutcome:
    if is_earlier_reading(session, located):
        return ImportStatus.KNOWN
    masking = " If it is the same run, [privacy] has changed since, and it is masked differently."
    return BadRecord(
        located.place,
        f'the id "{located.run.id}" is already recorded with different content, which is kept. '
        f"Give this run an id of its own.{masking if key_in(session) else ''}",
    )


def _batches(
    records: Iterable[Record], refuse: Callable[[BadRecord], None], log: Callable[[str], None]
) -> Iterator[tuple[list[ParsedRun], list[LocatedSpans]]]:
    """Yields the runs and the spans of each transaction, and reports bad records as it meets them."""

    def readable() -> Iterator[ParsedRun | LocatedSpans]:
        for record in records:
            if isinstance(record, BadRecord):
                refuse(record)
            elif isinstance(record, ParseWarning):
                log(str(record))
            else:
                yield record

    for batch in batches_by_size(readable(), _share_of_a_batch, BATCH_BYTES):
        runs = [record for record in batch if isinstance(record, ParsedRun)]
        yield runs, [record for record in batch if isinstance(record, LocatedSpans)]


def _share_of_a_batch(record: ParsedRun | LocatedSpans) -> int:
    """Returns its size, with a floor that limits how many small records a batch holds."""
    return max(
        record.size, BATCH_BYTES // (BATCH_RUNS if isinstance(record, ParsedRun) else _BATCH_SPAN_RECORDS)
    )
