"""Masks what arrives, with the store's key, and reconciles it with what the store already holds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from gradeloop.core.workers import Workers
from gradeloop.formats.files import Found
from gradeloop.formats.items import ParsedRun
from gradeloop.formats.traces.spans import LocatedSpans, Span
from gradeloop.masking.masker import Masker
from gradeloop.records.runs import EncodedRun, Run
from gradeloop.settings.schema import SettingsFile
from gradeloop.store.db.bulk import batches
from gradeloop.store.db.engine import Store
from gradeloop.store.operations.masking_key import masking_key
from gradeloop.store.runs.records import content_hashes, is_stored_as
from gradeloop.store.runs.spans import has_trace

_RUNS_A_TASK = 20


def masker_for(settings: SettingsFile, store: Store) -> Masker | None:
    """Returns a masker with the store's key, or None if the settings mask nothing."""
    return Masker(settings, masking_key(store)) if settings.privacy.is_on else None


def without_sources(records: Iterable[Found]) -> Iterator[Found]:
    """Drops each record's source, which only masking needs, to save memory."""
    for found in records:
        if isinstance(found, ParsedRun) and found.sources:
            yield ParsedRun(found.place, found.content, found.size, (), found.is_converted, found.repeats)
        elif isinstance(found, LocatedSpans):
            yield replace(found, sources=tuple)
        else:
            yield found


def masked_runs(
    masker: Masker, store: Store, batch: Sequence[ParsedRun], workers: Workers | None
) -> tuple[list[ParsedRun], dict[str, str]]:
    """Returns the masked runs to store, and the new id of each whose id has changed.

    A run that was stored before masking was turned on is left out.
    """
    with store.reading() as session:
        hashes = content_hashes(session, [located.run.id for located in batch])
    to_store, masked_ids = [], {}
    for located, masked in zip(batch, _masked(masker, batch, workers), strict=True):
        run = located.run
        if run.id not in hashes or masked.run == run or not is_stored_as(run, hashes[run.id]):
            to_store.append(replace(located, content=masked))
            if masked.id != run.id:
                masked_ids[run.id] = masked.id
    return to_store, masked_ids


def _masked(masker: Masker, batch: Sequence[ParsedRun], workers: Workers | None) -> list[EncodedRun]:
    runs = [(located.run, located.sources) for located in batch]
    if not workers:
        return _mask_all(masker, runs)
    parts = workers.map(partial(_mask_all, masker), ((None, part) for part in batches(runs, _RUNS_A_TASK)))
    return [encoded for _, part in parts for encoded in part]


def _mask_all(masker: Masker, runs: Sequence[tuple[Run, tuple[object, ...]]]) -> list[EncodedRun]:
    return [EncodedRun.of(masker.run(run, sources)) for run, sources in runs]


def with_masked_ids(masker: Masker, store: Store, batch: Sequence[LocatedSpans]) -> list[LocatedSpans]:
    """Masks the traces' ids. One that is already stored unmasked stays, or it would make a second run."""
    ids = {id: masker.lasting_id(id) for id in {span.trace for found in batch for span in found.spans}}
    with store.reading() as session:
        ids = {id: id if new == id or has_trace(session, id) else new for id, new in ids.items()}
    return [
        replace(
            found,
            spans=[span.model_copy(update={"trace": ids[span.trace]}) for span in found.spans],
            sources=partial(_renamed_sources, found, ids),
        )
        for found in batch
    ]


def _renamed_sources(found: LocatedSpans, ids: dict[str, str]) -> Iterator[tuple[str, object]]:
    return ((ids[id], source) for id, source in found.sources() if id in ids)


def masked_spans(
    masker: Masker,
    stored: list[Span],
    arrived: list[Span],
    flags: dict[str, int] | None,
    sources: Iterable[object],
) -> tuple[list[Span], dict[str, int]]:
    """Returns all of a trace's spans, masked, and its new flags.

    Without `flags`, the stored spans were never masked.
    """
    known = dict(flags or {})
    if flags is None:
        return masker.spans([*stored, *arrived], known, sources), known
    arrived = masker.spans(arrived, known, sources)
    if known != flags:
        stored = [masker.again(span, known) for span in stored]
    return [*stored, *arrived], known
