"""Classifies every text column by what it can hold, and searches columns for a recipient.

A test fails for a column that is not listed, so that `prune` and `forget` cannot overlook a new one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from sqlalchemy import Column, select, update
from sqlmodel import Session

from gradeloop.records.mentions import Mentions
from gradeloop.store.db.bulk import BATCH_ROWS
from gradeloop.store.tables import every_table


class ColumnText(Enum):
    # Text of runs, or text that may quote them. `erase.py` has a function for each table.
    RECORDED = auto()
    # Someone's own words. `forget` takes a recipient out of them, and leaves the rest.
    NOTES = auto()
    # Never rewritten. `forget` says where they name the recipient.
    INSTRUCTIONS = auto()
    IDS = auto()
    STAFF = auto()
    # Hashes, counts, gradeloop's own words, and the names of assistants, tools, checks and models.
    IMPERSONAL = auto()


_COLUMNS = {
    ColumnText.RECORDED: """
        runs.blind_spot run_counts.traits run_contents.content gradings.result facets.name facets.value
        traces.spans traces.marks exchanges.prompt exchanges.reply exchanges.detail labels.content
        fits.content suggestions.content
        false_alarms.quote trial_replays.outcome candidates.draft diagnoses.why repairs.record
        feedback.content
    """,
    ColumnText.NOTES: """
        changes.reason candidates.reason false_alarms.reason notices.title notices.text notice_faults.fault
        nights.troubles trials.plan
    """,
    ColumnText.INSTRUCTIONS: "versions.text",
    ColumnText.IDS: """
        runs.id traces.id exchanges.shown open_questions.shown feedback.run_id masked_ids.run_id
    """,
    ColumnText.STAFF: """
        fits.by
        changes.by candidates.decided_by labels.by false_alarms.by erasures.by tokens.name sign_ins.name
        trial_requests.by
    """,
    ColumnText.IMPERSONAL: """
        alarms.assistant alarms.key alarms.series answer_counts.assistant answer_counts.pin
        calibrations.assistant calibrations.pin calibrations.split calibrations.conclusion
        candidates.assistant candidates.source candidates.status causes.failure
        changes.assistant changes.action
        diagnoses.assistant diagnoses.cause diagnoses.refused diagnoses.model diagnoses.place
        diagnoses.history diagnoses.settings erasures.kind erasures.assistant erasures.counts
        exchanges.assistant exchanges.purpose exchanges.pin exchanges.question exchanges.model
        exchanges.served exchanges.fault exchanges.fingerprint exchanges.probabilities
        exchanges.parameters fits.assistant fits.hash fits.labels labels.criteria labels.dialogue
        false_alarms.fingerprint false_alarms.kind
        feedback.assistant feedback.hash feedback.kind masked_ids.hash
        labels.assistant labels.hash masking_key.secret
        nights.id nights.outcome nights.counts notice_faults.destination
        notice_marks.destination notice_marks.assistant notices.destination notices.topic notices.kind
        open_questions.assistant open_questions.topic open_questions.question
        repairs.assistant repairs.status run_counts.assistant run_counts.hash run_counts.basis
        runs.assistant runs.content_hash runs.named_version runs.instructions_hash runs.basis runs.verdict
        runs.reason runs.checks runs.pin scorecards.figures seen_tools.assistant seen_tools.tool
        sign_ins.hash sign_ins.token tokens.hash tokens.assistant tokens.role
        suggestions.assistant suggestions.topic
        traces.assistant trial_entries.bar trial_entries.tally trials.assistant versions.assistant
        watches.assistant watches.grounds watches.content
    """,
}


@dataclass(frozen=True, slots=True)
class Cell:
    column: Column[Any]
    # The row's primary key.
    row: tuple[Any, ...]


def column_names(holds: ColumnText) -> list[str]:
    return _COLUMNS[holds].split()


def _column_named(name: str) -> Column[Any]:
    table, column = name.split(".")
    return every_table()[table].c[column]


def cells_in(session: Session, name: str) -> Iterator[tuple[Cell, Any]]:
    """Streams a column."""
    column = _column_named(name)
    query = select(column, *column.table.primary_key).where(column.is_not(None))
    with session.connection().execute(query.execution_options(yield_per=BATCH_ROWS)) as rows:
        yield from ((Cell(column, tuple(row)), value) for value, *row in rows)


def cells_naming(session: Session, holds: ColumnText, mentions: Mentions) -> list[Cell]:
    names = column_names(holds) if mentions else []
    return [cell for name in names for cell, value in cells_in(session, name) if mentions.are_in(value)]


def erase_from(session: Session, cell: Cell, mentions: Mentions) -> None:
    table, connection = every_table()[cell.column.table.name], session.connection()
    same_row = [key == value for key, value in zip(table.primary_key, cell.row, strict=True)]
    value = connection.scalar(select(cell.column).where(*same_row))
    connection.execute(update(table).where(*same_row).values({cell.column: mentions.erased_from(value)}))
