"""Opens the settings and the store that a command works on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gradeloop.core.errors import InputError, did_you_mean
from gradeloop.core.settings import AssistantSettings, Settings
from gradeloop.core.settings_file import load_settings
from gradeloop.store.database import Store, open_store
from gradeloop.store.runs import assistants_with_runs
from gradeloop.store.versions import changes


@contextmanager
def opened(config: Path | None, assistant: str | None = None) -> Iterator[tuple[Settings, Store]]:
    """An assistant, if one is named, must be in the settings or on record."""
    settings = load_settings(config)
    with open_store(settings.folder) as store:
        if assistant is not None and assistant not in settings.assistants:
            with store.reading() as session:
                known = {*settings.assistants, *assistants_with_runs(session)}
                if assistant not in known and not changes(session, assistant):
                    raise _unknown(settings, assistant, known)
        yield settings, store


def settings_of(settings: Settings, assistant: str) -> AssistantSettings:
    if assistant not in settings.assistants:
        raise _unknown(settings, assistant, settings.assistants)
    return settings.assistants[assistant]


def _unknown(settings: Settings, assistant: str, known: Iterable[str]) -> InputError:
    hint = did_you_mean(assistant, known)
    return InputError(f'{settings.path.name}: there is no assistant "{assistant}".{hint}')
