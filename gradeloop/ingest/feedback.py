"""Imports readers' feedback into the store. Every source of feedback comes through here."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlmodel import Session

from gradeloop.core.text import pluralize, quoted
from gradeloop.formats.feedback import FoundFeedback, ParsedFeedback
from gradeloop.formats.items import BadRecord, ParseWarning
from gradeloop.ingest.masking import masker_for
from gradeloop.masking.finder import MaskedAlike
from gradeloop.masking.masker import Masker
from gradeloop.records.feedback import Feedback
from gradeloop.settings.schema import Settings
from gradeloop.store.db.bulk import batches
from gradeloop.store.db.engine import Store
from gradeloop.store.operations.masking_key import key_in
from gradeloop.store.runs.feedback import RunRef, add_feedback, rows_naming, run_refs
from gradeloop.store.runs.masked_ids import forgotten_ids, masked_ids_of, note_masked_ids
from gradeloop.store.runs.records import runs_by_key


class ForeignRun(BadRecord):
    """Feedback on a run of an assistant that its sender may not speak for."""


@dataclass
class FeedbackSummary:
    new: int = 0
    known: int = 0
    refused: int = 0
    # Of the new, those whose run is not recorded yet, and those whose run is erased.
    waiting: int = 0
    erased: int = 0

    def __str__(self) -> str:
        parts = [f"Imported {pluralize(self.new, 'feedback record')}"]
        if self.waiting:
            parts.append(f"{self.waiting:,} for a run that is not recorded yet")
        if self.erased:
            parts.append(f"{self.erased:,} for an erased run, stored without text")
        if self.known:
            parts.append(f"{self.known:,} already recorded")
        if self.refused:
            parts.append(f"{self.refused:,} refused")
        return "; ".join(parts) + "."


def import_feedback(
    settings: Settings,
    store: Store,
    records: Iterable[FoundFeedback],
    log: Callable[[BadRecord | ParseWarning], None],
    *,
    only: str | None = None,
) -> FeedbackSummary:
    """Stores the good records, and logs the others. With `only`, they join no other assistant's run."""
    summary, masker = FeedbackSummary(), masker_for(settings, store)

    def refuse(bad: BadRecord) -> None:
        summary.refused += 1
        log(bad)

    def readable() -> Iterator[ParsedFeedback]:
        for record in records:
            if isinstance(record, ParsedFeedback):
                yield record
            elif isinstance(record, BadRecord):
                refuse(record)
            else:
                log(record)

    for batch in batches(readable()):
        masked = [_masked(masker, parsed) if masker else parsed.feedback for parsed in batch]
        # Finding the runs and storing are one transaction, or a run could arrive or be erased in between.
        with store.writing() as session:
            run_ids = _stored_ids(session, masker, {parsed.feedback.run for parsed in batch})
            runs = run_refs(session, set(run_ids.values()))
            hashed: list[tuple[str, Feedback]] = []
            for parsed, feedback in zip(batch, masked, strict=True):
                run = runs.get(run_ids[feedback.run])
                if refusal := _refusal(parsed, run, only):
                    refuse(refusal)
                else:
                    feedback = replace(
                        feedback, run=run_ids[feedback.run], assistant=feedback.assistant or only
                    )
                    hashed.append((parsed.feedback.hash, _on_run(session, masker, feedback, run)))
            are_new = add_feedback(session, hashed, datetime.now(UTC))
        new = [feedback for (_, feedback), is_new in zip(hashed, are_new, strict=True) if is_new]
        summary.new += len(new)
        summary.known += len(hashed) - len(new)
        summary.waiting += sum(feedback.run not in runs for feedback in new)
        summary.erased += sum(feedback.erased_at is not None for feedback in new)
    return summary


def mask_early_feedback(
    session: Session, masker: Masker, run_ids: Collection[str], masked_ids: Mapping[str, str]
) -> None:
    """Masks in feedback the values that its run names, now that the run is stored.

    `masked_ids` gives the stored id of each run whose own id masking has changed.
    """
    note_masked_ids(session, masked_ids)
    renamed = {
        early: run_id for given, run_id in masked_ids.items() for early in (given, masker.lasting_id(given))
    }
    for batch in batches({*run_ids, *renamed}):
        rows = rows_naming(session, batch)
        ids = {row.run_id for row in rows}
        runs = run_refs(session, ids | {renamed[early] for early in ids & renamed.keys()}) if rows else {}
        for row in rows:
            run_id = row.run_id if row.run_id in runs else renamed.get(row.run_id, "")
            if (run := runs.get(run_id)) and row.assistant in (None, run.assistant):
                row.run_id, row.content = run_id, _masked_like_run(session, masker, row.content, run)


def _refusal(parsed: ParsedFeedback, run: RunRef | None, only: str | None) -> BadRecord | None:
    named, run_id = parsed.feedback.assistant, quoted(parsed.feedback.run)
    if only and named not in (None, only):
        return ForeignRun(parsed.place, f'the token is for {only} only, and not for "{named}".')
    if run and named and run.assistant != named:
        return BadRecord(
            parsed.place, f'the run {run_id} is not of "{named}". Check the id and the assistant.'
        )
    if run and only and run.assistant != only:
        return ForeignRun(parsed.place, f"the token is for {only} only, and the run {run_id} is another's.")
    return None


def _stored_ids(session: Session, masker: Masker | None, given_ids: Collection[str]) -> dict[str, str]:
    """Returns for each id the one that its run is stored under or, with no run, the one to wait under."""
    masked = _as_forgotten(session, given_ids) | masked_ids_of(session, given_ids)
    # The last two are how a run's id and a trace's are masked where no named value is in them.
    options = {
        given: [given, masked.get(given, given), *masker.texts([given], None), masker.lasting_id(given)]
        if masker
        else [masked.get(given, given), given]
        for given in given_ids
    }
    runs = run_refs(session, {run_id for run_ids in options.values() for run_id in run_ids})
    return {given: next(filter(runs.__contains__, ids), ids[-1]) for given, ids in options.items()}


def _as_forgotten(session: Session, given_ids: Collection[str]) -> dict[str, str]:
    """Finds forgotten runs by the pseudonyms in their ids, so that their feedback is not stored again."""
    if not (forgotten := set(forgotten_ids(session))) or not (key := key_in(session)):
        return {}
    together = "\n".join(forgotten)
    alike = {given: MaskedAlike(given, key).like(together) for given in given_ids}
    return {given: run_id for given, run_id in alike.items() if run_id in forgotten}


def _masked(masker: Masker, parsed: ParsedFeedback) -> Feedback:
    feedback = parsed.feedback
    # Under `to`, a recipient is masked as it is in a send.
    beside = [parsed.source, feedback.texts, {"to": feedback.recipient}]
    masked = masker.texts(list(feedback.texts.values()), beside)
    return _with_texts(feedback, dict(zip(feedback.texts, masked, strict=True)))


def _on_run(session: Session, masker: Masker | None, feedback: Feedback, run: RunRef | None) -> Feedback:
    """Returns the feedback with its run's assistant, and as masked or as erased as that run is."""
    if run is None:
        return feedback
    if masker:
        feedback = _with_texts(feedback, _masked_like_run(session, masker, feedback.texts, run))
    return replace(feedback, assistant=run.assistant, erased_at=run.erased_at and datetime.now(UTC))


def _masked_like_run(session: Session, masker: Masker, texts: dict[str, str], run: RunRef) -> dict[str, str]:
    if not texts:
        return texts
    masked_run = json.dumps(runs_by_key(session, [run.key])[0].run.content())
    return {name: masker.like(text, masked_run) for name, text in texts.items()}


def _with_texts(feedback: Feedback, texts: Mapping[str, str]) -> Feedback:
    return replace(
        feedback, comment=texts.get("comment"), text=texts.get("text"), recipient=texts.get("recipient")
    )
