"""What the user's commands start with: no keys, and paths that lead into the worktree."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gradeloop.core.settings import Settings
from gradeloop.repair.repository import Repository
from gradeloop.store.database import URL_VARIABLE

_SECRET = re.compile(
    r"(?:KEY|TOKEN|(?:^|_)(?:KEYS|PASS|PAT|AUTH|DSN)|_PWD)(?:_|$)|SECRET|CREDENTIAL|WEBHOOK|PASS(?:W|PHRASE)",
    re.IGNORECASE,
)
_ADDRESS_WITH_A_PASSWORD = re.compile(r"://[^/:@\s]*+:[^/@\s]++@")
# These lead to the store, to Prefect, to the user's repository, or to the user's keys.
_LEADS_OUT = re.compile(
    r"GRADELOOP_(?!URL$)|PREFECT_|OTEL_EXPORTER_|APPRISE_|GIT_|SSH_AUTH_SOCK$|PGPASSFILE$"
)
# Shorter values are placeholders, which any other variable might hold by chance.
_SHORTEST_SECRET = 12
_FIXED = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHON_COLORS": "0", "NO_COLOR": "1"}


def without_keys(settings: Settings) -> dict[str, str]:
    """A variable that repeats one of gradeloop's keys, as a header may, goes too."""
    own = {URL_VARIABLE, "GRADELOOP_TOKEN", "PREFECT_API_KEY", *_variables_named(settings.model_dump())}
    values = [value for name in own if len(value := os.environ.get(name, "").strip()) >= _SHORTEST_SECRET]
    return {
        name: value
        for name, value in os.environ.items()
        if not (name in own or _SECRET.search(name) or _LEADS_OUT.match(name))
        and not _ADDRESS_WITH_A_PASSWORD.search(value)
        and not any(secret in value for secret in values)
    } | _FIXED


def import_path(repository: Repository, top: Path, files: Iterable[str]) -> str:
    """PYTHONPATH comes before an installed copy of the code, editable or not."""
    folder = top / repository.prefix
    given = [os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]  # noqa: PTH100
    roots = [folder, folder / "src", *(_above_packages(folder / file, top) for file in files)]
    # The modules of a package, such as its own `email.py`, must not stand in for the standard library's.
    entries = [str(root) for root in roots if root and root.is_dir() and not (root / "__init__.py").exists()]
    entries += (_moved(entry, repository, top) for entry in given)
    return os.pathsep.join(dict.fromkeys(entries))


def in_worktree(command: Sequence[str], repository: Repository, top: Path) -> list[str]:
    """A program that git does not hold, such as `.venv/bin/python`, is the checkout's."""
    program, *arguments = (_moved(word, repository, top) for word in command)
    if os.sep in program and not (top / repository.prefix / program).exists():
        program = str(repository.folder / program)
    return [program, *arguments]


def _moved(word: str, repository: Repository, top: Path) -> str:
    """A path into the checkout becomes the same in the worktree, if that has it."""
    if os.path.isabs(word):  # noqa: PTH117
        real = Path(os.path.realpath(word))
        if real.is_relative_to(repository.top):
            twin = top / real.relative_to(repository.top)
            return str(twin) if os.path.lexists(twin) else word
    return word


def _above_packages(file: Path, top: Path) -> Path | None:
    root = file.parent
    while root != top.parent and (root / "__init__.py").exists():
        root = root.parent
    return None if root == file.parent else root


def _variables_named(section: object) -> Iterator[str]:
    """Every setting that names a variable ends in `_env`."""
    if isinstance(section, dict):
        for key, value in section.items():
            if str(key).endswith("_env") and isinstance(value, str | tuple | list):
                yield from [value] if isinstance(value, str) else map(str, value)
            else:
                yield from _variables_named(value)
    elif isinstance(section, tuple | list):
        for entry in section:
            yield from _variables_named(entry)
