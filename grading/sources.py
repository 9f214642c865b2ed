"""Finds the files that a command or the settings name, and reads the runs in them."""

from collections.abc import Iterator
from glob import glob
from pathlib import Path

from gradeloop.capture.files import Found, Notice, read_runs
from gradeloop.core.settings import Settings


def read_sources(settings: Settings) -> Iterator[Found]:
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
