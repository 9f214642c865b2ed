"""The one way in for runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from gradeloop.capture.files import BadRecord, Located, Notice
from gradeloop.capture.tool_list import tool_names
from gradeloop.core.settings import Settings
from gradeloop.core.text import counted
from gradeloop.store.database import Store
from gradeloop.store.runs import Arrival, add_runs, note_tools

BATCH_RUNS = 500
BATCH_BYTES = 32_000_000

Record = Located | BadRecord | Notice


@dataclass
class Imported:
    new: int = 0
    known: int = 0
    refused: int = 0

    def __str__(self) -> str:
        parts = [f"Imported {counted(self.new, 'run')}"]
        if self.known:
            parts.append(f"{self.known:,} already recorded")
        if self.refused:
            parts.append(f"{self.refused:,} refused")
        return "; ".join(parts) + "."


def record(
    settings: Settings, store: Store, records: Iterable[Record], complain: Callable[[str], None]
) -> Imported:
    """Stores the good runs, and complains of each record that is not stored."""
    imported = Imported()
    for batch in _batches(records, imported, complain):
        with store.writing() as session:
            arrivals = add_runs(session, [located.run for located in batch], datetime.now(UTC))
            new = [
                located.run
                for located, arrival in zip(batch, arrivals, strict=True)
                if arrival is Arrival.NEW
            ]
            note_tools(session, {(run.assistant, tool) for run in new for tool in tool_names(run)})
        imported.new += len(new)
        imported.known += arrivals.count(Arrival.KNOWN)
        for located, arrival in zip(batch, arrivals, strict=True):
            if arrival is Arrival.CONFLICT:
                imported.refused += 1
                complain(
                    f'{located.place}: the id "{located.run.id}" is already recorded with different '
                    "content, which is kept. Give this run an id of its own."
                )
    return imported


def _batches(
    records: Iterable[Record], imported: Imported, complain: Callable[[str], None]
) -> Iterator[list[Located]]:
    batch: list[Located] = []
    size = 0
    for found in records:
        if not isinstance(found, Located):
            imported.refused += isinstance(found, BadRecord)
            complain(str(found))
            continue
        batch.append(found)
        size += found.size
        if len(batch) >= BATCH_RUNS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
