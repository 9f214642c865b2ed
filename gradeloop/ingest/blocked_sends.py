"""Stores the sends that the server's guard has blocked, so that each is graded once.

The run so far is stored at once, with the tag `guard_only`, in case it is never recorded. When it is
recorded, from a file, a request or a trace, that record takes its place and keeps the blocked sends.
"""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlmodel import Session

from gradeloop.capture.blocked_sends import with_blocked_sends
from gradeloop.formats.items import ParsedRun
from gradeloop.ingest.feedback import mask_early_feedback
from gradeloop.ingest.masking import masker_for
from gradeloop.records.runs import GUARD_ONLY, Run, tool_names
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.runs.records import (
    StoredRun,
    add_runs,
    keys_of,
    note_tools,
    replace_run,
    run_by_id,
    runs_by_key,
)
from gradeloop.store.runs.spans import is_traced


def store_blocked(settings: Settings, store: Store, parsed: ParsedRun) -> bool:
    """Stores a run that is under way, for its blocked sends. Returns False if its id is an ended run's."""
    masker = masker_for(settings, store)
    run = masker.run(parsed.run, parsed.sources) if masker else parsed.run
    run = run.model_copy(update={"tags": run.tags | {GUARD_ONLY: True}})
    assistant = settings.of(run.assistant)
    with store.writing() as session:
        stored = run_by_id(session, run.id)
        if stored is None:
            add_runs(session, [run], datetime.now(UTC))
        elif stored.run.assistant != run.assistant:
            return False
        elif stored.run.is_guard_only:
            replace_run(
                session, stored.key, with_blocked_sends(run, stored.run, assistant, is_recorded=False)
            )
        elif is_traced(session, stored.key) and not stored.erased_at:
            replace_run(
                session, stored.key, with_blocked_sends(stored.run, run, assistant, is_recorded=False)
            )
        else:
            return False
        note_tools(session, {(run.assistant, tool) for tool in tool_names(run)})
        if masker:
            masked_ids = {parsed.run.id: run.id} if run.id != parsed.run.id else {}
            mask_early_feedback(session, masker, [run.id], masked_ids)
    return True


def guarded_runs(session: Session, ids: Collection[str]) -> dict[str, StoredRun]:
    """Returns the runs with these ids in which the server's guard may have blocked a send."""
    return {
        stored.run.id: stored
        for stored in runs_by_key(session, keys_of(session, ids).values())
        if stored.run.is_guard_only or any(call.blocked for call in stored.run.calls)
    }


def completed(run: Run, guarded: StoredRun, settings: Settings) -> Run:
    """Returns the recorded run, with the sends that the guard has blocked in it."""
    return with_blocked_sends(run, guarded.run, settings.of(run.assistant), is_recorded=True)
