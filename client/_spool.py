"""A private folder where runs wait, one a file, and where the last known instructions are kept."""

import os
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gradeloop.core.spools import REFUSED, WAITING, any_spool_of, spool_name

if sys.platform != "win32":
    import fcntl


class Spool:
    """Its methods raise OSError where the disk will not do what is asked."""

    def __init__(self, home: Path, assistant: str, store: str | None) -> None:
        self._home, self._assistant = home, assistant
        self.folder = home / spool_name(assistant, store)
        self._waiting = self.folder / WAITING

    def add(self, line: bytes) -> None:
        self._write(self._waiting / _new_name(), line)

    def waiting(self) -> list[Path]:
        """Oldest first. A folder that cannot be read has none."""
        with suppress(OSError):
            return sorted(self._waiting.glob("*.jsonl"))
        return []

    def stranded(self) -> list[Path]:
        """The folders where runs of this assistant wait for another store, such as an earlier URL."""
        with suppress(OSError):
            folders = self._home.glob(f"{any_spool_of(self._assistant)}/{WAITING}")
            return [folder for folder in folders if folder != self._waiting and any(folder.glob("*.jsonl"))]
        return []

    def set_aside(self, run: Path | bytes) -> Path:
        place = self.folder / REFUSED / _new_name()
        if isinstance(run, bytes):
            self._write(place, run)
        else:
            self._make(place.parent)
            run.replace(place)
        return place

    def keep(self, name: str, content: bytes) -> None:
        self._write(self.folder / name, content)

    def kept(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Whether this process may ship now. It only saves work, for the store keeps a repeated run once.

        The system frees the lock when its holder dies, and a fork does not inherit it.
        """
        with ExitStack() as stack:
            is_ours = True
            if sys.platform != "win32":
                with suppress(OSError):
                    lock = stack.enter_context(open(self.folder / "lock", "ab", opener=_private))
                    try:
                        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except (BlockingIOError, PermissionError):
                        is_ours = False
            yield is_ours

    def _write(self, path: Path, content: bytes) -> None:
        """Whole or not at all."""
        self._make(path.parent)
        draft = path.with_name(f"{uuid.uuid4().hex}.part")
        try:
            with open(draft, "xb", opener=_private) as file:
                file.write(content)
            draft.replace(path)
        except OSError:
            draft.unlink(missing_ok=True)
            raise

    def _make(self, folder: Path) -> None:
        if folder.is_dir():
            return
        # It holds messages to real people: keep it from other users and out of git.
        for level in (self._home, self.folder):
            if not level.is_dir():
                level.mkdir(mode=0o700, parents=True, exist_ok=True)
                (level / ".gitignore").write_text("*\n")
        folder.mkdir(mode=0o700, exist_ok=True)


def _new_name() -> str:
    return f"{time.time_ns()}-{uuid.uuid4().hex}.jsonl"


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
