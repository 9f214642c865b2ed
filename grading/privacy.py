"""Masks what arrives, with the store's key, and reconciles it with what the store already holds."""

from collections.abc import Sequence
from dataclasses import replace

from gradeloop.capture.files import Located
from gradeloop.capture.masking import Masker
from gradeloop.capture.spans import Span
from gradeloop.core.settings import SettingsFile
from gradeloop.core.text import digest
from gradeloop.store.database import Store
from gradeloop.store.masking import content_hashes, masking_key


def masker_for(settings: SettingsFile, store: Store) -> Masker | None:
    """None where the settings mask nothing."""
    return Masker(settings, masking_key(store)) if settings.privacy.is_on else None


def masked_runs(masker: Masker, store: Store, batch: Sequence[Located]) -> tuple[list[Located], int]:
    """The runs to store, and how many others were stored unmasked before masking was turned on."""
    with store.reading() as session:
        hashes = content_hashes(session, [located.run.id for located in batch])
    to_store = []
    for located in batch:
        run, masked = located.run, masker.run(located.run)
        if run.id not in hashes or masked == run or hashes[run.id] != digest(run.content()):
            to_store.append(replace(located, run=masked))
    return to_store, len(batch) - len(to_store)


def masked_spans(
    masker: Masker, stored: list[Span], arrived: list[Span], marks: dict[str, int] | None
) -> tuple[list[Span], dict[str, int]]:
    """All of a trace's spans and its new marks. Without marks, the stored spans were never masked."""
    known = dict(marks or {})
    if marks is None:
        return masker.spans([*stored, *arrived], known), known
    arrived = masker.spans(arrived, known)
    if known != marks:
        stored = [masker.again(span, known) for span in stored]
    return [*stored, *arrived], known
