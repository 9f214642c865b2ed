"""Adds spans to their stored traces, and makes each trace's run again."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session

from gradeloop.core.text import digest
from gradeloop.formats.items import BadRecord
from gradeloop.formats.traces.assemble import Trace, distinct, gather, over_limit, run_of
from gradeloop.formats.traces.spans import LocatedSpans, Span
from gradeloop.ingest.blocked_sends import completed, guarded_runs
from gradeloop.ingest.masking import masked_spans
from gradeloop.masking.masker import Masker
from gradeloop.records.runs import Run, tool_names
from gradeloop.settings.schema import Settings
from gradeloop.store.db.bulk import batches
from gradeloop.store.runs.records import (
    ImportStatus,
    add_runs,
    assistant_of,
    keys_of,
    note_tools,
    replace_run,
)
from gradeloop.store.runs.spans import drop_idle_traces, trace_rows
from gradeloop.store.tables import TraceRow

# How long spans with no call of a model or a tool wait for one.
IDLE_TRACE_LIFE = timedelta(days=7)
_TRACES_PER_QUERY = 500
# On a stored span that has made no run yet: the one assistant whose run it may join.
_ONLY = "only"

# None for a trace that makes no run.
ImportOutcome = ImportStatus | BadRecord | None


def add_traces(
    session: Session,
    settings: Settings,
    records: Sequence[LocatedSpans],
    now: datetime,
    only: str | None,
    masker: Masker | None,
) -> dict[str, ImportOutcome]:
    """Stores spans, and returns what became of each trace, by its id."""
    traces: dict[str, Trace] = {}
    for found in records:
        gather(traces, found)
    outcomes: dict[str, ImportOutcome] = {}
    for ids in batches(sorted(traces), _TRACES_PER_QUERY):
        rows = trace_rows(session, ids, now)
        # Runs are listed in the order in which they are added.
        rows.sort(key=lambda row: traces[row.id].spans[0].start)
        with session.no_autoflush:
            outcomes |= _grow(session, settings, rows, traces, now, only, masker)
    if traces:
        session.flush()
        drop_idle_traces(session, now - IDLE_TRACE_LIFE)
    return outcomes


def _grow(
    session: Session,
    settings: Settings,
    rows: list[TraceRow],
    traces: dict[str, Trace],
    now: datetime,
    only: str | None,
    masker: Masker | None,
) -> dict[str, ImportOutcome]:
    outcomes: dict[str, ImportOutcome] = {}
    new: list[tuple[TraceRow, Run]] = []
    tools: set[tuple[str, str]] = set()
    guarded = guarded_runs(session, [row.id for row in rows])
    for row in rows:
        if row.erased_at:
            outcomes[row.id] = ImportStatus.KNOWN if row.run else None
            continue
        run = _add_spans(session, row, traces[row.id], now, only, masker)
        if not isinstance(run, Run):
            outcomes[row.id] = run
            continue
        tools.update((run.assistant, tool) for tool in tool_names(run))
        seen = guarded.get(run.id)
        if seen and seen.run.assistant == run.assistant and (row.run or seen.run.is_guard_only):
            status = replace_run(session, seen.key, completed(run, seen, settings))
            outcomes[row.id], row.run = status if row.run else ImportStatus.NEW, seen.key
        elif row.run is None:
            new.append((row, run))
        else:
            outcomes[row.id] = replace_run(session, row.run, run)
    statuses = add_runs(session, [run for _, run in new], now)
    keys = keys_of(session, [run.id for _, run in new])
    for (row, run), status in zip(new, statuses, strict=True):
        if status is ImportStatus.NEW:
            row.run = keys[run.id]
        taken = f'the id of trace "{row.id}" is that of a run from another source, which is kept.'
        outcomes[row.id] = (
            BadRecord(traces[row.id].place, taken) if status is ImportStatus.CONFLICT else status
        )
    note_tools(session, tools)
    return outcomes


def _add_spans(
    session: Session, row: TraceRow, trace: Trace, now: datetime, only: str | None, masker: Masker | None
) -> Run | BadRecord | None:
    """Adds the new spans to the row, and returns the trace's run. A refusal leaves the row as it was."""
    stored, arrived = [_span_in(content) for content in row.spans], trace.spans
    every, flags = (
        masked_spans(masker, stored, arrived, row.marks, trace.sources)
        if masker
        else ([*stored, *arrived], None)
    )
    scopes = [content.get(_ONLY) for content in row.spans] + [None if row.run else only] * len(arrived)
    by_scope = _by_scope(every, scopes)
    contents = [
        span.content() | ({_ONLY: scope} if scope else {})
        for scope, group in by_scope.items()
        for span in group
    ]
    if refusal := over_limit(trace.place, row.id, contents):
        return refusal
    assistant = trace.assistant or row.assistant
    spans, run = _joined(by_scope, assistant, only)
    outcome: Run | BadRecord | None = run
    if only and ((run and run.assistant != only) or (row.run and assistant_of(session, row.run) != only)):
        if row.run or not run or any(span.assistant for span in spans):
            return BadRecord(trace.place, f'trace "{row.id}" is not of "{only}". Send it with a wider token.')
        # Only its service's name is foreign, and the root span, which may outrank that, comes last.
        outcome = BadRecord(
            trace.place,
            f'trace "{row.id}" is of the service "{run.assistant}", and the token is for "{only}". '
            f'Its spans wait for one that sets gradeloop.assistant to "{only}".',
        )
    elif run:
        contents = [span.content() for span in spans]
    if (digest(contents), assistant) != (digest(row.spans), row.assistant):
        row.spans, row.assistant, row.received_at = contents, assistant, now
    row.marks = flags
    return outcome


def _span_in(content: dict[str, Any]) -> Span:
    return Span.model_validate({key: value for key, value in content.items() if key != _ONLY})


def _by_scope(spans: Sequence[Span], scopes: Sequence[str | None]) -> dict[str | None, list[Span]]:
    grouped: dict[str | None, list[Span]] = {None: []}
    for span, scope in zip(spans, scopes, strict=True):
        grouped.setdefault(scope, []).append(span)
    return {scope: distinct(group) for scope, group in grouped.items()}


def _joined(
    by_scope: dict[str | None, list[Span]], assistant: str | None, only: str | None
) -> tuple[list[Span], Run | None]:
    """Returns the spans that count, and their run. Those limited to one assistant join no other's."""
    for scope in [only] if only else filter(None, by_scope):
        spans = distinct([*by_scope[None], *by_scope.get(scope, ())])
        run = run_of(spans, assistant)
        if only or (run and run.assistant == scope):
            return spans, run
    return by_scope[None], run_of(by_scope[None], assistant)
