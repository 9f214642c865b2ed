"""The one way in for runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from glob import glob
from pathlib import Path

from gradeloop.capture.files import BadRecord, Located, Notice, read_runs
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


def record(store: Store, records: Iterable[Record], complain: Callable[[str], None]) -> Imported:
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


def read_sources(settings: Settings) -> Iterator[Record]:
    """The records in the files that the settings name, for every assistant and for each one."""
    sources: list[tuple[str, str | None]] = [
        (pattern, name) for name, assistant in settings.assistants.items() for pattern in assistant.sources
    ]
    read: set[Path] = set()
    for pattern, assistant in sources + [(pattern, None) for pattern in settings.sources]:
        paths = _files(settings.folder, pattern)
        if not paths:
            yield Notice(f'{settings.path.name}: the source "{pattern}" matches no file.')
        for path in paths:
            if path not in read:
                read.add(path)
                yield from read_runs(path, assistant)


def _files(folder: Path, pattern: str) -> list[Path]:
    exact = Path(pattern).expanduser()
    if (folder / exact).exists():
        return [folder / exact]
    # Path.glob takes no absolute pattern.
    return sorted(folder / name for name in glob(str(exact), root_dir=folder, recursive=True))  # noqa: PTH207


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
