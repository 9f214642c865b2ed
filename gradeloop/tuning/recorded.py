"""Proposes settings from an assistant's stored runs and false-alarm marks."""

from dataclasses import replace
from datetime import UTC, datetime

from pydantic import TypeAdapter
from sqlmodel import Session

from gradeloop.grading.grader import settings_hash_of
from gradeloop.judge.pool import JUDGING
from gradeloop.records.results import Check
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.db.locks import shared
from gradeloop.store.operations.suggestions import Suggestions, Topic, latest_suggestions, put_suggestions
from gradeloop.store.runs.false_alarms import find_marks, marked_in
from gradeloop.store.runs.records import keys_of, stored_runs
from gradeloop.store.runs.tallies import latest_imports
from gradeloop.tuning.proposals import Tuning
from gradeloop.tuning.propose import propose
from gradeloop.tuning.samples import Sample

LATEST_RUNS = 500
_LATEST_MARKS = 200
_TUNING = TypeAdapter(Tuning)


def tune(settings: Settings, store: Store, name: str) -> Tuning:
    """Returns the proposals for the latest runs and for older ones with a mark, and stores them for pages."""
    with shared(store, JUDGING):
        started_at = datetime.now(UTC)
        tuning = propose(name, settings.of(name), _samples(settings, store, name))
        tuning = replace(tuning, basis=settings_hash_of(settings, name))
        if tuning.runs:
            with store.writing() as session:
                put_suggestions(session, name, Topic.TUNING, _TUNING, Suggestions(tuning, started_at))
    return tuning


def last_tuning(session: Session, name: str) -> Suggestions[Tuning] | None:
    return latest_suggestions(session, name, Topic.TUNING, _TUNING)


def _samples(settings: Settings, store: Store, name: str) -> list[Sample]:
    with store.reading() as session:
        marks = [mark for mark in find_marks(session, name) if mark.kind == Check.NUMBERS and not mark.judged]
        keys = {*latest_imports(session, name, LATEST_RUNS)}
        keys.update(keys_of(session, {mark.run for mark in marks[-_LATEST_MARKS:]}).values())
        marked = marked_in(session, keys)
        runs = [(stored.key, stored.run) for stored in stored_runs(session, keys) if not stored.erased_at]
    return [Sample(run, settings, marked.get(key, ())) for key, run in runs]
