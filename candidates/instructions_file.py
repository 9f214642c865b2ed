"""Keeps an assistant's `instructions_file` in step with its active version, and never loses an edit."""

import os
import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from gradeloop.core.instructions import Version
from gradeloop.core.settings import Settings
from gradeloop.store.whole_files import replacing


@dataclass(frozen=True)
class FileWrite:
    written: bool
    # What to tell the person, with the mend if it failed.
    words: str


def file_of(settings: Settings, assistant: str) -> Path | None:
    own = settings.assistants.get(assistant)
    return settings.folder / own.instructions_file if own and own.instructions_file else None


def has_edits(path: Path, known: Iterable[str]) -> bool:
    """Whether the file holds text that is none of `known`. One that cannot be read is not replaced either."""
    try:
        content = _bare(path.read_bytes()) if path.is_file() else b""
    except OSError:
        return False
    return bool(content) and all(content != _bare(text.encode()) for text in known)


def same_text(one: str, other: str) -> bool:
    """A checkout with other line ends is no new version."""
    return _bare(one.encode()) == _bare(other.encode())


def write(path: Path, version: Version, known: Iterable[str]) -> FileWrite:
    """Edits that match none of `known` are first copied to a file beside it."""
    saved = ""
    try:
        target = Path(os.path.realpath(path))
        if os.path.lexists(target) and not (target.is_file() and os.access(target, os.R_OK)):
            raise OSError(0, "it is not a readable file")
        if has_edits(target, known):
            copy = shutil.copy2(target, target.with_name(f"{target.name}.edited-{secrets.token_hex(3)}"))
            saved = f" It held edits that match no version; they are saved in {copy}."
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as file:
            file.write(version.text.encode())
    except OSError as error:
        return FileWrite(
            False,
            f"{path} could not be written ({error.strerror}), so it does not hold {version.name}. Do not "
            f"deploy it. Once it can be written, run: gradeloop instructions show {quote(version.assistant)} "
            f"> {quote(str(path))}",
        )
    return FileWrite(True, f"Wrote {version.name} to {path}. It is not live until it is deployed.{saved}")


def _bare(content: bytes) -> bytes:
    """Without what git and editors change unasked."""
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").strip()
